-- The functions of ULID.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- The example of the specification
SELECT * FROM ulid_parts('01ARZ3NDEKTSV4RRFFQ69G5FAV');
SELECT ulid_timestamp('01ARZ3NDEKTSV4RRFFQ69G5FAV');
SELECT ulid_from_parts('2016-07-30 23:54:10.259999', '\xd6764c61efb99302bd5b');

SELECT time, ulid_min(time), ulid_max(time)
FROM unnest('{-infinity, 1969-12-31 23:59:59.999999, 1970-01-01, 2016-07-30 23:54:10.259999,
	10889-08-02 05:31:50.655999, 10889-08-02 05:31:50.656, infinity}'::timestamptz[]) time;
SELECT ulid_timestamp(ulid_min('-infinity')) AS first, ulid_timestamp(ulid_max('infinity')) AS last;

CALL fails($$ ulid_from_parts('1969-12-31 23:59:59.999999', '\xd6764c61efb99302bd5b') $$);
CALL fails($$ ulid_from_parts('2020-01-01', '\xd6764c61efb99302bd') $$);
CALL fails($$ ulid_generate_at('10889-08-02 05:31:50.656') $$);
CALL fails($$ ulid_generate_at('infinity') $$);

-- A backfill far ahead leaves the live counter alone
SELECT ulid_timestamp(ulid_generate_at('9000-01-01 00:00:00.0019'));
SELECT rises('ulid', 'ulid_generate()') AS ordered,
	rises('ulid', 'ulid_generate_monotonic()') AS monotonic,
	rises('ulid', 'ulid_generate_random()') AS random;

SELECT varying_bits($$ ulid_generate_at('2020-01-01')::bytea $$) AS at,
	varying_bits('substr(ulid_generate_random()::bytea, 7)') AS random,
	varying_bits('substr(ulid_generate()::bytea, 9)') AS ordered;

-- Within a millisecond, the monotonic mode adds one
WITH made AS MATERIALIZED (SELECT ulid_generate_monotonic() AS id FROM generate_series(1, 5000))
SELECT DISTINCT (get_byte(id::bytea, 15) - get_byte(previous::bytea, 15)) & 255 AS step
FROM (SELECT id, lag(id) OVER (ORDER BY id) AS previous FROM made) pairs
WHERE ulid_timestamp(id) = ulid_timestamp(previous);
