-- The portable edition of ksid: UUIDv7, ULID spelling and TypeID in plain SQL, for
-- PostgreSQL 14 or later where C extensions cannot be loaded.  See docs/portable.md.
-- It is under the PostgreSQL License, as the rest of ksid is.
--
-- The functions go into the first schema of the search path.  Running the script again
-- updates them in place.
--
-- The script is one statement, so that it is all or nothing in any client.  No function
-- depends on its caller's search path: a RETURN body is bound when it is created, and a
-- PL/pgSQL body sets a path of its own and uses only built-ins.

DO $install$
DECLARE
	taken text;
BEGIN

-- Another function of the same name may give other results, on which an index may rest.  So
-- replace only our own, and those of the C edition that have been taken out of the extension.
SELECT string_agg(p.oid::regprocedure::text, ', ' ORDER BY p.proname) INTO taken
FROM pg_catalog.pg_proc p
JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = current_schema()
  AND (p.proname::text, oidvectortypes(p.proargtypes)) IN (
	VALUES ('uuidv7_generate', ''), ('uuidv7_generate_at', 'timestamp with time zone'),
		('uuidv7_min', 'timestamp with time zone'), ('uuidv7_max', 'timestamp with time zone'),
		('uuidv7_timestamp', 'uuid'), ('ulid_encode', 'uuid'), ('ulid_decode', 'text'),
		('typeid_generate', 'text'), ('typeid_from_uuid', 'text, uuid'),
		('typeid_to_uuid', 'text'), ('typeid_prefix', 'text'))
  AND (starts_with(obj_description(p.oid, 'pg_proc'), 'Portable ksid: ')
	   OR p.prosrc = 'ksid_' || p.proname::text AND NOT EXISTS (
			SELECT FROM pg_catalog.pg_depend
			WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')) IS NOT TRUE;

IF taken IS NOT NULL THEN
	RAISE duplicate_function USING
		MESSAGE = format('schema "%s" has functions that are not the portable edition''s', current_schema()),
		DETAIL = format('They are %s.', taken),
		HINT = 'Rename them, or put another schema first in search_path. If they belong to the extension ksid, you do not need this script.';
END IF;

--
-- UUID version 7
--

-- The time is counted in 4096ths of a millisecond (512/125 of a microsecond), so that its last
-- 12 bits are rand_a: RFC 9562, method 3.  The version goes before those, and a version 4 UUID
-- supplies the rest.  This is one expression that reads the clock once, so the planner inlines it.
CREATE OR REPLACE FUNCTION uuidv7_generate() RETURNS uuid
LANGUAGE sql VOLATILE STRICT PARALLEL SAFE
RETURN encode(
	int8send(overlay(
		((date_part('epoch', clock_timestamp()) * 1e6::float8)::bigint * 512 / 125)::bit(60)
		PLACING B'0111' FROM 49 FOR 0)::bigint)
	|| substr(uuid_send(gen_random_uuid()), 9),
	'hex')::uuid;
COMMENT ON FUNCTION uuidv7_generate() IS 'Portable ksid: a new UUIDv7, in the order of the clock to the microsecond, with 62 random bits.';

CREATE OR REPLACE FUNCTION uuidv7_generate_at(created_at timestamptz) RETURNS uuid
LANGUAGE plpgsql VOLATILE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	unix_ms numeric := floor(extract(epoch FROM created_at) * 1000);
BEGIN
	IF unix_ms NOT BETWEEN 0 AND x'ffffffffffff'::bigint THEN
		RAISE datetime_field_overflow USING
			MESSAGE = format('timestamp out of range for uuidv7: "%s"', created_at),
			DETAIL = 'A uuidv7 holds a time from 1970 to August 10889.';
	END IF;
	RETURN lpad(to_hex(unix_ms::bigint), 12, '0') || '7' || substr(gen_random_uuid()::text, 16);
END
$$;
COMMENT ON FUNCTION uuidv7_generate_at(timestamptz) IS 'Portable ksid: a random UUIDv7 in the millisecond of that time, for backfills.';

CREATE OR REPLACE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	bytes bytea := uuid_send(id);
	unix_ms bigint := ('x' || encode(bytes, 'hex'))::bit(48)::bigint;
BEGIN
	IF get_byte(bytes, 6) >> 4 <> 7 OR get_byte(bytes, 8) >> 6 <> 2 THEN
		RETURN NULL;
	END IF;

	-- Both steps go through a float, which would round the whole time but holds each part exactly.
	RETURN to_timestamp(unix_ms / 1000) + unix_ms % 1000 * interval '1 millisecond';
END
$$;
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'Portable ksid: the time in a UUIDv7, or NULL for another version. To use an index, compare the ID with uuidv7_min() and uuidv7_max() instead.';

CREATE OR REPLACE FUNCTION uuidv7_min(created_at timestamptz) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	unix_ms numeric := floor(extract(epoch FROM created_at) * 1000);
BEGIN
	RETURN CASE
		WHEN unix_ms < 0 THEN '00000000-0000-7000-8000-000000000000'
		WHEN unix_ms > x'ffffffffffff'::bigint THEN 'ffffffff-ffff-7fff-bfff-ffffffffffff'
		ELSE lpad(to_hex(unix_ms::bigint), 12, '0') || '-7000-8000-000000000000'
	END::uuid;
END
$$;
COMMENT ON FUNCTION uuidv7_min(timestamptz) IS 'Portable ksid: the smallest UUIDv7 of the millisecond that holds the time; out of range, the nearer end of the format.';

CREATE OR REPLACE FUNCTION uuidv7_max(created_at timestamptz) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	unix_ms numeric := floor(extract(epoch FROM created_at) * 1000);
BEGIN
	RETURN CASE
		WHEN unix_ms < 0 THEN '00000000-0000-7000-8000-000000000000'
		WHEN unix_ms > x'ffffffffffff'::bigint THEN 'ffffffff-ffff-7fff-bfff-ffffffffffff'
		ELSE lpad(to_hex(unix_ms::bigint), 12, '0') || '-7fff-bfff-ffffffffffff'
	END::uuid;
END
$$;
COMMENT ON FUNCTION uuidv7_max(timestamptz) IS 'Portable ksid: the largest UUIDv7 of the millisecond that holds the time; out of range, the nearer end of the format.';

--
-- ULID spelling
--
-- Text is handled in the "C" collation.  Under another, upper() could turn a letter that is not
-- ASCII into a digit, and a nondeterministic one allows no regular expressions.
--

CREATE OR REPLACE FUNCTION ulid_encode(uuid) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	bits varbit := b'00' || ('x' || encode(uuid_send($1), 'hex'))::bit(128);
	digits bytea := '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
	spelled bytea := repeat('0', 26);
BEGIN
	FOR n IN 0..25 LOOP
		spelled := set_byte(spelled, n, get_byte(digits, substring(bits, 5 * n + 1, 5)::integer));
	END LOOP;
	RETURN encode(spelled, 'escape');
END
$$;
COMMENT ON FUNCTION ulid_encode(uuid) IS 'Portable ksid: the same 16 bytes, spelled as a ULID.';

CREATE OR REPLACE FUNCTION ulid_decode(text) RETURNS uuid
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	spelled text COLLATE "C" := upper(btrim($1, E' \t\n\013\f\r') COLLATE "C");
	digits text COLLATE "C" := '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
	bits varbit := b'';
BEGIN
	IF length(spelled) BETWEEN 32 AND 41 THEN
		RETURN spelled::uuid;
	END IF;
	IF length(spelled) <> 26 OR ltrim(spelled, digits) <> '' OR spelled >= '8' THEN
		RAISE invalid_text_representation USING
			MESSAGE = format('invalid input syntax for type ulid: "%s"', left($1, 100)),
			DETAIL = 'A ulid is 26 digits of Crockford base 32, the first of them 0 to 7, or a UUID.';
	END IF;

	FOR n IN 1..26 LOOP
		bits := bits || (strpos(digits, substr(spelled, n, 1)) - 1)::bit(5);
	END LOOP;
	RETURN (lpad(to_hex(substring(bits, 3, 64)::bigint), 16, '0') ||
			lpad(to_hex(substring(bits, 67, 64)::bigint), 16, '0'))::uuid;
END
$$;
COMMENT ON FUNCTION ulid_decode(text) IS 'Portable ksid: the inverse of ulid_encode(). It reads either case, and a UUID too.';

--
-- TypeID
--

-- The other three check their arguments by passing them through this one.
CREATE OR REPLACE FUNCTION typeid_prefix(typeid text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	head text COLLATE "C" := left(typeid, -26);
	suffix text COLLATE "C" := right(typeid, 26);
	prefix text COLLATE "C" := left(head, -1);
BEGIN
	IF length(suffix) <> 26 OR suffix !~ '^[0-7][0-9a-hjkmnp-tv-z]*$' OR head <> '' AND head !~ '._$' THEN
		RAISE invalid_text_representation USING
			MESSAGE = format('invalid input syntax for TypeID: "%s"', left(typeid, 100)),
			DETAIL = 'A TypeID is an optional prefix and underscore, then 26 digits of lower-case base 32, the first of them 0 to 7.';
	END IF;
	IF length(prefix) > 63 OR prefix !~ '^([a-z]([a-z_]*[a-z])?)?$' THEN
		RAISE invalid_text_representation USING
			MESSAGE = format('invalid input syntax for TypeID prefix: "%s"', left(prefix, 100)),
			DETAIL = 'A TypeID prefix is up to 63 lower-case letters and underscores, with a letter at each end.';
	END IF;
	RETURN prefix;
END
$$;
COMMENT ON FUNCTION typeid_prefix(text) IS 'Portable ksid: the prefix of a TypeID; empty if it has none.';

CREATE OR REPLACE FUNCTION typeid_to_uuid(typeid text) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ulid_decode(ltrim(substr(typeid, length(typeid_prefix(typeid)) + 1), '_'));
COMMENT ON FUNCTION typeid_to_uuid(text) IS 'Portable ksid: the UUID in a TypeID.';

CREATE OR REPLACE FUNCTION typeid_from_uuid(prefix text, id uuid) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE length(prefix)
		WHEN 0 THEN ''
		ELSE typeid_prefix(prefix || '_00000000000000000000000000') || '_'
	END || lower(ulid_encode(id) COLLATE "C");
COMMENT ON FUNCTION typeid_from_uuid(text, uuid) IS 'Portable ksid: the TypeID with that prefix and UUID.';

CREATE OR REPLACE FUNCTION typeid_generate(prefix text) RETURNS text
LANGUAGE sql VOLATILE STRICT PARALLEL SAFE
RETURN typeid_from_uuid(prefix, uuidv7_generate());
COMMENT ON FUNCTION typeid_generate(text) IS 'Portable ksid: a new TypeID with that prefix, from uuidv7_generate().';

END
$install$;
