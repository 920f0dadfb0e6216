-- The functions of KSUID.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- The example of Segment's README
SELECT * FROM ksuid_parts('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
SELECT ksuid_timestamp('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
SELECT ksuid_from_parts('2017-10-10 04:00:47.999999', '\xb5a1cd34b5f99d1154fb6853345c9735');

SELECT time, ksuid_min(time)::bytea, ksuid_max(time)::bytea
FROM unnest('{-infinity, 2014-05-13 16:53:19.999999, 2014-05-13 16:53:20, 2017-10-10 04:00:47.9,
	2150-06-19 23:21:35.999999, 2150-06-19 23:21:36, infinity}'::timestamptz[]) time;
SELECT ksuid_timestamp(ksuid_min('-infinity')) AS first,
	ksuid_timestamp(ksuid_max('infinity')) AS last;

CALL fails($$ ksuid_from_parts('2150-06-19 23:21:36', '\xb5a1cd34b5f99d1154fb6853345c9735') $$);
CALL fails($$ ksuid_from_parts('2020-01-01', '\xb5a1cd34b5f99d1154fb6853345c973500') $$);
CALL fails($$ ksuid_generate_at('2014-05-13 16:53:19.999999') $$);
CALL fails($$ ksuid_generate_at('-infinity') $$);

-- A backfill far ahead leaves the live counter alone
SELECT ksuid_timestamp(ksuid_generate_at('2150-01-01 00:00:01.9'));
SELECT rises('ksuid', 'ksuid_generate()') AS ordered,
	rises('ksuid', 'ksuid_generate_random()') AS random;

SELECT varying_bits($$ ksuid_generate_at('2020-01-01')::bytea $$) AS at,
	varying_bits('substr(ksuid_generate_random()::bytea, 5)') AS random,
	varying_bits('substr(ksuid_generate()::bytea, 9)') AS ordered;
