-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, every function is in C, and
-- built-in functions and operators are named with their schema.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

--
-- Date arithmetic and generated columns
--

CREATE FUNCTION ksid_time_bound(recipe text, VARIADIC arguments "any") RETURNS timestamptz
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ksid_time_bound(text, "any") IS 'The earliest or latest time that can meet a condition with date arithmetic in it. Seen in plans; the recipe is the planner''s own, and may change.';
GRANT EXECUTE ON FUNCTION ksid_time_bound(text, "any") TO PUBLIC;

CREATE FUNCTION ksid_btree_options(internal) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_btree_options(internal) IS 'internal: loads the library when the planner opens an index';

ALTER OPERATOR FAMILY ulid_ops USING btree ADD FUNCTION 5 (ulid, ulid) ksid_btree_options(internal);
ALTER OPERATOR FAMILY ksuid_ops USING btree ADD FUNCTION 5 (ksuid, ksuid) ksid_btree_options(internal);
ALTER OPERATOR FAMILY flake_ops USING btree ADD FUNCTION 5 (flake, flake) ksid_btree_options(internal);

--
-- GiST keys for IDs of 16 bytes
--

CREATE TYPE ksid_gist_key16;

CREATE FUNCTION ksid_gist_key16_in(cstring) RETURNS ksid_gist_key16
	AS 'MODULE_PATHNAME', 'ksid_gist_key_io' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_key16_in(cstring) IS 'internal: refuses text input';

CREATE FUNCTION ksid_gist_key16_out(ksid_gist_key16) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_gist_key_io' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_key16_out(ksid_gist_key16) IS 'internal: refuses text output';

-- The alignment is that of btree_gist's keys; src/index/gist.c says why.
CREATE TYPE ksid_gist_key16 (
	INPUT = ksid_gist_key16_in, OUTPUT = ksid_gist_key16_out,
	INTERNALLENGTH = 32, ALIGNMENT = int4, STORAGE = plain
);
COMMENT ON TYPE ksid_gist_key16 IS 'internal: the lowest and highest ID under a GiST entry';
COMMENT ON TYPE ksid_gist_key16[] IS 'internal: array of ksid_gist_key16';

