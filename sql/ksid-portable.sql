-- The portable edition of ksid: UUIDv7, ULID spelling, TypeID and public IDs in plain SQL,
-- for PostgreSQL 14 or later where C extensions cannot be loaded.  See docs/installing.md.
-- It is under the PostgreSQL License, as the rest of ksid is.
--
-- The functions go into the first schema of the search path.  Running the script again
-- updates them in place.
--
-- The script is one statement, so that it is all or nothing in any client.  No function
-- depends on its caller's search path: a RETURN body is bound when it is created, and a
-- PL/pgSQL body sets a path of its own and uses only built-ins.  There is no question mark,
-- which some clients would take for a parameter.

DO $install$
DECLARE
	taken text;
	had_decoders boolean := to_regprocedure(quote_ident(current_schema()) || '.ksid_public_id_to_uuid(text, text)') IS NOT NULL;
	command text;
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
		('typeid_to_uuid', 'text'), ('typeid_prefix', 'text'),
		('ulid_or_null', 'text'), ('typeid_or_null', 'text, text'),
		('ksid_create_public_id_key', 'bytea'), ('ksid_public_id_cipher', 'text, uuid, boolean'),
		('ksid_public_id', 'text, uuid'), ('ksid_public_id', 'text, bigint'),
		('ksid_public_id_to_uuid', 'text, text'), ('ksid_public_id_to_bigint', 'text, text'))
  AND (starts_with(obj_description(p.oid, 'pg_proc'), 'Portable ksid: ')
	   OR p.probin ~ '(^|/)ksid$' AND NOT EXISTS (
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

-- Catching ulid_decode()'s error would take a subtransaction, which a parallel query may not have.
CREATE OR REPLACE FUNCTION ulid_or_null(text) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN upper(btrim($1, E' \t\n\013\f\r') COLLATE "C")
		~ '^([0-7][0-9A-HJKMNP-TV-Z]{25}|([0-9A-F]{4}-{0,1}){7}[0-9A-F]{4}|[{]([0-9A-F]{4}-{0,1}){7}[0-9A-F]{4}[}])$'
	THEN ulid_decode($1) END;
COMMENT ON FUNCTION ulid_or_null(text) IS 'Portable ksid: like ulid_decode(), but NULL where that would raise an error.';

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
	IF length(prefix) > 63 OR prefix !~ '^(|[a-z]|[a-z][a-z_]*[a-z])$' THEN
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

CREATE OR REPLACE FUNCTION typeid_or_null(prefix text, typeid text) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
	WHEN octet_length(typeid) > 90 THEN NULL
	WHEN typeid COLLATE "C" ~ '^(|[a-z]_|[a-z][a-z_]*[a-z]_)[0-7][0-9a-hjkmnp-tv-z]{25}$'
		AND left(typeid, -27) COLLATE "C" = prefix
	THEN ulid_decode(right(typeid, 26)) END;
COMMENT ON FUNCTION typeid_or_null(text, text) IS 'Portable ksid: the UUID in a TypeID with that prefix, or NULL for any other text.';

--
-- Public IDs
--
-- The key's table is the extension's: see src/spelling/key.c.  pgcrypto may be in any schema, and
-- may be installed later, so it is looked up at each call.  The secret is never a parameter of a
-- query, since a logged plan would show it.
--

CREATE OR REPLACE FUNCTION ksid_create_public_id_key(secret bytea DEFAULT NULL) RETURNS void
LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp SET client_min_messages = warning
AS $$
DECLARE
	crypto text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pgcrypto');
	role_name text;
	unused text;
BEGIN
	IF NOT pg_has_role('pg_database_owner', 'USAGE') THEN
		RAISE insufficient_privilege USING MESSAGE = 'must be owner of the database to create its key for public IDs';
	ELSIF length(secret) <> 32 THEN
		RAISE invalid_parameter_value USING MESSAGE = format('the secret must be 32 bytes long, not %s', length(secret));
	ELSIF crypto IS NULL THEN
		RAISE feature_not_supported USING MESSAGE = 'public IDs need pgcrypto', HINT = 'Run CREATE EXTENSION pgcrypto.';
	END IF;

	SELECT owner::regrole INTO role_name
	FROM pg_namespace n LEFT JOIN pg_class ON relnamespace = n.oid AND relname = 'public_id_key',
		unnest(ARRAY[nspowner, relowner]) owner
	WHERE nspname = 'ksid_secrets' AND NOT pg_has_role(owner, 'pg_database_owner', 'USAGE');
	IF FOUND THEN
		RAISE object_not_in_prerequisite_state USING MESSAGE =
			format('schema "ksid_secrets" or its table belongs to role %s, which does not own the database', role_name);
	END IF;

	CREATE SCHEMA IF NOT EXISTS ksid_secrets AUTHORIZATION pg_database_owner;
	CREATE TABLE IF NOT EXISTS ksid_secrets.public_id_key (secret bytea) USING heap;
	ALTER TABLE ksid_secrets.public_id_key OWNER TO pg_database_owner, ALTER secret SET STATISTICS 0;
	IF EXISTS (SELECT FROM ksid_secrets.public_id_key) THEN
		RAISE duplicate_object USING MESSAGE = 'this database already has a key for public IDs';
	END IF;

	-- Take back what default privileges have granted.
	FOR role_name IN SELECT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') FROM pg_class, aclexplode(relacl)
		WHERE oid = 'ksid_secrets.public_id_key'::regclass AND grantee <> relowner
	LOOP
		EXECUTE 'REVOKE ALL ON ksid_secrets.public_id_key FROM ' || role_name || ' CASCADE';
	END LOOP;

	-- An assignment makes no plan, as PERFORM would.
	unused := set_config('ksid_portable.secret', coalesce(encode(secret, 'hex'), ''), true);
	EXECUTE format($insert$
		INSERT INTO ksid_secrets.public_id_key
		SELECT coalesce(decode(nullif(current_setting('ksid_portable.secret'), ''), 'hex'), %s.gen_random_bytes(32))
		$insert$, crypto);
	unused := set_config('ksid_portable.secret', '', true);
END
$$;
COMMENT ON FUNCTION ksid_create_public_id_key(bytea) IS 'Portable ksid: stores this database''s key for public IDs: 32 bytes, random unless given. For the database''s owner.';

-- The construction of src/spelling/cipher.c, forwards or back.  It runs with its caller's rights,
-- so it serves only those who can read the key, and the SECURITY DEFINER functions after it.
CREATE OR REPLACE FUNCTION ksid_public_id_cipher(prefix text, block uuid, forwards boolean, OUT result uuid, OUT tag text)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	crypto text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pgcrypto');
	is_trusted boolean := (
		SELECT relkind = 'r' AND pg_has_role(relowner, 'pg_database_owner', 'USAGE')
		FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname = 'ksid_secrets' AND relname = 'public_id_key');
	keys bigint := 0;
	is_whole boolean;
	bits bit(30);
BEGIN
	IF crypto IS NULL THEN
		RAISE feature_not_supported USING MESSAGE = 'public IDs need pgcrypto', HINT = 'Run CREATE EXTENSION pgcrypto.';
	END IF;
	IF is_trusted THEN
		SELECT count(DISTINCT secret), every(length(secret) IS NOT DISTINCT FROM 32) INTO keys, is_whole
		FROM ONLY ksid_secrets.public_id_key;
	END IF;
	IF NOT is_trusted OR NOT is_whole OR keys > 1 THEN
		RAISE object_not_in_prerequisite_state USING MESSAGE = 'the key for public IDs is not trusted',
			DETAIL = 'Table ksid_secrets.public_id_key must belong to the database''s owner, and hold one secret of 32 bytes.';
	ELSIF keys = 0 THEN
		RAISE object_not_in_prerequisite_state USING MESSAGE = 'this database has no key for public IDs',
			HINT = 'If it had public IDs before, restore table ksid_secrets.public_id_key. Otherwise, call ksid_create_public_id_key().';
	END IF;

	-- A restore without privileges gives every function to PUBLIC.
	IF NOT forwards THEN
		PERFORM FROM pg_proc WHERE proname IN ('ksid_public_id_to_uuid', 'ksid_public_id_to_bigint')
			AND pg_get_userbyid(proowner) = current_user AND has_function_privilege('public', oid, 'EXECUTE');
		IF FOUND THEN
			RAISE object_not_in_prerequisite_state USING MESSAGE = 'every role may decode public IDs',
				HINT = 'Run REVOKE ALL ON FUNCTION ksid_public_id_to_uuid, ksid_public_id_to_bigint FROM PUBLIC.';
		END IF;
	END IF;

	EXECUTE format($query$
		SELECT encode(other, 'hex')::uuid,
			('x' || encode(%1$s.encrypt(%3$s, substr(k, 17), 'aes-ecb/pad:none'::text), 'hex'))::bit(30)
		FROM ONLY ksid_secrets.public_id_key, %1$s.hmac($1, secret, 'sha256'::text) k,
			%1$s.%2$s($2, substr(k, 1, 16), 'aes-ecb/pad:none'::text) other
		$query$, crypto, CASE WHEN forwards THEN 'encrypt' ELSE 'decrypt' END, CASE WHEN forwards THEN 'other' ELSE '$2' END)
	INTO result, bits USING convert_to(prefix, 'UTF8'), uuid_send(block);

	tag := '';
	FOR n IN 0..5 LOOP
		tag := tag || substr('0123456789abcdefghjkmnpqrstvwxyz', substring(bits, 5 * n + 1, 5)::integer + 1, 1);
	END LOOP;
END
$$;
COMMENT ON FUNCTION ksid_public_id_cipher(text, uuid, boolean) IS 'Portable ksid: internal: enciphers or deciphers an ID, and gives its tag.';

CREATE OR REPLACE FUNCTION ksid_public_id(prefix text, id uuid) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE SECURITY DEFINER
RETURN (SELECT typeid_from_uuid(prefix, result) || tag FROM ksid_public_id_cipher(prefix, id, true));
COMMENT ON FUNCTION ksid_public_id(text, uuid) IS 'Portable ksid: a spelling of a uuid that hides its time and order. To use an index, compare the ID with ksid_public_id_to_uuid() instead.';

CREATE OR REPLACE FUNCTION ksid_public_id(prefix text, id bigint) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN ksid_public_id(prefix, lpad(to_hex(id), 32, '0')::uuid);
COMMENT ON FUNCTION ksid_public_id(text, bigint) IS 'Portable ksid: the same for an integer.';

-- Spelling a TypeID checks the prefix, and gives the length that a public ID must have.
CREATE OR REPLACE FUNCTION ksid_public_id_to_uuid(prefix text, public_id text) RETURNS uuid
LANGUAGE sql STABLE STRICT PARALLEL SAFE SECURITY DEFINER
RETURN (
	SELECT CASE WHEN tag COLLATE "C" = right(fitting, 6) THEN result END
	FROM (SELECT CASE octet_length(public_id)
			WHEN length(typeid_from_uuid(prefix, '00000000-0000-0000-0000-000000000000')) + 6 THEN public_id END) s (fitting),
		ksid_public_id_cipher(prefix, typeid_or_null(prefix, left(fitting, -6)), false));
COMMENT ON FUNCTION ksid_public_id_to_uuid(text, text) IS 'Portable ksid: the ID in a public ID, or NULL for junk, another prefix or another key. For the database''s owner, who may grant it.';

CREATE OR REPLACE FUNCTION ksid_public_id_to_bigint(prefix text, public_id text) RETURNS bigint
LANGUAGE sql STABLE STRICT PARALLEL SAFE SECURITY DEFINER
RETURN ('x' || substring(encode(uuid_send(ksid_public_id_to_uuid(prefix, public_id)), 'hex') COLLATE "C", '^0{16}(.*)'))::bit(64)::bigint;
COMMENT ON FUNCTION ksid_public_id_to_bigint(text, text) IS 'Portable ksid: the same for an integer.';

-- These two reveal the time.  When they are new, take back what default privileges have granted.
REVOKE ALL ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text) FROM PUBLIC;
FOR command IN
	SELECT format('REVOKE ALL ON FUNCTION %s FROM %s', p.oid::regprocedure, grantee::regrole)
	FROM pg_catalog.pg_proc p, aclexplode(proacl)
	WHERE p.oid IN ('ksid_public_id_to_uuid(text, text)'::regprocedure, 'ksid_public_id_to_bigint(text, text)'::regprocedure)
	  AND grantee <> proowner AND NOT had_decoders
LOOP
	EXECUTE command;
END LOOP;
GRANT EXECUTE ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text)
	TO pg_database_owner WITH GRANT OPTION;

END
$install$;
