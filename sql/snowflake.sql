-- The functions of Snowflake.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- The first three are the examples in each company's documentation
SELECT layout, id, parts.*, snowflake_timestamp(id, layout) = created_at AS same_time,
	snowflake_from_parts(created_at, node, sequence, layout) = id AS inverse
FROM (VALUES
	(snowflake_layout 'twitter', 1050118621198921728),
	('discord', 175928847299117063),
	('instagram', 11637205501278089),
	('sonyflake', (100::bigint << 24) + (3 << 16) + 513),
	('mastodon', (1600000000000 << 16) + 65535),
	('twitter epoch=2020-01-01', (1000::bigint << 22) + (33 << 12) + 1)) v(layout, id),
	snowflake_parts(id, layout) parts;
SELECT snowflake_timestamp(1050118621198921728), snowflake_parts(1050118621198921728);

-- Every preset ends before it would reach the sign
SELECT layout, snowflake_timestamp(0, layout) AS first,
	snowflake_timestamp(snowflake_max('infinity', layout), layout) AS last
FROM unnest('{twitter, discord, instagram, sonyflake, mastodon}'::snowflake_layout[]) layout;

SELECT time, snowflake_min(time), snowflake_max(time)
FROM unnest('{-infinity, 2010-11-04 01:42:54.656999, 2010-11-04 01:42:54.657,
	2018-10-10 20:19:24.211999, 2080-07-10 17:30:30.208999, 2080-07-10 17:30:30.209,
	infinity}'::timestamptz[]) time;
SELECT snowflake_min('2014-09-01 00:00:00.019', 'sonyflake'),
	snowflake_max('2014-09-01 00:00:00.019', 'sonyflake');

-- No time: negative, wider than the layout, or beyond timestamptz
SELECT snowflake_timestamp(id, layout), snowflake_parts(id, layout) FROM (VALUES
	(-1, snowflake_layout 'discord'),
	(1::bigint << 53, 'epoch=0 time=41 sequence=12'),
	(1::bigint << 62, 'epoch=0 tick=1s time=63')) v(id, layout);

CALL fails($$ snowflake_from_parts('2010-11-04 01:42:54.656999', 0, 0) $$);
CALL fails($$ snowflake_from_parts('2046-06-27 17:00:49.497', 0, 0, 'instagram') $$);
CALL fails($$ snowflake_from_parts('2020-01-01', 1024, 0) $$);
CALL fails($$ snowflake_from_parts('2020-01-01', 0, 256, 'sonyflake') $$);
CALL fails($$ snowflake_from_parts('2020-01-01', 1, 0, 'mastodon') $$);

-- The node never falls back to 0, but a layout may have none
SET ksid.node_id = -1;
CALL fails($$ snowflake_generate() $$);
SELECT node_id FROM ksid_status();
SELECT (snowflake_parts(snowflake_generate(node => 5))).node AS given,
	(snowflake_parts(snowflake_generate('mastodon'), 'mastodon')).node AS none,
	snowflake_generate(NULL) AS null_layout;

SET ksid.node_id = 1024;
CALL fails($$ snowflake_generate() $$);
CALL fails($$ snowflake_generate(node => -1) $$);
SELECT node FROM snowflake_parts(snowflake_generate('sonyflake'), 'sonyflake');

SET ksid.node_id = 1023;
SELECT node_id FROM ksid_status();
SELECT node, datacenter, worker FROM snowflake_parts(snowflake_generate());
SELECT layout,
	rises('snowflake', format('snowflake_generate(%L)', layout), format(', %L', layout))
FROM unnest('{twitter, discord, instagram, sonyflake, mastodon}'::text[]) layout;

-- These messages would quote the clock
\set VERBOSITY sqlstate
SELECT snowflake_generate('twitter epoch=9000-01-01');
SELECT snowflake_generate('epoch=0 time=40 sequence=12');
