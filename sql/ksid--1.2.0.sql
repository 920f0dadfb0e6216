-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, built-in functions and operators
-- are named with their schema, and a function that is not in C fixes its search path.

\echo Use "CREATE EXTENSION ksid" to load this file. \quit

--
-- Planner support
--

CREATE FUNCTION ksid_timestamp_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_timestamp_support(internal) IS 'internal: planner support for the time extractors';

CREATE FUNCTION ksid_mixed_eq_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_mixed_eq_support(internal) IS 'internal: planner support for equality between ulid and uuid';

CREATE FUNCTION ksid_range_selectivity(internal, oid, internal, integer) RETURNS float8
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_range_selectivity(internal, oid, internal, integer) IS 'internal: restriction selectivity of ranges of IDs';

CREATE FUNCTION ksid_instant(date) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_instant_from_date' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_instant(date) IS 'Like the cast to timestamptz, but gives an infinity instead of overflowing. Seen in plans.';

CREATE FUNCTION ksid_instant(timestamp) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_instant_from_timestamp' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_instant(timestamp) IS 'Like the cast to timestamptz, but gives an infinity instead of overflowing. Seen in plans.';

-- Rewritten queries call these, whatever the default privileges are.
GRANT EXECUTE ON FUNCTION ksid_instant(date), ksid_instant(timestamp) TO PUBLIC;

--
-- The type ulid
--

CREATE TYPE ulid;

CREATE FUNCTION ulid_in(cstring) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_in(cstring) IS 'internal: text input';

CREATE FUNCTION ulid_out(ulid) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_ulid_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_out(ulid) IS 'internal: text output';

CREATE FUNCTION ulid_recv(internal) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_recv(internal) IS 'internal: binary input';

CREATE FUNCTION ulid_send(ulid) RETURNS bytea
	AS 'MODULE_PATHNAME', 'ksid_send16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_send(ulid) IS 'internal: binary output';

CREATE TYPE ulid (
	INPUT = ulid_in, OUTPUT = ulid_out, RECEIVE = ulid_recv, SEND = ulid_send,
	INTERNALLENGTH = 16, ALIGNMENT = char, STORAGE = plain
);
COMMENT ON TYPE ulid IS 'A ULID: 16 bytes, written as 26 digits of Crockford base 32. Also reads a UUID.';
COMMENT ON TYPE ulid[] IS 'internal: array of ulid';

CREATE FUNCTION ulid_from_text(text) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_from_text(text) IS 'internal: cast from text and varchar';

CREATE CAST (text AS ulid) WITH FUNCTION ulid_from_text(text) AS IMPLICIT;
COMMENT ON CAST (text AS ulid) IS 'Parses the text, so drivers can bind strings.';

CREATE CAST (varchar AS ulid) WITH FUNCTION ulid_from_text(text) AS IMPLICIT;
COMMENT ON CAST (varchar AS ulid) IS 'Parses the text, so drivers can bind strings.';

