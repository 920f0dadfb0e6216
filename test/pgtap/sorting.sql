-- Comparisons, sorts and btree builds give the order of the bytes.
\ir helpers.psql
SELECT plan(52);

-- Each pair is equal, or differs in one byte, across the sign bit.
CREATE FUNCTION check_comparisons(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill('ids', type, 40,
		'set_byte(noise(0, width), n / 2 % width, CASE n % 2 WHEN 0 THEN 127 ELSE 128 END)');
	RETURN QUERY SELECT is_empty(format(
		'SELECT a.id, b.id FROM ids a, ids b WHERE (a.id %1$s b.id) <> (a.id::bytea %1$s b.id::bytea)',
		op), format('%s %s agrees with bytea', type, op))
	FROM unnest('{=, <>, <, <=, >, >=}'::text[]) op;

	RETURN NEXT results_eq('SELECT min(id), max(id) FROM ids',
		'SELECT (array_agg(id ORDER BY id::bytea))[1], (array_agg(id ORDER BY id::bytea DESC))[1] FROM ids',
		type || ' has min and max');
END $$;

SELECT check_comparisons(type) FROM id_types;

-- Enough rows for the sort to judge its abbreviated keys, and to give up on those that tie.
CREATE FUNCTION check_sort(type text, what text, bytes text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill('ids', type, 25000, bytes);
	RETURN NEXT is_empty($sql$
		SELECT id FROM (
			SELECT id, lag(id) OVER () AS previous FROM (SELECT * FROM ids ORDER BY id) sorted
		) pairs WHERE previous::bytea > id::bytea LIMIT 3
	$sql$, format('%s sorts: %s', type, what));

	CREATE INDEX ids_id ON ids (id);
	RETURN NEXT lives_ok($sql$ SELECT bt_index_parent_check('ids_id', true) $sql$,
		format('%s passes amcheck: %s', type, what));
END $$;

SELECT check_sort(type, what, bytes) FROM id_types, (VALUES
	('random', 'noise(n, width)'),
	('keys that all tie', 'noise(0, width - 3) || noise(n, 3)'),
	('keys that often tie', 'noise(n % 1000, 8) || noise(n, width - 8)')) v(what, bytes);

-- A flake's key depends on the first worker seen, and holds only 46 bits of time.
CREATE FUNCTION worker(n integer) RETURNS bytea RETURN decode(('{800000000005, 800000000004,
	800000000006, 7fff00000005, 800100000005, 000000000000, ffffffffffff}'::text[])[1 + (n - 1) % 7], 'hex');

SELECT check_sort('flake', 'mixed workers',
	'int8send(1700000000000 + n % 100) || worker(n) || noise(n, 2)');
SELECT check_sort('flake', 'times just below and above each high power of two', $$
	int8send(CASE n % 2 WHEN 0 THEN 1::bigint << (45 + n % 19) ELSE ~((-1)::bigint << (45 + n % 19)) END)
		|| worker(n) || noise(n, 2)
$$);

CREATE FUNCTION check_deduplication(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill('ids', type, 10000, 'noise(n % 10, width)');
	CREATE INDEX deduplicated ON ids (id);
	CREATE INDEX plain ON ids (id) WITH (deduplicate_items = off);
	RETURN NEXT cmp_ok(pg_relation_size('deduplicated'), '<', pg_relation_size('plain') / 3,
		type || ' is deduplicated');

	EXECUTE format('INSERT INTO ids SELECT n, noise(n %% 3000, length(id::bytea))::%I FROM ids', type);
	RETURN NEXT lives_ok($sql$ SELECT bt_index_parent_check('deduplicated', true, true) $sql$,
		type || ' passes amcheck after insertions');

	RETURN NEXT runs_as('SELECT max(id) FROM ids', 'Scan Backward',
		value_of('SELECT id FROM ids ORDER BY id::bytea DESC LIMIT 1'), type || ' finds max by index');
END $$;

SELECT check_deduplication(type) FROM id_types;

SELECT * FROM finish();
ROLLBACK;
