-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, every function is in C, and
-- built-in functions and operators are named with their schema.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

--
-- Loading the library when the planner opens an index
--