CREATE FUNCTION ulid_eq(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_eq16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_eq(ulid, ulid) IS 'internal: implementation of the = operator';

CREATE OPERATOR = (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_eq,
	COMMUTATOR = =, NEGATOR = <>,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (ulid, ulid) IS 'Equal.';
GRANT EXECUTE ON FUNCTION ulid_eq(ulid, ulid) TO PUBLIC;

CREATE FUNCTION ulid_ne(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ne16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_ne(ulid, ulid) IS 'internal: implementation of the <> operator';

CREATE OPERATOR <> (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_ne,
	COMMUTATOR = <>, NEGATOR = =,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (ulid, ulid) IS 'Not equal.';
GRANT EXECUTE ON FUNCTION ulid_ne(ulid, ulid) TO PUBLIC;

CREATE FUNCTION ulid_lt(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_lt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_lt(ulid, ulid) IS 'internal: implementation of the < operator';

CREATE OPERATOR < (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_lt,
	COMMUTATOR = >, NEGATOR = >=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (ulid, ulid) IS 'Less than, bytewise: older.';
GRANT EXECUTE ON FUNCTION ulid_lt(ulid, ulid) TO PUBLIC;

CREATE FUNCTION ulid_le(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_le16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_le(ulid, ulid) IS 'internal: implementation of the <= operator';

CREATE OPERATOR <= (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_le,
	COMMUTATOR = >=, NEGATOR = >,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (ulid, ulid) IS 'Less than or equal.';
GRANT EXECUTE ON FUNCTION ulid_le(ulid, ulid) TO PUBLIC;

CREATE FUNCTION ulid_ge(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ge16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_ge(ulid, ulid) IS 'internal: implementation of the >= operator';

CREATE OPERATOR >= (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_ge,
	COMMUTATOR = <=, NEGATOR = <,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (ulid, ulid) IS 'Greater than or equal.';
GRANT EXECUTE ON FUNCTION ulid_ge(ulid, ulid) TO PUBLIC;

CREATE FUNCTION ulid_gt(ulid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_gt(ulid, ulid) IS 'internal: implementation of the > operator';

CREATE OPERATOR > (
	LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_gt,
	COMMUTATOR = <, NEGATOR = <=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (ulid, ulid) IS 'Greater than, bytewise: newer.';
GRANT EXECUTE ON FUNCTION ulid_gt(ulid, ulid) TO PUBLIC;

--
-- Times and bounds of ulid
--

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_ulid_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ulid_timestamp(ulid) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION ulid_min(created_at timestamptz) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION ulid_max(created_at timestamptz) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION ulid_lower_bound(created_at timestamptz, inclusive boolean) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION ulid_upper_bound(created_at timestamptz, inclusive boolean) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	ulid_lower_bound(timestamptz, boolean),
	ulid_upper_bound(timestamptz, boolean)
TO PUBLIC;

CREATE FUNCTION ulid_from_bytea(bytea) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_from_bytea(bytea) IS 'internal: cast from bytea';

CREATE CAST (bytea AS ulid) WITH FUNCTION ulid_from_bytea(bytea);
COMMENT ON CAST (bytea AS ulid) IS 'From exactly 16 bytes.';

CREATE CAST (ulid AS bytea) WITH FUNCTION ulid_send(ulid);
COMMENT ON CAST (ulid AS bytea) IS 'The 16 bytes, big-endian.';

CREATE CAST (ulid AS timestamptz) WITH FUNCTION ulid_timestamp(ulid);
COMMENT ON CAST (ulid AS timestamptz) IS 'The same as ulid_timestamp().';

CREATE FUNCTION ulid_smaller(ulid, ulid) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_smaller16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_smaller(ulid, ulid) IS 'internal: smaller of two';

CREATE FUNCTION ulid_larger(ulid, ulid) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_larger16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_larger(ulid, ulid) IS 'internal: larger of two';

CREATE AGGREGATE min(ulid) (
	SFUNC = ulid_smaller, COMBINEFUNC = ulid_smaller, STYPE = ulid, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ulid) IS 'The smallest ulid of the input.';

CREATE AGGREGATE max(ulid) (
	SFUNC = ulid_larger, COMBINEFUNC = ulid_larger, STYPE = ulid, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ulid) IS 'The largest ulid of the input.';

CREATE FUNCTION ulid_cmp(ulid, ulid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_cmp16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_cmp(ulid, ulid) IS 'internal: btree comparison';

CREATE FUNCTION ulid_sortsupport(internal) RETURNS void
	AS 'MODULE_PATHNAME', 'ksid_ulid_sortsupport' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_sortsupport(internal) IS 'internal: sort support';

CREATE FUNCTION ulid_hash(ulid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_hash16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_hash(ulid) IS 'internal: hash';

CREATE FUNCTION ulid_hash_extended(ulid, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_hash_extended16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_hash_extended(ulid, bigint) IS 'internal: seeded hash';

CREATE FUNCTION ulid_brin_distance(internal, internal) RETURNS float8
	AS 'MODULE_PATHNAME', 'ksid_distance16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_brin_distance(internal, internal) IS 'internal: distance for BRIN minmax-multi';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 ulid_cmp(ulid, ulid),
	FUNCTION 2 ulid_sortsupport(internal),
	FUNCTION 4 pg_catalog.btequalimage(oid);
COMMENT ON OPERATOR CLASS ulid_ops USING btree IS 'Bytewise order, with deduplication.';
COMMENT ON OPERATOR FAMILY ulid_ops USING btree IS 'internal: btree family of ulid';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 ulid_hash(ulid),
	FUNCTION 2 ulid_hash_extended(ulid, bigint);
COMMENT ON OPERATOR CLASS ulid_ops USING hash IS 'For hash indexes, joins and partitioning.';
COMMENT ON OPERATOR FAMILY ulid_ops USING hash IS 'internal: hash family of ulid';

CREATE OPERATOR CLASS ulid_minmax_ops DEFAULT FOR TYPE ulid USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_consistent(internal, internal, internal),
	FUNCTION 4 pg_catalog.brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS ulid_minmax_ops USING brin IS 'One range of IDs for each block range.';
COMMENT ON OPERATOR FAMILY ulid_minmax_ops USING brin IS 'internal: BRIN minmax family of ulid';

CREATE OPERATOR CLASS ulid_minmax_multi_ops FOR TYPE ulid USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_multi_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_multi_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_minmax_multi_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_minmax_multi_options(internal),
	FUNCTION 11 ulid_brin_distance(internal, internal);
COMMENT ON OPERATOR CLASS ulid_minmax_multi_ops USING brin IS 'Several ranges of IDs for each block range, for tables with updates or backfills.';
COMMENT ON OPERATOR FAMILY ulid_minmax_multi_ops USING brin IS 'internal: BRIN minmax-multi family of ulid';

CREATE OPERATOR CLASS ulid_bloom_ops FOR TYPE ulid USING brin AS
	OPERATOR 1 =,
	FUNCTION 1 pg_catalog.brin_bloom_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_bloom_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_bloom_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_bloom_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_bloom_options(internal),
	FUNCTION 11 ulid_hash(ulid);
COMMENT ON OPERATOR CLASS ulid_bloom_ops USING brin IS 'A Bloom filter for each block range, for equality on unordered columns.';
COMMENT ON OPERATOR FAMILY ulid_bloom_ops USING brin IS 'internal: BRIN bloom family of ulid';

--
-- ULID
--

CREATE FUNCTION ulid_generate() RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_generate() IS 'A new ULID, greater than every earlier one on this server: milliseconds, a 16-bit counter and 64 random bits.';

CREATE FUNCTION ulid_generate_random() RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_generate_random' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_generate_random() IS 'A new ID whose every bit but the time is random; no order within a tick.';

CREATE FUNCTION ulid_generate_monotonic() RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_generate_monotonic' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_generate_monotonic() IS 'The specification''s monotonic mode, server-wide: within a millisecond, the previous ID plus 1. Guessable.';

CREATE FUNCTION ulid_generate_at(created_at timestamptz) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_generate_at(timestamptz) IS 'A random ID in the tick of that time, for backfills. Leaves the live counter alone.';

CREATE FUNCTION ulid_parts(id ulid, OUT created_at timestamptz, OUT payload bytea)
	AS 'MODULE_PATHNAME', 'ksid_ulid_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_parts(ulid) IS 'The fields of the ID; the payload has 10 bytes.';

CREATE FUNCTION ulid_from_parts(created_at timestamptz, payload bytea) RETURNS ulid
	AS 'MODULE_PATHNAME', 'ksid_ulid_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ulid_from_parts(timestamptz, bytea) IS 'The ID with these fields: the inverse of ulid_parts().';

--
-- The type ksuid
--

CREATE TYPE ksuid;

CREATE FUNCTION ksuid_in(cstring) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_in(cstring) IS 'internal: text input';

CREATE FUNCTION ksuid_out(ksuid) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_ksuid_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_out(ksuid) IS 'internal: text output';

CREATE FUNCTION ksuid_recv(internal) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_recv(internal) IS 'internal: binary input';

CREATE FUNCTION ksuid_send(ksuid) RETURNS bytea
	AS 'MODULE_PATHNAME', 'ksid_send20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_send(ksuid) IS 'internal: binary output';

CREATE TYPE ksuid (
	INPUT = ksuid_in, OUTPUT = ksuid_out, RECEIVE = ksuid_recv, SEND = ksuid_send,
	INTERNALLENGTH = 20, ALIGNMENT = char, STORAGE = plain
);
COMMENT ON TYPE ksuid IS 'A KSUID: 20 bytes, written as 27 digits of base 62.';
COMMENT ON TYPE ksuid[] IS 'internal: array of ksuid';

CREATE FUNCTION ksuid_from_text(text) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_from_text(text) IS 'internal: cast from text and varchar';

CREATE CAST (text AS ksuid) WITH FUNCTION ksuid_from_text(text) AS IMPLICIT;
COMMENT ON CAST (text AS ksuid) IS 'Parses the text, so drivers can bind strings.';

CREATE CAST (varchar AS ksuid) WITH FUNCTION ksuid_from_text(text) AS IMPLICIT;
COMMENT ON CAST (varchar AS ksuid) IS 'Parses the text, so drivers can bind strings.';

CREATE FUNCTION ksuid_eq(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_eq20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_eq(ksuid, ksuid) IS 'internal: implementation of the = operator';

CREATE OPERATOR = (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_eq,
	COMMUTATOR = =, NEGATOR = <>,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (ksuid, ksuid) IS 'Equal.';
GRANT EXECUTE ON FUNCTION ksuid_eq(ksuid, ksuid) TO PUBLIC;

CREATE FUNCTION ksuid_ne(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ne20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_ne(ksuid, ksuid) IS 'internal: implementation of the <> operator';

CREATE OPERATOR <> (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_ne,
	COMMUTATOR = <>, NEGATOR = =,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (ksuid, ksuid) IS 'Not equal.';
GRANT EXECUTE ON FUNCTION ksuid_ne(ksuid, ksuid) TO PUBLIC;

CREATE FUNCTION ksuid_lt(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_lt20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_lt(ksuid, ksuid) IS 'internal: implementation of the < operator';

CREATE OPERATOR < (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_lt,
	COMMUTATOR = >, NEGATOR = >=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (ksuid, ksuid) IS 'Less than, bytewise: older.';
GRANT EXECUTE ON FUNCTION ksuid_lt(ksuid, ksuid) TO PUBLIC;

CREATE FUNCTION ksuid_le(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_le20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_le(ksuid, ksuid) IS 'internal: implementation of the <= operator';

CREATE OPERATOR <= (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_le,
	COMMUTATOR = >=, NEGATOR = >,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (ksuid, ksuid) IS 'Less than or equal.';
GRANT EXECUTE ON FUNCTION ksuid_le(ksuid, ksuid) TO PUBLIC;

CREATE FUNCTION ksuid_ge(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ge20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_ge(ksuid, ksuid) IS 'internal: implementation of the >= operator';

CREATE OPERATOR >= (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_ge,
	COMMUTATOR = <=, NEGATOR = <,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (ksuid, ksuid) IS 'Greater than or equal.';
GRANT EXECUTE ON FUNCTION ksuid_ge(ksuid, ksuid) TO PUBLIC;

CREATE FUNCTION ksuid_gt(ksuid, ksuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gt20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_gt(ksuid, ksuid) IS 'internal: implementation of the > operator';

CREATE OPERATOR > (
	LEFTARG = ksuid, RIGHTARG = ksuid, FUNCTION = ksuid_gt,
	COMMUTATOR = <, NEGATOR = <=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (ksuid, ksuid) IS 'Greater than, bytewise: newer.';
GRANT EXECUTE ON FUNCTION ksuid_gt(ksuid, ksuid) TO PUBLIC;

--
-- Times and bounds of ksuid
--

CREATE FUNCTION ksuid_timestamp(id ksuid) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_ksuid_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ksuid_timestamp(ksuid) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION ksuid_min(created_at timestamptz) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION ksuid_max(created_at timestamptz) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION ksuid_lower_bound(created_at timestamptz, inclusive boolean) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION ksuid_upper_bound(created_at timestamptz, inclusive boolean) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	ksuid_lower_bound(timestamptz, boolean),
	ksuid_upper_bound(timestamptz, boolean)
TO PUBLIC;

CREATE FUNCTION ksuid_from_bytea(bytea) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_from_bytea(bytea) IS 'internal: cast from bytea';

CREATE CAST (bytea AS ksuid) WITH FUNCTION ksuid_from_bytea(bytea);
COMMENT ON CAST (bytea AS ksuid) IS 'From exactly 20 bytes.';

CREATE CAST (ksuid AS bytea) WITH FUNCTION ksuid_send(ksuid);
COMMENT ON CAST (ksuid AS bytea) IS 'The 20 bytes, big-endian.';

CREATE CAST (ksuid AS timestamptz) WITH FUNCTION ksuid_timestamp(ksuid);
COMMENT ON CAST (ksuid AS timestamptz) IS 'The same as ksuid_timestamp().';

CREATE FUNCTION ksuid_smaller(ksuid, ksuid) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_smaller20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_smaller(ksuid, ksuid) IS 'internal: smaller of two';

CREATE FUNCTION ksuid_larger(ksuid, ksuid) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_larger20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_larger(ksuid, ksuid) IS 'internal: larger of two';

CREATE AGGREGATE min(ksuid) (
	SFUNC = ksuid_smaller, COMBINEFUNC = ksuid_smaller, STYPE = ksuid, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ksuid) IS 'The smallest ksuid of the input.';

CREATE AGGREGATE max(ksuid) (
	SFUNC = ksuid_larger, COMBINEFUNC = ksuid_larger, STYPE = ksuid, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ksuid) IS 'The largest ksuid of the input.';

CREATE FUNCTION ksuid_cmp(ksuid, ksuid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_cmp20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksuid_cmp(ksuid, ksuid) IS 'internal: btree comparison';

CREATE FUNCTION ksuid_sortsupport(internal) RETURNS void
	AS 'MODULE_PATHNAME', 'ksid_ksuid_sortsupport' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_sortsupport(internal) IS 'internal: sort support';

CREATE FUNCTION ksuid_hash(ksuid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_hash20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_hash(ksuid) IS 'internal: hash';

CREATE FUNCTION ksuid_hash_extended(ksuid, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_hash_extended20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_hash_extended(ksuid, bigint) IS 'internal: seeded hash';

CREATE FUNCTION ksuid_brin_distance(internal, internal) RETURNS float8
	AS 'MODULE_PATHNAME', 'ksid_distance20' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_brin_distance(internal, internal) IS 'internal: distance for BRIN minmax-multi';

CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 ksuid_cmp(ksuid, ksuid),
	FUNCTION 2 ksuid_sortsupport(internal),
	FUNCTION 4 pg_catalog.btequalimage(oid);
COMMENT ON OPERATOR CLASS ksuid_ops USING btree IS 'Bytewise order, with deduplication.';
COMMENT ON OPERATOR FAMILY ksuid_ops USING btree IS 'internal: btree family of ksuid';

CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 ksuid_hash(ksuid),
	FUNCTION 2 ksuid_hash_extended(ksuid, bigint);
COMMENT ON OPERATOR CLASS ksuid_ops USING hash IS 'For hash indexes, joins and partitioning.';
COMMENT ON OPERATOR FAMILY ksuid_ops USING hash IS 'internal: hash family of ksuid';

CREATE OPERATOR CLASS ksuid_minmax_ops DEFAULT FOR TYPE ksuid USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_consistent(internal, internal, internal),
	FUNCTION 4 pg_catalog.brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS ksuid_minmax_ops USING brin IS 'One range of IDs for each block range.';
COMMENT ON OPERATOR FAMILY ksuid_minmax_ops USING brin IS 'internal: BRIN minmax family of ksuid';

CREATE OPERATOR CLASS ksuid_minmax_multi_ops FOR TYPE ksuid USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_multi_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_multi_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_minmax_multi_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_minmax_multi_options(internal),
	FUNCTION 11 ksuid_brin_distance(internal, internal);
COMMENT ON OPERATOR CLASS ksuid_minmax_multi_ops USING brin IS 'Several ranges of IDs for each block range, for tables with updates or backfills.';
COMMENT ON OPERATOR FAMILY ksuid_minmax_multi_ops USING brin IS 'internal: BRIN minmax-multi family of ksuid';

CREATE OPERATOR CLASS ksuid_bloom_ops FOR TYPE ksuid USING brin AS
	OPERATOR 1 =,
	FUNCTION 1 pg_catalog.brin_bloom_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_bloom_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_bloom_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_bloom_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_bloom_options(internal),
	FUNCTION 11 ksuid_hash(ksuid);
COMMENT ON OPERATOR CLASS ksuid_bloom_ops USING brin IS 'A Bloom filter for each block range, for equality on unordered columns.';
COMMENT ON OPERATOR FAMILY ksuid_bloom_ops USING brin IS 'internal: BRIN bloom family of ksuid';

--
-- KSUID
--

CREATE FUNCTION ksuid_generate() RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_generate() IS 'A new KSUID, greater than every earlier one on this server: seconds, a 32-bit counter and 96 random bits.';

CREATE FUNCTION ksuid_generate_random() RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_generate_random' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_generate_random() IS 'A new ID whose every bit but the time is random; no order within a tick.';

CREATE FUNCTION ksuid_generate_at(created_at timestamptz) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_generate_at(timestamptz) IS 'A random ID in the tick of that time, for backfills. Leaves the live counter alone.';

CREATE FUNCTION ksuid_parts(id ksuid, OUT created_at timestamptz, OUT payload bytea)
	AS 'MODULE_PATHNAME', 'ksid_ksuid_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_parts(ksuid) IS 'The fields of the ID; the payload has 16 bytes.';

CREATE FUNCTION ksuid_from_parts(created_at timestamptz, payload bytea) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_from_parts(timestamptz, bytea) IS 'The ID with these fields: the inverse of ksuid_parts().';

CREATE FUNCTION ksuid_to_uuid(ksuid) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_to_uuid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_to_uuid(ksuid) IS 'internal: cast to uuid';

CREATE FUNCTION ksuid_from_uuid(uuid) RETURNS ksuid
	AS 'MODULE_PATHNAME', 'ksid_ksuid_from_uuid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksuid_from_uuid(uuid) IS 'internal: cast from uuid';

CREATE CAST (ksuid AS uuid) WITH FUNCTION ksuid_to_uuid(ksuid);
COMMENT ON CAST (ksuid AS uuid) IS 'Lossy: the first 16 bytes, so time and order survive.';

CREATE CAST (uuid AS ksuid) WITH FUNCTION ksuid_from_uuid(uuid);
COMMENT ON CAST (uuid AS ksuid) IS 'Appends four zero bytes.';

--
-- The type flake
--

CREATE TYPE flake;

CREATE FUNCTION flake_in(cstring) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_in(cstring) IS 'internal: text input';

CREATE FUNCTION flake_out(flake) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_flake_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_out(flake) IS 'internal: text output';

CREATE FUNCTION flake_recv(internal) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_recv(internal) IS 'internal: binary input';

CREATE FUNCTION flake_send(flake) RETURNS bytea
	AS 'MODULE_PATHNAME', 'ksid_send16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_send(flake) IS 'internal: binary output';

CREATE TYPE flake (
	INPUT = flake_in, OUTPUT = flake_out, RECEIVE = flake_recv, SEND = flake_send,
	INTERNALLENGTH = 16, ALIGNMENT = char, STORAGE = plain
);
COMMENT ON TYPE flake IS 'A Boundary Flake: 16 bytes, written as 1 to 22 digits of base 62.';
COMMENT ON TYPE flake[] IS 'internal: array of flake';

CREATE FUNCTION flake_from_text(text) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_from_text(text) IS 'internal: cast from text and varchar';

CREATE CAST (text AS flake) WITH FUNCTION flake_from_text(text) AS IMPLICIT;
COMMENT ON CAST (text AS flake) IS 'Parses the text, so drivers can bind strings.';

CREATE CAST (varchar AS flake) WITH FUNCTION flake_from_text(text) AS IMPLICIT;
COMMENT ON CAST (varchar AS flake) IS 'Parses the text, so drivers can bind strings.';

CREATE FUNCTION flake_eq(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_eq16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_eq(flake, flake) IS 'internal: implementation of the = operator';

CREATE OPERATOR = (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_eq,
	COMMUTATOR = =, NEGATOR = <>,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (flake, flake) IS 'Equal.';
GRANT EXECUTE ON FUNCTION flake_eq(flake, flake) TO PUBLIC;

CREATE FUNCTION flake_ne(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ne16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_ne(flake, flake) IS 'internal: implementation of the <> operator';

CREATE OPERATOR <> (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_ne,
	COMMUTATOR = <>, NEGATOR = =,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (flake, flake) IS 'Not equal.';
GRANT EXECUTE ON FUNCTION flake_ne(flake, flake) TO PUBLIC;

CREATE FUNCTION flake_lt(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_lt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_lt(flake, flake) IS 'internal: implementation of the < operator';

CREATE OPERATOR < (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_lt,
	COMMUTATOR = >, NEGATOR = >=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (flake, flake) IS 'Less than, bytewise: older.';
GRANT EXECUTE ON FUNCTION flake_lt(flake, flake) TO PUBLIC;

CREATE FUNCTION flake_le(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_le16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_le(flake, flake) IS 'internal: implementation of the <= operator';

CREATE OPERATOR <= (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_le,
	COMMUTATOR = >=, NEGATOR = >,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (flake, flake) IS 'Less than or equal.';
GRANT EXECUTE ON FUNCTION flake_le(flake, flake) TO PUBLIC;

CREATE FUNCTION flake_ge(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ge16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_ge(flake, flake) IS 'internal: implementation of the >= operator';

CREATE OPERATOR >= (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_ge,
	COMMUTATOR = <=, NEGATOR = <,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (flake, flake) IS 'Greater than or equal.';
GRANT EXECUTE ON FUNCTION flake_ge(flake, flake) TO PUBLIC;

CREATE FUNCTION flake_gt(flake, flake) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_gt(flake, flake) IS 'internal: implementation of the > operator';

CREATE OPERATOR > (
	LEFTARG = flake, RIGHTARG = flake, FUNCTION = flake_gt,
	COMMUTATOR = <, NEGATOR = <=,
	RESTRICT = ksid_range_selectivity, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (flake, flake) IS 'Greater than, bytewise: newer.';
GRANT EXECUTE ON FUNCTION flake_gt(flake, flake) TO PUBLIC;

--
-- Times and bounds of flake
--

CREATE FUNCTION flake_timestamp(id flake) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_flake_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION flake_timestamp(flake) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION flake_min(created_at timestamptz) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION flake_max(created_at timestamptz) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION flake_lower_bound(created_at timestamptz, inclusive boolean) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION flake_upper_bound(created_at timestamptz, inclusive boolean) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	flake_lower_bound(timestamptz, boolean),
	flake_upper_bound(timestamptz, boolean)
TO PUBLIC;

CREATE FUNCTION flake_from_bytea(bytea) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_from_bytea(bytea) IS 'internal: cast from bytea';

CREATE CAST (bytea AS flake) WITH FUNCTION flake_from_bytea(bytea);
COMMENT ON CAST (bytea AS flake) IS 'From exactly 16 bytes.';

CREATE CAST (flake AS bytea) WITH FUNCTION flake_send(flake);
COMMENT ON CAST (flake AS bytea) IS 'The 16 bytes, big-endian.';

CREATE CAST (flake AS timestamptz) WITH FUNCTION flake_timestamp(flake);
COMMENT ON CAST (flake AS timestamptz) IS 'The same as flake_timestamp().';

CREATE FUNCTION flake_smaller(flake, flake) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_smaller16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_smaller(flake, flake) IS 'internal: smaller of two';

CREATE FUNCTION flake_larger(flake, flake) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_larger16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_larger(flake, flake) IS 'internal: larger of two';

CREATE AGGREGATE min(flake) (
	SFUNC = flake_smaller, COMBINEFUNC = flake_smaller, STYPE = flake, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(flake) IS 'The smallest flake of the input.';

CREATE AGGREGATE max(flake) (
	SFUNC = flake_larger, COMBINEFUNC = flake_larger, STYPE = flake, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(flake) IS 'The largest flake of the input.';

CREATE FUNCTION flake_cmp(flake, flake) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_cmp16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION flake_cmp(flake, flake) IS 'internal: btree comparison';

CREATE FUNCTION flake_sortsupport(internal) RETURNS void
	AS 'MODULE_PATHNAME', 'ksid_flake_sortsupport' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_sortsupport(internal) IS 'internal: sort support';

CREATE FUNCTION flake_hash(flake) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_hash16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_hash(flake) IS 'internal: hash';

CREATE FUNCTION flake_hash_extended(flake, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_hash_extended16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_hash_extended(flake, bigint) IS 'internal: seeded hash';

CREATE FUNCTION flake_brin_distance(internal, internal) RETURNS float8
	AS 'MODULE_PATHNAME', 'ksid_distance16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_brin_distance(internal, internal) IS 'internal: distance for BRIN minmax-multi';

CREATE OPERATOR CLASS flake_ops DEFAULT FOR TYPE flake USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 flake_cmp(flake, flake),
	FUNCTION 2 flake_sortsupport(internal),
	FUNCTION 4 pg_catalog.btequalimage(oid);
COMMENT ON OPERATOR CLASS flake_ops USING btree IS 'Bytewise order, with deduplication.';
COMMENT ON OPERATOR FAMILY flake_ops USING btree IS 'internal: btree family of flake';

CREATE OPERATOR CLASS flake_ops DEFAULT FOR TYPE flake USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 flake_hash(flake),
	FUNCTION 2 flake_hash_extended(flake, bigint);
COMMENT ON OPERATOR CLASS flake_ops USING hash IS 'For hash indexes, joins and partitioning.';
COMMENT ON OPERATOR FAMILY flake_ops USING hash IS 'internal: hash family of flake';

CREATE OPERATOR CLASS flake_minmax_ops DEFAULT FOR TYPE flake USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_consistent(internal, internal, internal),
	FUNCTION 4 pg_catalog.brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS flake_minmax_ops USING brin IS 'One range of IDs for each block range.';
COMMENT ON OPERATOR FAMILY flake_minmax_ops USING brin IS 'internal: BRIN minmax family of flake';

CREATE OPERATOR CLASS flake_minmax_multi_ops FOR TYPE flake USING brin AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_minmax_multi_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_minmax_multi_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_minmax_multi_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_minmax_multi_options(internal),
	FUNCTION 11 flake_brin_distance(internal, internal);
COMMENT ON OPERATOR CLASS flake_minmax_multi_ops USING brin IS 'Several ranges of IDs for each block range, for tables with updates or backfills.';
COMMENT ON OPERATOR FAMILY flake_minmax_multi_ops USING brin IS 'internal: BRIN minmax-multi family of flake';

CREATE OPERATOR CLASS flake_bloom_ops FOR TYPE flake USING brin AS
	OPERATOR 1 =,
	FUNCTION 1 pg_catalog.brin_bloom_opcinfo(internal),
	FUNCTION 2 pg_catalog.brin_bloom_add_value(internal, internal, internal, internal),
	FUNCTION 3 pg_catalog.brin_bloom_consistent(internal, internal, internal, integer),
	FUNCTION 4 pg_catalog.brin_bloom_union(internal, internal, internal),
	FUNCTION 5 pg_catalog.brin_bloom_options(internal),
	FUNCTION 11 flake_hash(flake);
COMMENT ON OPERATOR CLASS flake_bloom_ops USING brin IS 'A Bloom filter for each block range, for equality on unordered columns.';
COMMENT ON OPERATOR FAMILY flake_bloom_ops USING brin IS 'internal: BRIN bloom family of flake';

--
-- Flake
--

CREATE FUNCTION flake_generate() RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_generate() IS 'A new Flake that does not repeat, even after a crash. The worker is ksid.flake_worker_id, or a MAC address of the host.';

CREATE FUNCTION flake_parts(
	id flake,
	OUT created_at timestamptz,
	OUT worker macaddr,
	OUT sequence integer
)
	AS 'MODULE_PATHNAME', 'ksid_flake_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_parts(flake) IS 'The fields of the ID.';

CREATE FUNCTION flake_from_parts(
	created_at timestamptz,
	worker macaddr,
	sequence integer
) RETURNS flake
	AS 'MODULE_PATHNAME', 'ksid_flake_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION flake_from_parts(timestamptz, macaddr, integer) IS 'The ID with these fields: the inverse of flake_parts().';

CREATE CAST (flake AS uuid) WITHOUT FUNCTION;
COMMENT ON CAST (flake AS uuid) IS 'The same 16 bytes.';

CREATE CAST (uuid AS flake) WITHOUT FUNCTION;
COMMENT ON CAST (uuid AS flake) IS 'The same 16 bytes.';

CREATE FUNCTION ulid_eq_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_eq16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT ksid_mixed_eq_support;
COMMENT ON FUNCTION ulid_eq_uuid(ulid, uuid) IS 'internal: implementation of the ~=~ operator';

CREATE OPERATOR ~=~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_eq_uuid,
	COMMUTATOR = ~=~, NEGATOR = ~<>~,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR ~=~ (ulid, uuid) IS 'internal: = across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_eq_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION ulid_ne_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ne16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_ne_uuid(ulid, uuid) IS 'internal: implementation of the ~<>~ operator';

CREATE OPERATOR ~<>~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_ne_uuid,
	COMMUTATOR = ~<>~, NEGATOR = ~=~,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR ~<>~ (ulid, uuid) IS 'internal: <> across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_ne_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION ulid_lt_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_lt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_lt_uuid(ulid, uuid) IS 'internal: implementation of the ~<~ operator';

CREATE OPERATOR ~<~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_lt_uuid,
	COMMUTATOR = ~>~, NEGATOR = ~>=~,
	RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR ~<~ (ulid, uuid) IS 'internal: < across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_lt_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION ulid_le_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_le16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_le_uuid(ulid, uuid) IS 'internal: implementation of the ~<=~ operator';

CREATE OPERATOR ~<=~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_le_uuid,
	COMMUTATOR = ~>=~, NEGATOR = ~>~,
	RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR ~<=~ (ulid, uuid) IS 'internal: <= across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_le_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION ulid_ge_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ge16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_ge_uuid(ulid, uuid) IS 'internal: implementation of the ~>=~ operator';

CREATE OPERATOR ~>=~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_ge_uuid,
	COMMUTATOR = ~<=~, NEGATOR = ~<~,
	RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR ~>=~ (ulid, uuid) IS 'internal: >= across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_ge_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION ulid_gt_uuid(ulid, uuid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_gt_uuid(ulid, uuid) IS 'internal: implementation of the ~>~ operator';

CREATE OPERATOR ~>~ (
	LEFTARG = ulid, RIGHTARG = uuid, FUNCTION = ulid_gt_uuid,
	COMMUTATOR = ~<~, NEGATOR = ~<=~,
	RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR ~>~ (ulid, uuid) IS 'internal: > across ulid and uuid';
GRANT EXECUTE ON FUNCTION ulid_gt_uuid(ulid, uuid) TO PUBLIC;

CREATE FUNCTION uuid_eq_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_eq16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT ksid_mixed_eq_support;
COMMENT ON FUNCTION uuid_eq_ulid(uuid, ulid) IS 'internal: implementation of the ~=~ operator';

CREATE OPERATOR ~=~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_eq_ulid,
	COMMUTATOR = ~=~, NEGATOR = ~<>~,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR ~=~ (uuid, ulid) IS 'internal: = across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_eq_ulid(uuid, ulid) TO PUBLIC;

CREATE FUNCTION uuid_ne_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ne16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_ne_ulid(uuid, ulid) IS 'internal: implementation of the ~<>~ operator';

CREATE OPERATOR ~<>~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_ne_ulid,
	COMMUTATOR = ~<>~, NEGATOR = ~=~,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR ~<>~ (uuid, ulid) IS 'internal: <> across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_ne_ulid(uuid, ulid) TO PUBLIC;

CREATE FUNCTION uuid_lt_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_lt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_lt_ulid(uuid, ulid) IS 'internal: implementation of the ~<~ operator';

CREATE OPERATOR ~<~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_lt_ulid,
	COMMUTATOR = ~>~, NEGATOR = ~>=~,
	RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR ~<~ (uuid, ulid) IS 'internal: < across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_lt_ulid(uuid, ulid) TO PUBLIC;

CREATE FUNCTION uuid_le_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_le16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_le_ulid(uuid, ulid) IS 'internal: implementation of the ~<=~ operator';

CREATE OPERATOR ~<=~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_le_ulid,
	COMMUTATOR = ~>=~, NEGATOR = ~>~,
	RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR ~<=~ (uuid, ulid) IS 'internal: <= across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_le_ulid(uuid, ulid) TO PUBLIC;

CREATE FUNCTION uuid_ge_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_ge16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_ge_ulid(uuid, ulid) IS 'internal: implementation of the ~>=~ operator';

CREATE OPERATOR ~>=~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_ge_ulid,
	COMMUTATOR = ~<=~, NEGATOR = ~<~,
	RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR ~>=~ (uuid, ulid) IS 'internal: >= across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_ge_ulid(uuid, ulid) TO PUBLIC;

CREATE FUNCTION uuid_gt_ulid(uuid, ulid) RETURNS boolean
	AS 'MODULE_PATHNAME', 'ksid_gt16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_gt_ulid(uuid, ulid) IS 'internal: implementation of the ~>~ operator';

CREATE OPERATOR ~>~ (
	LEFTARG = uuid, RIGHTARG = ulid, FUNCTION = uuid_gt_ulid,
	COMMUTATOR = ~<~, NEGATOR = ~<=~,
	RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR ~>~ (uuid, ulid) IS 'internal: > across ulid and uuid';
GRANT EXECUTE ON FUNCTION uuid_gt_ulid(uuid, ulid) TO PUBLIC;

--
-- ulid with uuid
--
-- If both casts were implicit, "ulid = uuid" would be ambiguous.  As it is, mixed
-- comparisons resolve to uuid's operators, so those join ulid's families, and
-- the private cross-type operators make the families complete.  A cross-type "="
-- would cost "uuid_column = ANY (ulid[])" its index.
--

CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (ulid AS uuid) IS 'The same 16 bytes. Changing a column''s type does not rewrite the table.';

CREATE CAST (uuid AS ulid) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (uuid AS ulid) IS 'The same 16 bytes. Changing a column''s type does not rewrite the table.';

CREATE FUNCTION ulid_cmp_uuid(ulid, uuid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_cmp16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ulid_cmp_uuid(ulid, uuid) IS 'internal: btree comparison';

CREATE FUNCTION uuid_cmp_ulid(uuid, ulid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_cmp16' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuid_cmp_ulid(uuid, ulid) IS 'internal: btree comparison';

ALTER OPERATOR FAMILY ulid_ops USING btree ADD
	FUNCTION 1 ulid_cmp_uuid(ulid, uuid),
	FUNCTION 1 uuid_cmp_ulid(uuid, ulid),
	FUNCTION 1 pg_catalog.uuid_cmp(uuid, uuid),
	FUNCTION 2 (uuid, uuid) pg_catalog.uuid_sortsupport(internal),
	FUNCTION 4 (uuid, uuid) pg_catalog.btequalimage(oid);

ALTER OPERATOR FAMILY ulid_ops USING hash ADD
	OPERATOR 1 pg_catalog.= (uuid, uuid), OPERATOR 1 ~=~ (ulid, uuid), OPERATOR 1 ~=~ (uuid, ulid),
	FUNCTION 1 pg_catalog.uuid_hash(uuid),
	FUNCTION 2 pg_catalog.uuid_hash_extended(uuid, bigint);

ALTER OPERATOR FAMILY ulid_minmax_ops USING brin ADD
	FUNCTION 1 (uuid, uuid) pg_catalog.brin_minmax_opcinfo(internal),
	FUNCTION 2 (uuid, uuid) pg_catalog.brin_minmax_add_value(internal, internal, internal, internal),
	FUNCTION 3 (uuid, uuid) pg_catalog.brin_minmax_consistent(internal, internal, internal),
	FUNCTION 4 (uuid, uuid) pg_catalog.brin_minmax_union(internal, internal, internal);

ALTER OPERATOR FAMILY ulid_minmax_multi_ops USING brin ADD
	FUNCTION 1 (uuid, uuid) pg_catalog.brin_minmax_multi_opcinfo(internal),
	FUNCTION 2 (uuid, uuid) pg_catalog.brin_minmax_multi_add_value(internal, internal, internal, internal),
	FUNCTION 3 (uuid, uuid) pg_catalog.brin_minmax_multi_consistent(internal, internal, internal, integer),
	FUNCTION 4 (uuid, uuid) pg_catalog.brin_minmax_multi_union(internal, internal, internal),
	FUNCTION 5 (uuid, uuid) pg_catalog.brin_minmax_multi_options(internal),
	FUNCTION 11 (uuid, uuid) ulid_brin_distance(internal, internal);

ALTER OPERATOR FAMILY ulid_bloom_ops USING brin ADD
	OPERATOR 1 pg_catalog.= (uuid, uuid), OPERATOR 1 ~=~ (ulid, uuid), OPERATOR 1 ~=~ (uuid, ulid),
	FUNCTION 1 (uuid, uuid) pg_catalog.brin_bloom_opcinfo(internal),
	FUNCTION 2 (uuid, uuid) pg_catalog.brin_bloom_add_value(internal, internal, internal, internal),
	FUNCTION 3 (uuid, uuid) pg_catalog.brin_bloom_consistent(internal, internal, internal, integer),
	FUNCTION 4 (uuid, uuid) pg_catalog.brin_bloom_union(internal, internal, internal),
	FUNCTION 5 (uuid, uuid) pg_catalog.brin_bloom_options(internal),
	FUNCTION 11 (uuid, uuid) pg_catalog.uuid_hash(uuid);

ALTER OPERATOR FAMILY ulid_ops USING btree ADD
	OPERATOR 1 pg_catalog.< (uuid, uuid), OPERATOR 1 ~<~ (ulid, uuid), OPERATOR 1 ~<~ (uuid, ulid),
	OPERATOR 2 pg_catalog.<= (uuid, uuid), OPERATOR 2 ~<=~ (ulid, uuid), OPERATOR 2 ~<=~ (uuid, ulid),
	OPERATOR 3 pg_catalog.= (uuid, uuid), OPERATOR 3 ~=~ (ulid, uuid), OPERATOR 3 ~=~ (uuid, ulid),
	OPERATOR 4 pg_catalog.>= (uuid, uuid), OPERATOR 4 ~>=~ (ulid, uuid), OPERATOR 4 ~>=~ (uuid, ulid),
	OPERATOR 5 pg_catalog.> (uuid, uuid), OPERATOR 5 ~>~ (ulid, uuid), OPERATOR 5 ~>~ (uuid, ulid);

ALTER OPERATOR FAMILY ulid_minmax_ops USING brin ADD
	OPERATOR 1 pg_catalog.< (uuid, uuid), OPERATOR 1 ~<~ (ulid, uuid), OPERATOR 1 ~<~ (uuid, ulid),
	OPERATOR 2 pg_catalog.<= (uuid, uuid), OPERATOR 2 ~<=~ (ulid, uuid), OPERATOR 2 ~<=~ (uuid, ulid),
	OPERATOR 3 pg_catalog.= (uuid, uuid), OPERATOR 3 ~=~ (ulid, uuid), OPERATOR 3 ~=~ (uuid, ulid),
	OPERATOR 4 pg_catalog.>= (uuid, uuid), OPERATOR 4 ~>=~ (ulid, uuid), OPERATOR 4 ~>=~ (uuid, ulid),
	OPERATOR 5 pg_catalog.> (uuid, uuid), OPERATOR 5 ~>~ (ulid, uuid), OPERATOR 5 ~>~ (uuid, ulid);

ALTER OPERATOR FAMILY ulid_minmax_multi_ops USING brin ADD
	OPERATOR 1 pg_catalog.< (uuid, uuid), OPERATOR 1 ~<~ (ulid, uuid), OPERATOR 1 ~<~ (uuid, ulid),
	OPERATOR 2 pg_catalog.<= (uuid, uuid), OPERATOR 2 ~<=~ (ulid, uuid), OPERATOR 2 ~<=~ (uuid, ulid),
	OPERATOR 3 pg_catalog.= (uuid, uuid), OPERATOR 3 ~=~ (ulid, uuid), OPERATOR 3 ~=~ (uuid, ulid),
	OPERATOR 4 pg_catalog.>= (uuid, uuid), OPERATOR 4 ~>=~ (ulid, uuid), OPERATOR 4 ~>=~ (uuid, ulid),
	OPERATOR 5 pg_catalog.> (uuid, uuid), OPERATOR 5 ~>~ (ulid, uuid), OPERATOR 5 ~>~ (uuid, ulid);

--
-- Times and bounds of uuidv6
--

CREATE FUNCTION uuidv6_timestamp(id uuid) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION uuidv6_timestamp(uuid) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION uuidv6_min(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv6_max(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv6_lower_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv6_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION uuidv6_upper_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv6_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	uuidv6_lower_bound(timestamptz, boolean),
	uuidv6_upper_bound(timestamptz, boolean)
TO PUBLIC;

--
-- Times and bounds of uuidv7
--

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION uuidv7_min(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv7_max(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv7_lower_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv7_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION uuidv7_upper_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv7_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	uuidv7_lower_bound(timestamptz, boolean),
	uuidv7_upper_bound(timestamptz, boolean)
TO PUBLIC;

--
-- Times and bounds of uuidv8
--

CREATE FUNCTION uuidv8_timestamp(id uuid) RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION uuidv8_timestamp(uuid) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION uuidv8_min(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_min(timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv8_max(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_max(timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION uuidv8_lower_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv8_lower_bound(timestamptz, boolean) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION uuidv8_upper_bound(created_at timestamptz, inclusive boolean) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION uuidv8_upper_bound(timestamptz, boolean) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	uuidv8_lower_bound(timestamptz, boolean),
	uuidv8_upper_bound(timestamptz, boolean)
TO PUBLIC;

--
-- UUID versions 6, 7 and 8
--

CREATE FUNCTION uuidv6_generate() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_generate() IS 'A new UUIDv6, greater than every earlier one on this server, with a fresh random clock sequence and node.';

CREATE FUNCTION uuidv6_generate_at(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_generate_at(timestamptz) IS 'A random ID in the tick of that time, for backfills. Leaves the live counter alone.';

CREATE FUNCTION uuidv6_parts(
	id uuid,
	OUT created_at timestamptz,
	OUT clock_seq integer,
	OUT node macaddr
)
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_parts(uuid) IS 'The fields of the ID, or NULL for another version. The time is floored to the microsecond, so its 100 ns digit is lost.';

CREATE FUNCTION uuidv6_from_parts(
	created_at timestamptz,
	clock_seq integer,
	node macaddr
) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_from_parts(timestamptz, integer, macaddr) IS 'The ID with these fields: the inverse of uuidv6_parts(), with a 100 ns digit of 0.';

CREATE FUNCTION uuidv6_from_v1(id uuid) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_from_v1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_from_v1(uuid) IS 'The version 6 form of a version 1 UUID. Lossless; another version is an error.';

CREATE FUNCTION uuidv6_to_v1(id uuid) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv6_to_v1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv6_to_v1(uuid) IS 'The version 1 form of a version 6 UUID. Lossless; another version is an error.';

CREATE FUNCTION uuidv7_generate() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_generate() IS 'A new UUIDv7, greater than every earlier one on this server: milliseconds, a 16-bit counter and 58 random bits.';

CREATE FUNCTION uuidv7_generate_random() RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_generate_random' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_generate_random() IS 'A new ID whose every bit but the time is random; no order within a tick.';

CREATE FUNCTION uuidv7_generate_at(created_at timestamptz) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_generate_at(timestamptz) IS 'A random ID in the tick of that time, for backfills. Leaves the live counter alone.';

CREATE FUNCTION uuidv7_parts(
	id uuid,
	OUT created_at timestamptz,
	OUT rand_a integer,
	OUT rand_b bigint
)
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_parts(uuid) IS 'The fields of the ID, or NULL for another version.';

CREATE FUNCTION uuidv7_from_parts(created_at timestamptz, rand_a integer, rand_b bigint) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv7_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv7_from_parts(timestamptz, integer, bigint) IS 'The ID with these fields: the inverse of uuidv7_parts().';

CREATE FUNCTION uuidv8_generate(tag integer DEFAULT 0) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_generate(integer) IS 'A new UUIDv8, greater than every earlier one on this server: milliseconds, a 16-bit counter, the tag (0 to 65535) and 42 random bits.';

CREATE FUNCTION uuidv8_generate_at(created_at timestamptz, tag integer DEFAULT 0) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_generate_at(timestamptz, integer) IS 'A random ID in the tick of that time, for backfills. Leaves the live counter alone.';

CREATE FUNCTION uuidv8_tag(id uuid) RETURNS integer
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_tag' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_tag(uuid) IS 'The tag given to uuidv8_generate(), or NULL for another version.';

CREATE FUNCTION uuidv8_parts(
	id uuid,
	OUT custom_a bigint,
	OUT custom_b integer,
	OUT custom_c bigint
)
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_parts(uuid) IS 'The fields of the ID as RFC 9562 names them, for any vendor''s layout, or NULL for another version.';

CREATE FUNCTION uuidv8_from_parts(custom_a bigint, custom_b integer, custom_c bigint) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_uuidv8_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuidv8_from_parts(bigint, integer, bigint) IS 'The ID with these fields: the inverse of uuidv8_parts().';

--
-- The type snowflake_layout
--

CREATE TYPE snowflake_layout;

CREATE FUNCTION snowflake_layout_in(cstring) RETURNS snowflake_layout
	AS 'MODULE_PATHNAME', 'ksid_layout_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_layout_in(cstring) IS 'internal: text input';

CREATE FUNCTION snowflake_layout_out(snowflake_layout) RETURNS cstring
	AS 'MODULE_PATHNAME', 'ksid_layout_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_layout_out(snowflake_layout) IS 'internal: text output';

CREATE FUNCTION snowflake_layout_recv(internal) RETURNS snowflake_layout
	AS 'MODULE_PATHNAME', 'ksid_layout_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_layout_recv(internal) IS 'internal: binary input';

CREATE FUNCTION snowflake_layout_send(snowflake_layout) RETURNS bytea
	AS 'MODULE_PATHNAME', 'ksid_layout_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_layout_send(snowflake_layout) IS 'internal: binary output';

CREATE TYPE snowflake_layout (
	INPUT = snowflake_layout_in, OUTPUT = snowflake_layout_out, RECEIVE = snowflake_layout_recv, SEND = snowflake_layout_send,
	INTERNALLENGTH = 14, ALIGNMENT = char, STORAGE = plain
);
COMMENT ON TYPE snowflake_layout IS 'The epoch, tick and fields of a Snowflake: a preset, a preset with an epoch, or a list of fields.';
COMMENT ON TYPE snowflake_layout[] IS 'internal: array of snowflake_layout';

CREATE FUNCTION snowflake_layout_from_text(text) RETURNS snowflake_layout
	AS 'MODULE_PATHNAME', 'ksid_layout_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_layout_from_text(text) IS 'internal: cast from text and varchar';

CREATE CAST (text AS snowflake_layout) WITH FUNCTION snowflake_layout_from_text(text) AS IMPLICIT;
COMMENT ON CAST (text AS snowflake_layout) IS 'Parses the text, so drivers can bind strings.';

CREATE CAST (varchar AS snowflake_layout) WITH FUNCTION snowflake_layout_from_text(text) AS IMPLICIT;
COMMENT ON CAST (varchar AS snowflake_layout) IS 'Parses the text, so drivers can bind strings.';

--
-- Times and bounds of snowflake
--

CREATE FUNCTION snowflake_timestamp(id bigint, layout snowflake_layout DEFAULT 'twitter') RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_snowflake_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION snowflake_timestamp(bigint, snowflake_layout) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION snowflake_min(created_at timestamptz, layout snowflake_layout DEFAULT 'twitter') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_min(timestamptz, snowflake_layout) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION snowflake_max(created_at timestamptz, layout snowflake_layout DEFAULT 'twitter') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_max(timestamptz, snowflake_layout) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION snowflake_lower_bound(created_at timestamptz, inclusive boolean, layout snowflake_layout DEFAULT 'twitter') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION snowflake_lower_bound(timestamptz, boolean, snowflake_layout) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION snowflake_upper_bound(created_at timestamptz, inclusive boolean, layout snowflake_layout DEFAULT 'twitter') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION snowflake_upper_bound(timestamptz, boolean, snowflake_layout) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	snowflake_lower_bound(timestamptz, boolean, snowflake_layout),
	snowflake_upper_bound(timestamptz, boolean, snowflake_layout)
TO PUBLIC;

--
-- Snowflake
--

CREATE FUNCTION snowflake_generate(layout snowflake_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_generate' LANGUAGE C VOLATILE PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_generate(snowflake_layout, integer) IS 'A new Snowflake that does not repeat, even after a crash. A NULL node means ksid.node_id.';

CREATE FUNCTION snowflake_parts(
	id bigint,
	layout snowflake_layout DEFAULT 'twitter',
	OUT created_at timestamptz,
	OUT node integer,
	OUT sequence integer,
	OUT datacenter integer,
	OUT worker integer
)
	AS 'MODULE_PATHNAME', 'ksid_snowflake_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_parts(bigint, snowflake_layout) IS 'The fields of the ID, or NULL if it does not fit the layout. A 10-bit node is also given as datacenter and worker.';

CREATE FUNCTION snowflake_from_parts(
	created_at timestamptz,
	node integer,
	sequence integer,
	layout snowflake_layout DEFAULT 'twitter'
) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_snowflake_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_from_parts(timestamptz, integer, integer, snowflake_layout) IS 'The ID with these fields: the inverse of snowflake_parts().';

--
-- Times and bounds of simpleflake
--

CREATE FUNCTION simpleflake_timestamp(id bigint, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS timestamptz
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_timestamp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION simpleflake_timestamp(bigint, timestamptz) IS 'The time in the ID, floored, or NULL if it holds none. Conditions on it use an index on the ID.';

CREATE FUNCTION simpleflake_min(created_at timestamptz, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_min(timestamptz, timestamptz) IS 'The smallest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION simpleflake_max(created_at timestamptz, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_max(timestamptz, timestamptz) IS 'The largest ID of the tick that holds the time; out of range, the nearer end of the format.';

CREATE FUNCTION simpleflake_lower_bound(created_at timestamptz, inclusive boolean, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_lower_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION simpleflake_lower_bound(timestamptz, boolean, timestamptz) IS 'The smallest ID whose time is after (if inclusive, or at) the given one, or NULL. Seen in plans.';

CREATE FUNCTION simpleflake_upper_bound(created_at timestamptz, inclusive boolean, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_upper_bound' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION simpleflake_upper_bound(timestamptz, boolean, timestamptz) IS 'The largest ID whose time is before (if inclusive, or at) the given one, or NULL. Seen in plans.';

GRANT EXECUTE ON FUNCTION
	simpleflake_lower_bound(timestamptz, boolean, timestamptz),
	simpleflake_upper_bound(timestamptz, boolean, timestamptz)
TO PUBLIC;

--
-- Simpleflake
--

CREATE FUNCTION simpleflake_generate(epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_generate(timestamptz) IS 'A new Simpleflake, greater than every earlier one on this server: milliseconds and 23 bits that rise by random steps.';

CREATE FUNCTION simpleflake_generate_at(created_at timestamptz, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_generate_at' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_generate_at(timestamptz, timestamptz) IS 'A random ID in the tick of that time. It has only 23 random bits, so IDs of one millisecond can collide.';

CREATE FUNCTION simpleflake_parts(
	id bigint,
	epoch timestamptz DEFAULT '2000-01-01 05:00+00',
	OUT created_at timestamptz,
	OUT random integer
)
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_parts(bigint, timestamptz) IS 'The fields of the ID, or NULL if it is negative.';

CREATE FUNCTION simpleflake_from_parts(created_at timestamptz, random integer, epoch timestamptz DEFAULT '2000-01-01 05:00+00') RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_simpleflake_from_parts' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION simpleflake_from_parts(timestamptz, integer, timestamptz) IS 'The ID with these fields: the inverse of simpleflake_parts().';

--
-- The durable mark of Snowflake and Flake
--

CREATE SEQUENCE ksid_mark AS bigint MINVALUE 0 START 0;
COMMENT ON SEQUENCE ksid_mark IS 'A Unix time in milliseconds that no Snowflake or Flake of this database has reached. Do not change it.';
SELECT pg_catalog.pg_extension_config_dump('ksid_mark'::pg_catalog.regclass, ''::pg_catalog.text);

-- A database's owner must be able to dump and restore it, but no ordinary role to move it.
GRANT SELECT ON SEQUENCE ksid_mark TO PUBLIC;
GRANT UPDATE ON SEQUENCE ksid_mark TO pg_database_owner;

CREATE FUNCTION ksid_status(
	OUT node_id integer,
	OUT flake_worker_id macaddr,
	OUT clock_lead interval,
	OUT reserved_until timestamptz
)
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_status() IS 'For monitoring: the node and worker, how far Snowflakes and Flakes are ahead of the clock, and the mark.';

CREATE FUNCTION ksid_reset_clock() RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION ksid_reset_clock() IS 'Restores Snowflake and Flake after a clock jumped far ahead and was corrected. Not granted to PUBLIC.';
REVOKE EXECUTE ON FUNCTION ksid_reset_clock() FROM PUBLIC;

--
-- Tools
--

CREATE FUNCTION ksid_create_partitions(
	parent regclass,
	start timestamptz,
	stop timestamptz,
	step interval,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT 'twitter'
) RETURNS SETOF regclass
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;
COMMENT ON FUNCTION ksid_create_partitions(regclass, timestamptz, timestamptz, interval, text, snowflake_layout) IS 'Creates the missing time partitions of a table that is range-partitioned by an ID, and returns them.';

CREATE FUNCTION ksid_partitions(
	parent regclass,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT 'twitter',
	OUT partition regclass,
	OUT starts_at timestamptz,
	OUT ends_at timestamptz
) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION ksid_partitions(regclass, text, snowflake_layout) IS 'The partitions of a table that is range-partitioned by an ID, with their times; NULL for a default partition.';

CREATE FUNCTION ksid_inspect(
	id text,
	OUT format text,
	OUT created_at timestamptz,
	OUT details jsonb
) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE ROWS 2;
COMMENT ON FUNCTION ksid_inspect(text) IS 'Every way to read the text as an ID, the likeliest first. Never raises an error.';

CREATE FUNCTION typeid_generate(prefix text) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_typeid_generate' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_generate(text) IS 'A new TypeID with that prefix, from uuidv7_generate().';

CREATE FUNCTION typeid_from_uuid(prefix text, id uuid) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_typeid_from_uuid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_from_uuid(text, uuid) IS 'The TypeID with that prefix and UUID.';

CREATE FUNCTION typeid_to_uuid(typeid text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_typeid_to_uuid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_to_uuid(text) IS 'The UUID in a TypeID.';

CREATE FUNCTION typeid_prefix(typeid text) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_typeid_prefix' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_prefix(text) IS 'The prefix of a TypeID; empty if it has none.';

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
