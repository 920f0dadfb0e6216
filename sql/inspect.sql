-- ksid_inspect().
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

\pset format unaligned

-- The order of readings depends on today's date, so these are sorted
PREPARE readings(text) AS SELECT * FROM ksid_inspect($1) ORDER BY format, details->>'layout';

EXECUTE readings(E' 01ARZ3NDEKTSV4RRFFQ69G5FAV\r\n');
EXECUTE readings('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
EXECUTE readings('8HFaR8qWtRlGDHnO57');
EXECUTE readings('1ec9414c-232a-6b00-b3c8-9f6bdeced846');
EXECUTE readings('017f22e2-79b0-7cc3-98c4-dc0c0c07398f');
EXECUTE readings('017f22e2-79b0-8cc3-8048-d00000000000');
EXECUTE readings('1050118621198921728');
EXECUTE readings('user_01h455vb4pex5vsknk084sn02q');
EXECUTE readings('01h455vb4pex5vsknk084sn02q');

-- Other systems' IDs
EXECUTE readings('C232AB00-9414-11EC-B3C8-9F6BDECED846');
EXECUTE readings('507f1f77bcf86cd799439011');
EXECUTE readings('9m4e2mr0ui3e8a215n4g');
EXECUTE readings('0AWE5HZP3SKTK');
EXECUTE readings('3jzfcijpj2z2a');

-- Guesses, which are left out unless their date could be true
EXECUTE readings('06774858-0000-7000-8000-0123456789ab');
EXECUTE readings('9c6b089d-e800-4000-8000-0123456789ab');
EXECUTE readings('8006b089-e800-4000-8000-0123456789ab');
SELECT created_at, details, snowflake_timestamp(id, details->>'layout') = created_at AS layout_works
FROM CAST((1682899200::bigint << 32) + 305419896 AS bigint) id, ksid_inspect(id::text)
WHERE details ? 'guess';

-- Behind a prefix
EXECUTE readings('user_01GV5PA9EQG7D82Q3Y4PKBZSYV');
EXECUTE readings('user_01arz3ndektsv4rrffq69g5fav');
EXECUTE readings(' urn:uuid:017f22e2-79b0-7cc3-98c4-dc0c0c07398f ');
SELECT id, (SELECT array_agg(format ORDER BY format) FROM ksid_inspect(id)) =
	array_agg(format ORDER BY format) AS same_formats, array_agg(DISTINCT details->>'prefix') AS prefix
FROM unnest('{0ujtsYcgvSTl8PAuAdqWYSMnLOv, 8HFaR8qWtRlGDHnO57, 175928847299117063,
	c232ab00-9414-11ec-b3c8-9f6bdeced846, 507f1f77bcf86cd799439011}'::text[]) id,
	ksid_inspect('Line_item2-' || id)
GROUP BY id ORDER BY id COLLATE "C";

-- Readings without a time, and numbers that are no bigint
EXECUTE readings('user_00000000000000000000000000');
EXECUTE readings('7n42DGM5Tflk9n8mt7Fhc7');
SELECT text, array_agg(DISTINCT format) AS formats
FROM unnest('{9223372036854775807, 9223372036854775808, 18446744073709551617}'::text[]) text,
	ksid_inspect(text)
GROUP BY text ORDER BY text;

-- No reading, and no error
SELECT * FROM unnest(ARRAY[NULL, '', ' ', '-1', '1.59357E+18', '{', '_', 'not an ID',
	E'\uFEFF01ARZ3NDEKTSV4RRFFQ69G5FAV', '80000000000000000000000000', repeat('0', 1000000),
	'yesterday', 'created_at', 'user_42', 'user_', '_01ARZ3NDEKTSV4RRFFQ69G5FAV', repeat('a_', 500000)]) text,
	ksid_inspect(text);

-- A new ID's first reading is the right one
SET ksid.node_id = 1;
SET ksid.flake_worker_id = '02:00:00:00:00:01';
WITH made(by, id) AS MATERIALIZED (VALUES
	('ulid', ulid_generate()::text),
	('ksuid', ksuid_generate()::text),
	('flake', flake_generate()::text),
	('uuidv6', uuidv6_generate()::text),
	('uuidv7', uuidv7_generate()::text),
	('uuidv8', uuidv8_generate()::text),
	('typeid', typeid_generate('user')),
	('simpleflake', simpleflake_generate()::text),
	('twitter', snowflake_generate('twitter')::text),
	('discord', snowflake_generate('discord')::text),
	('instagram', snowflake_generate('instagram')::text),
	('sonyflake', snowflake_generate('sonyflake')::text),
	('mastodon', snowflake_generate('mastodon')::text))
SELECT by, format, details->>'layout' AS layout
FROM made, ksid_inspect(id) WITH ORDINALITY WHERE ordinality = 1;

-- An older one's too, when the others lie in the far future or before 2000
SELECT id, format FROM unnest('{1ec9414c-232a-6b00-b3c8-9f6bdeced846,
	c232ab00-9414-11ec-b3c8-9f6bdeced846, 9m4e2mr0ui3e8a215n4g, 0AWE5HZP3SKTK, 3jzfcijpj2z2a,
	06774858-0000-7000-8000-0123456789ab, 9c6b089d-e800-4000-8000-0123456789ab,
	user_01arz3ndektsv4rrffq69g5fav}'::text[]) id, LATERAL (SELECT * FROM ksid_inspect(id) LIMIT 1) first;

-- RFC 9562's namespace for DNS names dates from 1998, and as a ULID from 5720
SELECT format, created_at FROM ksid_inspect('6ba7b810-9dad-11d1-80b4-00c04fd430c8');

-- Whatever the text, no absurd date comes before a plausible one
WITH texts(id) AS (
	SELECT prefix || left(digits, len)
	FROM generate_series(1, 500) n, md5(n::text) hex, unnest('{"", user_}'::text[]) prefix,
		unnest(ARRAY[hex, '0' || hex, '3' || hex, translate(hex, 'abcdef', '012345')]) digits,
		unnest('{13, 18, 19, 20, 24, 26, 27, 32}'::int[]) len
), judged AS (
	SELECT (created_at BETWEEN '2000-01-01' AND now() + '1 day') IS TRUE AS plausible, id, ordinality
	FROM (SELECT DISTINCT id FROM texts) t, ksid_inspect(id) WITH ORDINALITY
)
SELECT count(*) > 1000 AS many_have_both, count(*) FILTER (WHERE absurd < plausible) AS out_of_order
FROM (
	SELECT min(ordinality) FILTER (WHERE NOT plausible) AS absurd,
		max(ordinality) FILTER (WHERE plausible) AS plausible
	FROM judged GROUP BY id) places
WHERE absurd IS NOT NULL AND plausible IS NOT NULL;

-- No setting affects the details
SET bytea_output = escape;
SELECT details FROM ksid_inspect('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
