-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, built-in functions and operators
-- are named with their schema, and a function that is not in C fixes its search path.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

-- Only an update has this.  It stops horizons if sessions may still have the old library.
CREATE FUNCTION ksid_note_update() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C;
SELECT ksid_note_update();
DROP FUNCTION ksid_note_update();

--
-- Feeds
--

CREATE FUNCTION ksid_stamp() RETURNS trigger
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_stamp() IS 'A trigger, BEFORE INSERT OR UPDATE FOR EACH ROW, that sets the ulid or uuid column named in its argument to a new ID. For following changes below a horizon.';

-- This lets the planner see a horizon before it plans the tables.
ALTER FUNCTION ulid_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION ksuid_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION flake_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv6_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv7_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv8_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_horizon(snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_horizon(pg_catalog.timestamptz) SUPPORT ksid_timestamp_support;

COMMENT ON FUNCTION ulid_horizon() IS 'An ID below which this statement''s snapshot is final: no row from ksid_stamp(), or from a ulid, uuidv7 or uuidv8 generator other than _at, can still appear there.';
COMMENT ON FUNCTION uuidv7_horizon() IS 'The same as ulid_horizon(), as a UUID of version 7.';
COMMENT ON FUNCTION uuidv8_horizon() IS 'The same as ulid_horizon(), as a UUID of version 8.';
COMMENT ON SEQUENCE ksid_mark IS 'A Unix time in milliseconds that no Snowflake, Flake or horizon of this database has reached. Do not change it.';
COMMENT ON FUNCTION ksid_reset_clock() IS 'Restores the generators and horizons after a clock jumped far ahead and was corrected. Not granted to PUBLIC.';

--
-- Flake's text and worker
--

COMMENT ON TYPE flake IS 'A Boundary Flake: 16 bytes, written as 18 to 22 digits of base 62, or as 0.';
COMMENT ON FUNCTION flake_generate() IS 'A new Flake that does not repeat, even after a crash. The worker is ksid.flake_worker_id, or random for each start of the server.';

--
-- A support function loads the library while a query is planned, in time to compare the
-- call's layout with that of a column. Those that read a time have had one all along.
--

ALTER FUNCTION snowflake_min(timestamptz, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_max(timestamptz, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_lower_bound(timestamptz, boolean, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_upper_bound(timestamptz, boolean, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_horizon(snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_parts(bigint, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_from_parts(timestamptz, integer, integer, snowflake_layout) SUPPORT ksid_timestamp_support;

ALTER FUNCTION simpleflake_min(timestamptz, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_max(timestamptz, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_lower_bound(timestamptz, boolean, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_upper_bound(timestamptz, boolean, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_horizon(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_parts(bigint, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_from_parts(timestamptz, integer, timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv6_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv6_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv7_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv7_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv8_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv8_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION ulid_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION ulid_max(timestamptz) SUPPORT ksid_timestamp_support;

--
-- Partitions: a layout that is left out is the table's own
--
-- Only OR REPLACE can change a default, and it keeps the views that call the function.
-- What it replaces is the extension's own: the server refuses anything else in a script.

CREATE OR REPLACE FUNCTION ksid_create_partitions(
	parent regclass,
	start timestamptz,
	stop timestamptz,
	step interval,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL
) RETURNS SETOF regclass
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;

CREATE OR REPLACE FUNCTION ksid_partitions(
	parent regclass,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL,
	OUT partition regclass,
	OUT starts_at timestamptz,
	OUT ends_at timestamptz
) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE ROWS 100;

CREATE OR REPLACE FUNCTION ksid_drop_partitions(
	parent regclass,
	older_than timestamptz,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL,
	detach boolean DEFAULT false
) RETURNS SETOF text
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;
COMMENT ON FUNCTION ksid_drop_partitions(regclass, timestamptz, text, snowflake_layout, boolean) IS 'Drops, or only detaches, the time partitions that end at or before that time, and returns their names. Keeps a default partition, one that starts at MINVALUE, and one with IDs that hold no time.';

--
-- Public IDs
--

CREATE FUNCTION ksid_create_public_id_key(secret bytea DEFAULT NULL) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION ksid_create_public_id_key(bytea) IS 'Stores this database''s key for public IDs: 32 bytes, random unless given. For the database''s owner.';

CREATE FUNCTION ksid_public_id(prefix text, id uuid) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_public_id_from_uuid' LANGUAGE C STABLE STRICT PARALLEL SAFE
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ksid_public_id(text, uuid) IS 'A spelling of a uuid or ulid that hides its time and order. Comparing it with text uses an index on the ID.';

CREATE FUNCTION ksid_public_id(prefix text, id bigint) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_public_id_from_bigint' LANGUAGE C STABLE STRICT PARALLEL SAFE
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ksid_public_id(text, bigint) IS 'The same for an integer.';

CREATE FUNCTION ksid_public_id_to_uuid(prefix text, public_id text) RETURNS uuid
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_public_id_to_uuid(text, text) IS 'The ID in a public ID, or NULL for junk, another prefix or another key. For the database''s owner, who may grant it.';

CREATE FUNCTION ksid_public_id_to_bigint(prefix text, public_id text) RETURNS bigint
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_public_id_to_bigint(text, text) IS 'The same for an integer.';

-- These two reveal the time, so take back what default privileges have granted as well.
DO $$
DECLARE
	decoders pg_catalog.regprocedure[] := '{"ksid_public_id_to_uuid(text, text)", "ksid_public_id_to_bigint(text, text)"}';
	path pg_catalog.text := pg_catalog.current_setting('search_path');
	command pg_catalog.text;
BEGIN
	SET LOCAL search_path = pg_catalog, pg_temp;
	FOR command IN
		SELECT format('REVOKE ALL ON FUNCTION %s FROM %s', p.oid::regprocedure, grantee::regrole)
		FROM pg_proc p, aclexplode(proacl) WHERE p.oid = ANY (decoders) AND grantee NOT IN (0, proowner)
	LOOP
		EXECUTE command;
	END LOOP;
	PERFORM set_config('search_path', path, true);
END
$$;
REVOKE ALL ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text)
	TO pg_database_owner WITH GRANT OPTION;

CREATE FUNCTION typeid_or_null(prefix text, typeid text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_typeid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_or_null(text, text) IS 'The UUID in a TypeID with that prefix, or NULL for any other text.';

--
-- Finding a row by a spelling of its key; see src/spelling/inverse.c
--

-- The support function loads the library in time for the planner to use it.
ALTER FUNCTION typeid_from_uuid(text, uuid) SUPPORT ksid_timestamp_support;
ALTER FUNCTION ulid_encode(uuid) SUPPORT ksid_timestamp_support;

CREATE FUNCTION ksid_unspell_uuid(text, text, internal) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_unspell_uuid' LANGUAGE C STABLE PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_uuid(text, text, internal) IS 'internal: the key to look up for a public ID';

CREATE FUNCTION ksid_unspell_uuid(text, text[], internal) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_uuids' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_uuid(text, text[], internal) IS 'internal: the keys to look up for a list of public IDs';

CREATE FUNCTION ksid_unspell_bigint(text, text, internal) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_unspell_bigint' LANGUAGE C STABLE PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_bigint(text, text, internal) IS 'internal: the key to look up for a public ID';

CREATE FUNCTION ksid_unspell_bigint(text, text[], internal) RETURNS bigint[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_bigints' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_bigint(text, text[], internal) IS 'internal: the keys to look up for a list of public IDs';

CREATE FUNCTION ksid_unspell_typeid(text, text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_typeid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_typeid(text, text) IS 'internal: the key to look up for a TypeID';

CREATE FUNCTION ksid_unspell_typeid(text, text[]) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_typeids' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_typeid(text, text[]) IS 'internal: the keys to look up for a list of TypeIDs';

CREATE FUNCTION ksid_unspell_ulid(text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_unspell_ulid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_ulid(text) IS 'internal: the key to look up for a ULID';

CREATE FUNCTION ksid_unspell_ulid(text[]) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_ulids' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_ulid(text[]) IS 'internal: the keys to look up for a list of ULIDs';

-- Rewritten queries call these, whatever the default privileges are.
GRANT EXECUTE ON FUNCTION
	ksid_unspell_uuid(text, text, internal), ksid_unspell_uuid(text, text[], internal),
	ksid_unspell_bigint(text, text, internal), ksid_unspell_bigint(text, text[], internal),
	ksid_unspell_typeid(text, text), ksid_unspell_typeid(text, text[]),
	ksid_unspell_ulid(text), ksid_unspell_ulid(text[])
	TO PUBLIC;

--
-- Fail if a function made above could take calls that are meant for another. This comes last.
--

CREATE FUNCTION ksid_refuse_capture() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C;
SELECT ksid_refuse_capture();
DROP FUNCTION ksid_refuse_capture();
