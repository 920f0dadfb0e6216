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

-- Readings without a time, and numbers that are no bigint
EXECUTE readings('user_00000000000000000000000000');
EXECUTE readings('7n42DGM5Tflk9n8mt7Fhc7');
SELECT text, array_agg(DISTINCT format) AS formats
FROM unnest('{9223372036854775807, 9223372036854775808, 18446744073709551617}'::text[]) text,
	ksid_inspect(text)
GROUP BY text ORDER BY text;

-- No reading, and no error
SELECT * FROM unnest(ARRAY[NULL, '', ' ', '-1', '1.59357E+18', '{', '_', 'not an ID',
	E'\uFEFF01ARZ3NDEKTSV4RRFFQ69G5FAV', '80000000000000000000000000', repeat('0', 1000000)]) text,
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
SELECT format FROM ksid_inspect('1ec9414c-232a-6b00-b3c8-9f6bdeced846') LIMIT 1;

-- No setting affects the details
SET bytea_output = escape;
SELECT details FROM ksid_inspect('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
