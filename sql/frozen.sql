-- What version 1.0.0 fixed for good: text, bytes, order and hash values.
-- If this output changes, existing tables, indexes or dumps are misread.
SET bytea_output = hex;
CREATE EXTENSION pageinspect;

-- The leading byte would show any padding
CREATE TABLE frozen (n "char", ulid ulid, ksuid ksuid, flake flake, layout snowflake_layout);
INSERT INTO frozen VALUES
	('1', '00000000000000000000000000', '000000000000000000000000000', '0', 'twitter'),
	('2', '00000000000000000000000001', '000000000000000000000000001', '00000000000000000z',
		'discord'),
	('3', '000000000000007ZZZZZZZZZZZ', '0000000000000000000000zzzzz', '000000000000000010',
		'instagram'),
	('4', '01ARZ3NDEKTSV4RRFFQ69G5FAV', '0ujtsYcgvSTl8PAuAdqWYSMnLOv', '8HFaR8qWtRlGDHnO57',
		'sonyflake'),
	('5', '3ZZZZZZZZZZZZZZZZZZZZZZZZZ', 'Z00000000000000000000000000', 'zzzzzzzzzzzzzzzzzzzzz',
		'mastodon'),
	('6', '40000000000000000000000000', 'a00000000000000000000000000', '4000000000000000000000',
		'twitter epoch=2020-01-01'),
	('7', '7ZZZZZZZZZZZZZZZZZZZZZZZZZ', 'aWgEPTl1tmebfsQzFP4bxwgy80V', '7n42DGM5Tflk9n8mt7Fhc7',
		'epoch=-1000 tick=1s time=33 sequence=11 node=20');

-- Text and binary output, in sort order
SELECT n, ulid, ulid_send(ulid) FROM frozen ORDER BY ulid;
SELECT n, ksuid, ksuid_send(ksuid) FROM frozen ORDER BY ksuid;
SELECT n, flake, flake_send(flake) FROM frozen ORDER BY flake;
SELECT n, layout, snowflake_layout_send(layout) FROM frozen ORDER BY n;

-- On disk are the same bytes, with nothing between them
SELECT n, length(t_data), t_data = charsend(n) || ulid_send(ulid) || ksuid_send(ksuid)
	|| flake_send(flake) || snowflake_layout_send(layout) AS same
FROM frozen JOIN heap_page_items(get_raw_page('frozen', 0)) ON t_ctid = frozen.ctid ORDER BY n;

-- Binary input takes them back, and checks them
CREATE TEMP TABLE received (LIKE frozen);
\copy frozen TO 'results/frozen.bin' (FORMAT binary)
\copy received FROM 'results/frozen.bin' (FORMAT binary)
SELECT count(*) FROM frozen JOIN received ON frozen::text = received::text;

\copy (SELECT ulid FROM frozen) TO 'results/frozen.bin' (FORMAT binary)
\copy received (ksuid) FROM 'results/frozen.bin' (FORMAT binary)
\copy received (layout) FROM 'results/frozen.bin' (FORMAT binary)
\copy (SELECT bytea '\x00000000000000000000290a0c00') TO 'results/frozen.bin' (FORMAT binary)
\copy received (layout) FROM 'results/frozen.bin' (FORMAT binary)
\copy (SELECT bytea '\x00000000000000000001290a0c02') TO 'results/frozen.bin' (FORMAT binary)
\copy received (layout) FROM 'results/frozen.bin' (FORMAT binary)
\set VERBOSITY sqlstate
\copy received (layout) FROM 'results/frozen.bin' (FORMAT binary)
\copy received (flake) FROM 'results/frozen.bin' (FORMAT binary)
\set VERBOSITY default

-- Every hash is the server's own hash of the bytes
SELECT bool_and(ulid_hash(ulid) = uuid_hash(ulid)) AS ulid,
	bool_and(ulid_hash_extended(ulid, seed) = uuid_hash_extended(ulid, seed)) AS ulid_extended,
	bool_and(flake_hash(flake) = uuid_hash(flake::uuid)) AS flake,
	bool_and(flake_hash_extended(flake, seed) = uuid_hash_extended(flake::uuid, seed))
		AS flake_extended
FROM frozen, unnest('{0, 1, -1, 8816678312871386365}'::bigint[]) seed;
SELECT ksuid_hash(ksuid) = hashtext(text) AS ksuid,
	ksuid_hash_extended(ksuid, -1) = hashtextextended(text, -1) AS ksuid_extended
FROM (SELECT text, text::bytea::ksuid AS ksuid FROM (VALUES ('exactly twenty bytes')) v(text)) same;

-- That hash depends on byte order, so the values themselves hold on little-endian machines
SELECT uuid_hash('01563e3a-b5d3-d676-4c61-efb99302bd5b') <> -1069863419 AS big_endian \gset
SELECT format, hashes = pinned OR :'big_endian' AS same
FROM frozen, LATERAL (VALUES
	('ulid', ARRAY[ulid_hash(ulid), ulid_hash_extended(ulid, 0), ulid_hash_extended(ulid, 1)],
		'{-1069863419, -3839841441052676603, -6354456681552388519}'::bigint[]),
	('ksuid', ARRAY[ksuid_hash(ksuid), ksuid_hash_extended(ksuid, 0), ksuid_hash_extended(ksuid, 1)],
		'{-311079082, -670857145868791978, 3821039153421868150}'),
	('flake', ARRAY[flake_hash(flake), flake_hash_extended(flake, 0), flake_hash_extended(flake, 1)],
		'{-1483039651, -5743554294911951779, -2272018058949095914}')) v(format, hashes, pinned)
WHERE n = '4';

DROP TABLE frozen;
DROP EXTENSION pageinspect;
