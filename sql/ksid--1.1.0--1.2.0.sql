-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, built-in functions and operators
-- are named with their schema, and a function that is not in C fixes its search path.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

--
-- Flake's text and worker
--

COMMENT ON TYPE flake IS 'A Boundary Flake: 16 bytes, written as 18 to 22 digits of base 62, or as 0.';
COMMENT ON FUNCTION flake_generate() IS 'A new Flake that does not repeat, even after a crash. The worker is ksid.flake_worker_id, or random for each start of the server.';