CREATE FUNCTION ksid_gist_union16(internal, internal) RETURNS ksid_gist_key16
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_union16(internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_compress16(internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_compress16(internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_penalty16(internal, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_penalty16(internal, internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_picksplit16(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_picksplit16(internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_same16(ksid_gist_key16, ksid_gist_key16, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_same16(ksid_gist_key16, ksid_gist_key16, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_fetch16(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gist_fetch' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_fetch16(internal) IS 'internal: GiST support';

--
-- GiST keys for IDs of 20 bytes
--

CREATE TYPE ksid_gist_key20;

CREATE FUNCTION ksid_gist_key20_in(cstring) RETURNS ksid_gist_key20
	AS 'MODULE_PATHNAME', 'ksid_gist_key_io' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_key20_in(cstring) IS 'internal: refuses text input';

CREATE FUNCTION ksid_gist_key20_out(ksid_gist_key20) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_gist_key_io' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_key20_out(ksid_gist_key20) IS 'internal: refuses text output';

-- The alignment is that of btree_gist's keys; src/index/gist.c says why.
CREATE TYPE ksid_gist_key20 (
	INPUT = ksid_gist_key20_in, OUTPUT = ksid_gist_key20_out,
	INTERNALLENGTH = 40, ALIGNMENT = int4, STORAGE = plain
);
COMMENT ON TYPE ksid_gist_key20 IS 'internal: the lowest and highest ID under a GiST entry';
COMMENT ON TYPE ksid_gist_key20[] IS 'internal: array of ksid_gist_key20';

CREATE FUNCTION ksid_gist_union20(internal, internal) RETURNS ksid_gist_key20
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_union20(internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_compress20(internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_compress20(internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_penalty20(internal, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_penalty20(internal, internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_picksplit20(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_picksplit20(internal, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_same20(ksid_gist_key20, ksid_gist_key20, internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_same20(ksid_gist_key20, ksid_gist_key20, internal) IS 'internal: GiST support';

CREATE FUNCTION ksid_gist_fetch20(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gist_fetch' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_gist_fetch20(internal) IS 'internal: GiST support';

--
-- GiST and GIN on ulid
--

CREATE FUNCTION ulid_gist_consistent(internal, ulid, smallint, oid, internal) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gist_consistent16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_gist_consistent(internal, ulid, smallint, oid, internal) IS 'internal: GiST support';

-- The operators' numbers are those of the built-in GiST classes, in access/stratnum.h.
CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING gist AS
	OPERATOR 18 =, OPERATOR 19 <>, OPERATOR 20 <, OPERATOR 21 <=, OPERATOR 22 >, OPERATOR 23 >=,
	FUNCTION 1 ulid_gist_consistent(internal, ulid, smallint, oid, internal),
	FUNCTION 2 ksid_gist_union16(internal, internal),
	FUNCTION 3 ksid_gist_compress16(internal),
	FUNCTION 5 ksid_gist_penalty16(internal, internal, internal),
	FUNCTION 6 ksid_gist_picksplit16(internal, internal),
	FUNCTION 7 ksid_gist_same16(ksid_gist_key16, ksid_gist_key16, internal),
	FUNCTION 9 ksid_gist_fetch16(internal),
	FUNCTION 11 ulid_sortsupport(internal),
	STORAGE ksid_gist_key16;
COMMENT ON OPERATOR CLASS ulid_ops USING gist IS 'For exclusion constraints, and for an ID beside a range or a shape in one index.';
COMMENT ON OPERATOR FAMILY ulid_ops USING gist IS 'internal: GiST family of ulid';

CREATE FUNCTION ulid_gin_extract_value(ulid, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_gin_extract_value(ulid, internal) IS 'internal: GIN support';

CREATE FUNCTION ulid_gin_extract_query(ulid, internal, smallint, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_query16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_gin_extract_query(ulid, internal, smallint, internal, internal) IS 'internal: GIN support';

CREATE FUNCTION ulid_gin_compare_partial(ulid, ulid, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_gin_compare_partial16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_gin_compare_partial(ulid, ulid, smallint, internal) IS 'internal: GIN support';

CREATE FUNCTION ulid_gin_triconsistent(internal, smallint, ulid, integer, internal, internal, internal) RETURNS "char"
	AS 'MODULE_PATHNAME', 'ksid_gin_triconsistent' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_gin_triconsistent(internal, smallint, ulid, integer, internal, internal, internal) IS 'internal: GIN support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING gin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 ulid_cmp(ulid, ulid),
	FUNCTION 2 ulid_gin_extract_value(ulid, internal),
	FUNCTION 3 ulid_gin_extract_query(ulid, internal, smallint, internal, internal),
	FUNCTION 5 ulid_gin_compare_partial(ulid, ulid, smallint, internal),
	FUNCTION 6 ulid_gin_triconsistent(internal, smallint, ulid, integer, internal, internal, internal);
COMMENT ON OPERATOR CLASS ulid_ops USING gin IS 'For an ID beside an array, jsonb or tsvector in one index.';
COMMENT ON OPERATOR FAMILY ulid_ops USING gin IS 'internal: GIN family of ulid';

--
-- GiST and GIN on ksuid
--

CREATE FUNCTION ksuid_gist_consistent(internal, ksuid, smallint, oid, internal) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gist_consistent20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_gist_consistent(internal, ksuid, smallint, oid, internal) IS 'internal: GiST support';

-- The operators' numbers are those of the built-in GiST classes, in access/stratnum.h.
CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING gist AS
	OPERATOR 18 =, OPERATOR 19 <>, OPERATOR 20 <, OPERATOR 21 <=, OPERATOR 22 >, OPERATOR 23 >=,
	FUNCTION 1 ksuid_gist_consistent(internal, ksuid, smallint, oid, internal),
	FUNCTION 2 ksid_gist_union20(internal, internal),
	FUNCTION 3 ksid_gist_compress20(internal),
	FUNCTION 5 ksid_gist_penalty20(internal, internal, internal),
	FUNCTION 6 ksid_gist_picksplit20(internal, internal),
	FUNCTION 7 ksid_gist_same20(ksid_gist_key20, ksid_gist_key20, internal),
	FUNCTION 9 ksid_gist_fetch20(internal),
	FUNCTION 11 ksuid_sortsupport(internal),
	STORAGE ksid_gist_key20;
COMMENT ON OPERATOR CLASS ksuid_ops USING gist IS 'For exclusion constraints, and for an ID beside a range or a shape in one index.';
COMMENT ON OPERATOR FAMILY ksuid_ops USING gist IS 'internal: GiST family of ksuid';

CREATE FUNCTION ksuid_gin_extract_value(ksuid, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_gin_extract_value(ksuid, internal) IS 'internal: GIN support';

CREATE FUNCTION ksuid_gin_extract_query(ksuid, internal, smallint, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_query20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_gin_extract_query(ksuid, internal, smallint, internal, internal) IS 'internal: GIN support';

CREATE FUNCTION ksuid_gin_compare_partial(ksuid, ksuid, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_gin_compare_partial20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_gin_compare_partial(ksuid, ksuid, smallint, internal) IS 'internal: GIN support';

CREATE FUNCTION ksuid_gin_triconsistent(internal, smallint, ksuid, integer, internal, internal, internal) RETURNS "char"
	AS 'MODULE_PATHNAME', 'ksid_gin_triconsistent' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_gin_triconsistent(internal, smallint, ksuid, integer, internal, internal, internal) IS 'internal: GIN support';

CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING gin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 ksuid_cmp(ksuid, ksuid),
	FUNCTION 2 ksuid_gin_extract_value(ksuid, internal),
	FUNCTION 3 ksuid_gin_extract_query(ksuid, internal, smallint, internal, internal),
	FUNCTION 5 ksuid_gin_compare_partial(ksuid, ksuid, smallint, internal),
	FUNCTION 6 ksuid_gin_triconsistent(internal, smallint, ksuid, integer, internal, internal, internal);
COMMENT ON OPERATOR CLASS ksuid_ops USING gin IS 'For an ID beside an array, jsonb or tsvector in one index.';
COMMENT ON OPERATOR FAMILY ksuid_ops USING gin IS 'internal: GIN family of ksuid';

--
-- GiST and GIN on flake
--

CREATE FUNCTION flake_gist_consistent(internal, flake, smallint, oid, internal) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gist_consistent16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_gist_consistent(internal, flake, smallint, oid, internal) IS 'internal: GiST support';

-- The operators' numbers are those of the built-in GiST classes, in access/stratnum.h.
CREATE OPERATOR CLASS flake_ops DEFAULT FOR TYPE flake USING gist AS
	OPERATOR 18 =, OPERATOR 19 <>, OPERATOR 20 <, OPERATOR 21 <=, OPERATOR 22 >, OPERATOR 23 >=,
	FUNCTION 1 flake_gist_consistent(internal, flake, smallint, oid, internal),
	FUNCTION 2 ksid_gist_union16(internal, internal),
	FUNCTION 3 ksid_gist_compress16(internal),
	FUNCTION 5 ksid_gist_penalty16(internal, internal, internal),
	FUNCTION 6 ksid_gist_picksplit16(internal, internal),
	FUNCTION 7 ksid_gist_same16(ksid_gist_key16, ksid_gist_key16, internal),
	FUNCTION 9 ksid_gist_fetch16(internal),
	FUNCTION 11 flake_sortsupport(internal),
	STORAGE ksid_gist_key16;
COMMENT ON OPERATOR CLASS flake_ops USING gist IS 'For exclusion constraints, and for an ID beside a range or a shape in one index.';
COMMENT ON OPERATOR FAMILY flake_ops USING gist IS 'internal: GiST family of flake';

CREATE FUNCTION flake_gin_extract_value(flake, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_gin_extract_value(flake, internal) IS 'internal: GIN support';

CREATE FUNCTION flake_gin_extract_query(flake, internal, smallint, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_gin_extract_query16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_gin_extract_query(flake, internal, smallint, internal, internal) IS 'internal: GIN support';

CREATE FUNCTION flake_gin_compare_partial(flake, flake, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_gin_compare_partial16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_gin_compare_partial(flake, flake, smallint, internal) IS 'internal: GIN support';

CREATE FUNCTION flake_gin_triconsistent(internal, smallint, flake, integer, internal, internal, internal) RETURNS "char"
	AS 'MODULE_PATHNAME', 'ksid_gin_triconsistent' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_gin_triconsistent(internal, smallint, flake, integer, internal, internal, internal) IS 'internal: GIN support';

CREATE OPERATOR CLASS flake_ops DEFAULT FOR TYPE flake USING gin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 flake_cmp(flake, flake),
	FUNCTION 2 flake_gin_extract_value(flake, internal),
	FUNCTION 3 flake_gin_extract_query(flake, internal, smallint, internal, internal),
	FUNCTION 5 flake_gin_compare_partial(flake, flake, smallint, internal),
	FUNCTION 6 flake_gin_triconsistent(internal, smallint, flake, integer, internal, internal, internal);
COMMENT ON OPERATOR CLASS flake_ops USING gin IS 'For an ID beside an array, jsonb or tsvector in one index.';
COMMENT ON OPERATOR FAMILY flake_ops USING gin IS 'internal: GIN family of flake';

ALTER OPERATOR FAMILY ulid_ops USING gin ADD
	OPERATOR 1 pg_catalog.< (uuid, uuid), OPERATOR 1 ~<~ (ulid, uuid), OPERATOR 1 ~<~ (uuid, ulid),
	OPERATOR 2 pg_catalog.<= (uuid, uuid), OPERATOR 2 ~<=~ (ulid, uuid), OPERATOR 2 ~<=~ (uuid, ulid),
	OPERATOR 3 pg_catalog.= (uuid, uuid), OPERATOR 3 ~=~ (ulid, uuid), OPERATOR 3 ~=~ (uuid, ulid),
	OPERATOR 4 pg_catalog.>= (uuid, uuid), OPERATOR 4 ~>=~ (ulid, uuid), OPERATOR 4 ~>=~ (uuid, ulid),
	OPERATOR 5 pg_catalog.> (uuid, uuid), OPERATOR 5 ~>~ (ulid, uuid), OPERATOR 5 ~>~ (uuid, ulid);

--
-- uuid's operators in ulid's GiST family, and ulid's operators on uuid's indexes
--

-- A foreign key from a uuid column to a key WITHOUT OVERLAPS needs the cross-type equality.
ALTER OPERATOR FAMILY ulid_ops USING gist ADD
	OPERATOR 18 pg_catalog.= (uuid, uuid), OPERATOR 18 ~=~ (ulid, uuid), OPERATOR 18 ~=~ (uuid, ulid),
	OPERATOR 19 pg_catalog.<> (uuid, uuid),
	OPERATOR 20 pg_catalog.< (uuid, uuid),
	OPERATOR 21 pg_catalog.<= (uuid, uuid),
	OPERATOR 22 pg_catalog.> (uuid, uuid),
	OPERATOR 23 pg_catalog.>= (uuid, uuid);

-- The symbol is one that 1.0.0 has, for the sessions that are still running its library.
CREATE FUNCTION ksid_uuid_class_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'ksid_timestamp_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_uuid_class_support(internal) IS 'internal: planner support for a ulid in an index with a class for uuid';

ALTER FUNCTION ulid_eq(ulid, ulid) SUPPORT ksid_uuid_class_support;
ALTER FUNCTION ulid_ne(ulid, ulid) SUPPORT ksid_uuid_class_support;
ALTER FUNCTION ulid_lt(ulid, ulid) SUPPORT ksid_uuid_class_support;
ALTER FUNCTION ulid_le(ulid, ulid) SUPPORT ksid_uuid_class_support;
ALTER FUNCTION ulid_ge(ulid, ulid) SUPPORT ksid_uuid_class_support;
ALTER FUNCTION ulid_gt(ulid, ulid) SUPPORT ksid_uuid_class_support;

--
-- Keys WITHOUT OVERLAPS, from PostgreSQL 18
--

CREATE FUNCTION ksid_enable_without_overlaps() RETURNS boolean
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT;
COMMENT ON FUNCTION ksid_enable_without_overlaps() IS 'Lets IDs be part of a key WITHOUT OVERLAPS after pg_upgrade to PostgreSQL 18. Needs a superuser, and returns false if there was nothing to do.';

-- A function of this name with default arguments would make the call ambiguous, not take it over.
SELECT ksid_enable_without_overlaps();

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

CREATE FUNCTION ksid_drop_partitions(
	parent regclass,
	older_than timestamptz,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT 'twitter',
	detach boolean DEFAULT false
) RETURNS SETOF text
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;
COMMENT ON FUNCTION ksid_drop_partitions(regclass, timestamptz, text, snowflake_layout, boolean) IS 'Drops, or only detaches, the time partitions that end at or before that time, and returns their names. Keeps a default partition and one that starts at MINVALUE.';

CREATE FUNCTION ksid_check(
	OUT problem text,
	OUT object text,
	OUT detail text,
	OUT remedy text
) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE ROWS 10;
COMMENT ON FUNCTION ksid_check() IS 'The known traps in this database, each with SQL that mends it where there is any. No rows on a sound one. It changes nothing and reads no table.';

--
-- The horizon
--

CREATE FUNCTION ksid_horizon_holders(OUT pid integer, OUT since timestamptz) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE ROWS 10;
COMMENT ON FUNCTION ksid_horizon_holders() IS 'For monitoring: the transactions that hold this database''s horizons back, oldest first. A prepared one has no pid.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION ulid_horizon() RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION ulid_horizon() IS 'An ID below which this statement''s snapshot is final: no row from ulid_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION ksuid_horizon() RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION ksuid_horizon() IS 'An ID below which this statement''s snapshot is final: no row from ksuid_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION flake_horizon() RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION flake_horizon() IS 'An ID below which this statement''s snapshot is final: no row from flake_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION uuidv6_horizon() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION uuidv6_horizon() IS 'An ID below which this statement''s snapshot is final: no row from uuidv6_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION uuidv7_horizon() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION uuidv7_horizon() IS 'An ID below which this statement''s snapshot is final: no row from uuidv7_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION uuidv8_horizon() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION uuidv8_horizon() IS 'An ID below which this statement''s snapshot is final: no row from uuidv8_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION snowflake_horizon(layout snowflake_layout DEFAULT 'twitter') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION snowflake_horizon(snowflake_layout) IS 'An ID below which this statement''s snapshot is final: no row from snowflake_generate() can still appear there. For reading new rows without missing one.';

-- Restricted, because a parallel worker could not give its leader's answer.
CREATE FUNCTION simpleflake_horizon(epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_horizon' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION simpleflake_horizon(timestamptz) IS 'An ID below which this statement''s snapshot is final: no row from simpleflake_generate() can still appear there. For reading new rows without missing one.';
