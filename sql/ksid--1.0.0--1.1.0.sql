-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, every function is in C, and
-- built-in functions and operators are named with their schema.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

--
-- Loading the library when the planner opens an index
--

--
-- More ways from text to ulid
--

CREATE FUNCTION ulid_or_null(text) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_or_null(text) IS 'The ID that the text spells, or NULL where the cast would raise an error.';

CREATE FUNCTION ulid_from_bpchar(character) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_from_bpchar(character) IS 'internal: cast from character';

CREATE CAST (character AS ulid) WITH FUNCTION ulid_from_bpchar(character) AS ASSIGNMENT;
COMMENT ON CAST (character AS ulid) IS 'Parses the text, ignoring its padding.';

--
-- More ways from text to ksuid
--

CREATE FUNCTION ksuid_or_null(text) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_or_null(text) IS 'The ID that the text spells, or NULL where the cast would raise an error.';

CREATE FUNCTION ksuid_from_bpchar(character) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_from_bpchar(character) IS 'internal: cast from character';

CREATE CAST (character AS ksuid) WITH FUNCTION ksuid_from_bpchar(character) AS ASSIGNMENT;
COMMENT ON CAST (character AS ksuid) IS 'Parses the text, ignoring its padding.';

--
-- More ways from text to flake
--

CREATE FUNCTION flake_or_null(text) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_or_null(text) IS 'The ID that the text spells, or NULL where the cast would raise an error.';

CREATE FUNCTION flake_from_bpchar(character) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_from_bpchar(character) IS 'internal: cast from character';

CREATE CAST (character AS flake) WITH FUNCTION flake_from_bpchar(character) AS ASSIGNMENT;
COMMENT ON CAST (character AS flake) IS 'Parses the text, ignoring its padding.';

--
-- ULIDs in uuid columns
--

CREATE FUNCTION ulid_encode(uuid) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_ulid_encode' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_encode(uuid) IS 'The same 16 bytes, spelled as a ULID.';

CREATE FUNCTION ulid_decode(text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_ulid_decode' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_decode(text) IS 'The inverse of ulid_encode(). It reads all that the type ulid reads, a UUID too.';

CREATE FUNCTION uuidv7_from_ulid(ulid) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_from_ulid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_from_ulid(ulid) IS 'A valid UUIDv7 with the same time. It overwrites six bits, so it has no inverse, and may change the order within a millisecond.';
