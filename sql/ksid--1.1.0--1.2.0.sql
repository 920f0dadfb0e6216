-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, built-in functions and operators
-- are named with their schema, and a function that is not in C fixes its search path.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit
