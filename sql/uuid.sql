-- The functions of UUID versions 6, 7 and 8.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- The examples of RFC 9562
\set v1 '''c232ab00-9414-11ec-b3c8-9f6bdeced846'''
\set v6 '''1ec9414c-232a-6b00-b3c8-9f6bdeced846'''
\set v7 '''017f22e2-79b0-7cc3-98c4-dc0c0c07398f'''
\set v8 '''2489e9ad-2ee2-8e00-8ec9-32d5f69181c0'''

SELECT *, uuidv6_from_parts(created_at, clock_seq, node) FROM uuidv6_parts(:v6);
SELECT *, uuidv7_from_parts(created_at, rand_a, rand_b) FROM uuidv7_parts(:v7);
SELECT *, uuidv8_from_parts(custom_a, custom_b, custom_c) FROM uuidv8_parts(:v8);
SELECT uuidv6_from_v1(:v1), uuidv6_to_v1(:v6);

-- Another version or variant holds no time
SELECT id, uuidv6_timestamp(id) AS v6, uuidv7_timestamp(id) AS v7, uuidv8_timestamp(id) AS v8,
	uuidv8_tag(id) AS tag
FROM unnest(ARRAY[:v1, :v6, :v7, '017f22e2-79b0-8cc3-8048-d00000000000',
	'017f22e2-79b0-7cc3-c8c4-dc0c0c07398f', '017f22e2-79b0-7cc3-78c4-dc0c0c07398f',
	'00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff']::uuid[]) id;
SELECT uuidv6_parts(:v1), uuidv7_parts(:v6), uuidv8_parts(:v7);
CALL fails($$ uuidv6_from_v1('1ec9414c-232a-6b00-b3c8-9f6bdeced846') $$);
CALL fails($$ uuidv6_to_v1('1ec9414c-232a-6b00-c3c8-9f6bdeced846') $$);

-- A microsecond holds ten ticks of version 6, and the last holds six
SELECT time, uuidv6_min(time), uuidv6_max(time)
FROM unnest('{-infinity, 1582-10-14 23:59:59.999999, 1582-10-15, 2022-02-22 19:22:22,
	5236-03-31 21:21:00.684697, 5236-03-31 21:21:00.684698, infinity}'::timestamptz[]) time;
SELECT uuidv6_timestamp('00000000-0000-6013-8000-000000000000') AS floored;

SELECT time, uuidv7_min(time), uuidv7_max(time)
FROM unnest('{-infinity, 1969-12-31 23:59:59.999999, 1970-01-01, 2022-02-22 19:22:22.000999,
	10889-08-02 05:31:50.655999, 10889-08-02 05:31:50.656, infinity}'::timestamptz[]) time;
SELECT time, uuidv8_min(time), uuidv8_max(time)
FROM unnest('{-infinity, 2022-02-22 19:22:22.000999, infinity}'::timestamptz[]) time;

-- Full fields leave the version and variant alone, and one more is an error
SELECT uuidv6_from_parts('1582-10-15', 16383, 'ff:ff:ff:ff:ff:ff') AS v6,
	uuidv7_from_parts('1970-01-01', 4095, 4611686018427387903) AS v7,
	uuidv8_from_parts(281474976710655, 4095, 4611686018427387903) AS v8;
CALL fails($$ uuidv6_from_parts('2020-01-01', 16384, '00:00:00:00:00:00') $$);
CALL fails($$ uuidv7_from_parts('2020-01-01', 4096, 0) $$);
CALL fails($$ uuidv7_from_parts('2020-01-01', 0, 4611686018427387904) $$);
CALL fails($$ uuidv8_from_parts(281474976710656, 0, 0) $$);
CALL fails($$ uuidv8_from_parts(0, -1, 0) $$);
CALL fails($$ uuidv8_from_parts(0, 0, -1) $$);
CALL fails($$ uuidv8_generate(65536) $$);
CALL fails($$ uuidv8_generate_at('2020-01-01', -1) $$);

CALL fails($$ uuidv6_generate_at('1582-10-14 23:59:59.999999') $$);
CALL fails($$ uuidv6_from_parts('5236-03-31 21:21:00.684698', 0, '00:00:00:00:00:00') $$);
CALL fails($$ uuidv7_generate_at('1969-12-31 23:59:59.999999') $$);
CALL fails($$ uuidv8_generate_at('10889-08-02 05:31:50.656') $$);

-- A backfill far ahead leaves the live counters alone
SELECT uuidv6_timestamp(uuidv6_generate_at('5000-01-01 00:00:00.0019')) AS v6,
	uuidv7_timestamp(uuidv7_generate_at('5000-01-01 00:00:00.0019')) AS v7,
	uuidv8_timestamp(uuidv8_generate_at('5000-01-01 00:00:00.0019')) AS v8;
SELECT rises('uuidv6', 'uuidv6_generate()') AS v6,
	rises('uuidv7', 'uuidv7_generate()') AS v7,
	rises('uuidv7', 'uuidv7_generate_random()') AS v7_random,
	rises('uuidv8', 'uuidv8_generate(65535 - n)') AS v8_falling_tags;

SELECT uuidv8_tag(uuidv8_generate()) AS default, uuidv8_tag(uuidv8_generate(65535)) AS given,
	uuidv8_tag(uuidv8_generate_at('2020-01-01', 4660)) AS at;
SELECT bool_and(node & '01:00:00:00:00:00' = '01:00:00:00:00:00') AS multicast
FROM (SELECT (uuidv6_parts(uuidv6_generate())).node FROM generate_series(1, 100)) made;

SELECT call, varying_bits(format('uuid_send(%s)', call)) FROM (VALUES
	($$uuidv6_generate_at('2020-01-01')$$),
	($$uuidv7_generate_at('2020-01-01')$$),
	($$uuidv8_generate_at('2020-01-01')$$)) v(call);

-- The last seven bytes
SELECT call, varying_bits(format('substr(uuid_send(%s), 10)', call)) FROM (VALUES
	('uuidv6_generate()'), ('uuidv7_generate()'), ('uuidv7_generate_random()'),
	('uuidv8_generate()')) v(call);
