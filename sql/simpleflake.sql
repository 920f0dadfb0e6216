-- The functions of Simpleflake.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- From the tests of the JavaScript port, with the original's epoch
SELECT *, simpleflake_from_parts(created_at, random) FROM simpleflake_parts(4242436206093260245);
SELECT simpleflake_timestamp(4242436206093260245) AS original,
	simpleflake_timestamp(4242436206093260245, '2000-01-01') AS from_midnight;

SELECT time, simpleflake_min(time), simpleflake_max(time)
FROM unnest('{-infinity, 2000-01-01 04:59:59.999999, 2000-01-01 05:00, 2016-01-10 15:43:26.092999,
	2034-11-04 00:53:47.775999, 2034-11-04 00:53:47.776, infinity}'::timestamptz[]) time;
SELECT simpleflake_min('2030-01-01 00:00:00.001', '2030-01-01'),
	simpleflake_max('2030-01-01 00:00:00.001', '2030-01-01');

-- No time: negative, beyond timestamptz, or from an infinite epoch
SELECT simpleflake_timestamp(-1) AS negative, simpleflake_parts(-1) AS parts,
	simpleflake_timestamp(4242436206093260245, '294276-01-01') AS beyond,
	simpleflake_timestamp(1, 'infinity') AS infinite;

CALL fails($$ simpleflake_from_parts('2000-01-01 04:59:59.999999', 0) $$);
CALL fails($$ simpleflake_from_parts('2020-01-01', 8388608) $$);
CALL fails($$ simpleflake_generate_at('2034-11-04 00:53:47.776') $$);
CALL fails($$ simpleflake_generate('-infinity') $$);
CALL fails($$ simpleflake_min('2020-01-01', 'infinity') $$);

-- A backfill far ahead leaves the live counter alone
SELECT simpleflake_timestamp(simpleflake_generate_at('2034-01-01 00:00:00.0019'));
SELECT rises('simpleflake', $$simpleflake_generate('2020-01-01')$$, $$, '2020-01-01'$$);
SELECT varying_bits($$ int8send(simpleflake_generate_at('2020-01-01')) $$);

-- These messages would quote the clock
\set VERBOSITY sqlstate
SELECT simpleflake_generate('9000-01-01');
SELECT simpleflake_generate('1970-01-01');
