-- Text input and output of snowflake_layout.

SELECT text, text::snowflake_layout AS canonical FROM (VALUES
	('twitter'),
	(' Discord '),
	('twitter epoch=2020-01-01'),
	('twitter epoch=2020-01-01 05:30+05:30'),
	('instagram epoch=2011-08-24T21:07:01.721Z'),
	('mastodon epoch=-1'),
	('epoch=1409529600000 tick=10ms time=39 sequence=8 node=16'),
	('epoch=1409529600000 tick=10ms time=39 node=16 sequence=8'),
	('epoch=2020-01-01 time=41 sequence=12'),
	('epoch=2020-01-01 tick=1s time=32 node=16 sequence=15')) v(text);

-- No setting affects an epoch
SET TimeZone = 'Asia/Tokyo';
SET DateStyle = 'SQL, DMY';
SELECT snowflake_layout 'twitter epoch=2020-01-02 00:00';

CALL fails($$ snowflake_layout 'twiter' $$);
CALL fails($$ snowflake_layout '' $$);
CALL fails($$ snowflake_layout 'twitter node=5' $$);
CALL fails($$ snowflake_layout 'twitter epoch=now' $$);
CALL fails($$ snowflake_layout 'twitter epoch=2021-02-29' $$);
CALL fails($$ snowflake_layout 'twitter epoch=253402300800000' $$);
CALL fails($$ snowflake_layout 'sonyflake epoch=5' $$);
CALL fails($$ snowflake_layout 'epoch=0' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=41 worker=10' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=41 time=42' $$);
CALL fails($$ snowflake_layout 'epoch=0 node=10 time=41' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=many' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=41 tick=5ms' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=43 node=10 sequence=12' $$);
CALL fails($$ snowflake_layout 'epoch=0 time=30 node=32' $$);
CALL fails($$ repeat('twitter ', 1000)::snowflake_layout $$);

-- A misspelling fails when the table is created
\set VERBOSITY sqlstate
CREATE TEMP TABLE misspelt (id bigint DEFAULT snowflake_generate('twiter'));
