-- Text input and output of ulid, ksuid and flake.

-- ulid: either case, surrounding white space, and whatever uuid reads
SELECT text::ulid FROM (VALUES
	('01ARZ3NDEKTSV4RRFFQ69G5FAV'),
	('01arz3ndektsv4rrffq69g5fav'),
	(E' \t01ARZ3NDEKTSV4RRFFQ69G5FAV\r\n'),
	('01563e3a-b5d3-d676-4c61-efb99302bd5b'),
	('01563E3AB5D3D6764C61EFB99302BD5B'),
	('{0156-3e3a-b5d3-d676-4c61-efb9-9302-bd5b}')) v(text);
SELECT ulid '00000000000000000000000000' AS least, ulid '7zzzzzzzzzzzzzzzzzzzzzzzzz' AS greatest;
SELECT '{01arz3ndektsv4rrffq69g5fav, NULL}'::ulid[] AS array,
	to_json(ulid '01arz3ndektsv4rrffq69g5fav');

CALL fails($$ ulid '' $$);
CALL fails($$ ulid '01ARZ3NDEKTSV4RRFFQ69G5FA' $$);
CALL fails($$ ulid '01ARZ3NDEKTSV4RRFFQ69G5FAVZZ' $$);
CALL fails($$ ulid '80000000000000000000000000' $$);
CALL fails($$ ulid '  01ARZ3NDEK-SV4RRFFQ69G5FAV' $$);
CALL fails($$ ulid '01563e3a-b5d3-d676-4c61-efb99302bd5' $$);
CALL fails($$ ulid '01563e3a-b5d3-d676-4c61-efb99302bd5g' $$);

-- Crockford's aliases are refused
CALL fails($$ ulid '0IARZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ ulid '0lARZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ ulid 'O1ARZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ ulid '01ARZ3NDEKTSV4RRFFQ69G5FAU' $$);

-- ksuid: case matters
SELECT text::ksuid FROM (VALUES
	('0ujtsYcgvSTl8PAuAdqWYSMnLOv'),
	(E' 0ujtsycgvstl8pauadqwysmnlov\r\n'),
	('000000000000000000000000000'),
	('aWgEPTl1tmebfsQzFP4bxwgy80V')) v(text);

CALL fails($$ ksuid '0ujtsYcgvSTl8PAuAdqWYSMnLO' $$);
CALL fails($$ ksuid '0ujtsYcgvSTl8PAuAdqWYSMnLOv0' $$);
CALL fails($$ ksuid '0ujtsYcgvSTl8_AuAdqWYSMnLOv' $$);
CALL fails($$ ksuid 'aWgEPTl1tmebfsQzFP4bxwgy80W' $$);

-- flake: written in at least 18 digits, unless it is zero
SELECT text::flake FROM (VALUES
	('8HFaR8qWtRlGDHnO57'),
	(E' 00008HFaR8qWtRlGDHnO57\r\n'),
	('0'),
	('000000000000000000'),
	('000000000000000000000z'),
	('7n42DGM5Tflk9n8mt7Fhc7')) v(text);

CALL fails($$ flake '' $$);
CALL fails($$ flake 'undefined' $$);
CALL fails($$ flake 'yesterday' $$);
CALL fails($$ flake '000008HFaR8qWtRlGDHnO57' $$);
CALL fails($$ flake '1.59357E+18' $$);
CALL fails($$ flake '7n42DGM5Tflk9n8mt7Fhc8' $$);

-- A character that may be invisible is named
CALL fails($$ ulid E'\uFEFF01ARZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ ksuid E'0ujtsYcgvSTl8PAuAdqWYSMnLOv\u00A0' $$);
CALL fails($$ flake E'8HFaR8\u200BqWtRlGDHnO57' $$);
CALL fails($$ ulid E'01\u0410RZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ flake E'8HFaR8\tqWtRlGDHnO57' $$);

-- Text that is something else gets a hint
CALL fails($$ ulid '0ujtsYcgvSTl8PAuAdqWYSMnLOv' $$);
CALL fails($$ ulid '8HFaR8qWtRlGDHnO57' $$);
CALL fails($$ ulid '1050118621198921728' $$);
CALL fails($$ ulid 'user_01h455vb4pex5vsknk084sn02q' $$);
CALL fails($$ ksuid '01ARZ3NDEKTSV4RRFFQ69G5FAV' $$);
CALL fails($$ flake '01563e3a-b5d3-d676-4c61-efb99302bd5b' $$);
CALL fails($$ ulid 'user_01GV5PA9EQG7D82Q3Y4PKBZSYV' $$);
CALL fails($$ ulid '507f1f77bcf86cd799439011' $$);
CALL fails($$ ulid '\x01563e3ab5d3d6764c61efb99302bd5b' $$);
CALL fails($$ ksuid ' \x0669f7efb5a1cd34b5f99d1154fb6853345c9735' $$);
CALL fails($$ flake '\x' $$);
CALL fails($$ ulid_generate() > '2024-01-01' $$);
CALL fails($$ ksuid_generate() > 'yesterday' $$);

-- A ULID that was cut short is a valid TSID, but a hint would mislead
CALL fails($$ ulid '01ARZ3NDEKTSV' $$);

-- At most 100 characters are quoted, and none is cut in two
CALL fails($$ repeat('Z', 100)::ulid $$);
CALL fails($$ repeat('Z', 5000000)::ksuid $$);
CALL fails($$ repeat(E'\u00E9', 101)::flake $$);

-- From version 16 these errors are soft
DO $$
DECLARE
	type text;
BEGIN
	IF current_setting('server_version_num')::int < 160000 THEN
		RETURN;
	END IF;
	FOREACH type IN ARRAY '{ulid, ksuid, flake, snowflake_layout}'::text[] LOOP
		ASSERT NOT pg_input_is_valid('?', type), type;
		ASSERT (SELECT sql_error_code = '22P02' AND detail LIKE '% position 1%'
			FROM pg_input_error_info('?', type)), type;
	END LOOP;
	ASSERT pg_input_is_valid('01ARZ3NDEKTSV4RRFFQ69G5FAV', 'ulid');
END $$;
