-- F_or_null(), the casts from character, and ULIDs in uuid columns.
\pset null NULL

-- F_or_null() reads what the cast reads, and gives NULL for the rest
SELECT label, ulid_or_null(text), ksuid_or_null(text), flake_or_null(text)
FROM (VALUES
	('ulid', '01ARZ3NDEKTSV4RRFFQ69G5FAV'),
	('lower case, spaces', E' 01arz3ndektsv4rrffq69g5fav\n'),
	('uuid', '01563e3a-b5d3-d676-4c61-efb99302bd5b'),
	('ksuid', '0ujtsYcgvSTl8PAuAdqWYSMnLOv'),
	('flake', '8HFaR8qWtRlGDHnO57'),
	('too short', '01ARZ3NDEKTSV4RRFFQ69G5FA'),
	('bad digit', '01ARZ3NDEKTSV4RRFFQ69G5FAU'),
	('ulid overflow', '80000000000000000000000000'),
	('ksuid overflow', 'aWgEPTl1tmebfsQzFP4bxwgy80W'),
	('flake overflow', '7n42DGM5Tflk9n8mt7Fhc8'),
	('not ASCII', 'é'),
	('empty', ''),
	('huge', repeat('0', 100000)),
	('null', NULL)
) cases(label, text);

-- A polymorphic join skips what is no ID, and the function can be indexed
CREATE TEMP TABLE things (id ulid PRIMARY KEY);
INSERT INTO things VALUES ('01ARZ3NDEKTSV4RRFFQ69G5FAV');
CREATE TEMP TABLE audit (ref text);
CREATE INDEX ON audit (ulid_or_null(ref));
INSERT INTO audit VALUES ('01ARZ3NDEKTSV4RRFFQ69G5FAV'), ('42'), (NULL);
SELECT * FROM things JOIN audit ON id = ulid_or_null(ref);

-- character is assigned, with or without padding
CREATE TEMP TABLE fixed (ulid char(26), ksuid char(27), flake char(22));
INSERT INTO fixed VALUES
	('01ARZ3NDEKTSV4RRFFQ69G5FAV', '0ujtsYcgvSTl8PAuAdqWYSMnLOv', '8HFaR8qWtRlGDHnO57');
CREATE TEMP TABLE typed (ulid ulid, ksuid ksuid, flake flake);
INSERT INTO typed TABLE fixed RETURNING *;
ALTER TABLE fixed ALTER ulid TYPE ulid, ALTER ksuid TYPE ksuid, ALTER flake TYPE flake;
TABLE fixed;
CALL fails($$ '01ARZ3NDEK'::char(26)::ulid $$);

-- The ULID spelling of a uuid
SELECT id, ulid_encode(id), ulid_decode(ulid_encode(id)) = id AS back
FROM unnest('{00000000-0000-0000-0000-000000000000, 01563e3a-b5d3-d676-4c61-efb99302bd5b,
	ffffffff-ffff-ffff-ffff-ffffffffffff}'::uuid[]) id;
SELECT ulid_decode(' 01arz3ndektsv4rrffq69g5fav ') AS lenient,
	ulid_decode('01563e3a-b5d3-d676-4c61-efb99302bd5b') AS uuid;
CALL fails($$ ulid_decode('01ARZ3NDEKTSV4RRFFQ69G5FAU') $$);
CALL fails($$ ulid_decode('80000000000000000000000000') $$);

-- uuidv7_from_ulid() changes the version and variant, and nothing else
SELECT id::uuid, uuidv7_from_ulid(id),
	uuidv7_timestamp(uuidv7_from_ulid(id)) = ulid_timestamp(id) AS same_time
FROM unnest('{00000000000000000000000000, 01ARZ3NDEKTSV4RRFFQ69G5FAV,
	7ZZZZZZZZZZZZZZZZZZZZZZZZZ}'::ulid[]) id;
SELECT uuidv7_from_ulid(id::ulid) = id AS keeps_a_uuidv7 FROM uuidv7_generate() id;
