-- Every operator class is used, narrows the scan, and finds what a sequential scan does.
\ir helpers.psql
SELECT plan(78);

CREATE VIEW classes (method, name, options, operators) AS VALUES
	('btree', '%s_ops', '', '{=, <, <=, >, >=}'::text[]),
	('hash', '%s_ops', '', '{=}'),
	('gist', '%s_ops', '', '{=, <>, <, <=, >, >=}'),
	('gist', '%s_ops', 'WITH (buffering = on)', '{=, <>, <, <=, >, >=}'),
	('gin', '%s_ops', '', '{=, <, <=, >, >=}'),
	('brin', '%s_minmax_ops', 'WITH (pages_per_range = 1)', '{=, <, <=, >, >=}'),
	('brin', '%s_minmax_multi_ops', 'WITH (pages_per_range = 1)', '{=, <, <=, >, >=}'),
	('brin', '%s_bloom_ops(n_distinct_per_range = 200)', 'WITH (pages_per_range = 1)', '{=}');

-- A ulid column can also have uuid's classes.
CREATE EXTENSION btree_gist;
CREATE EXTENSION btree_gin;
CREATE TABLE uuid_classes AS SELECT * FROM classes WHERE options !~ 'buffering';
UPDATE uuid_classes SET name = CASE method WHEN 'gist' THEN 'gist_uuid_ops' ELSE format(name, 'uuid') END;

-- The conditions for which the index is not used, or is wrong.
CREATE FUNCTION misfits(operators text[], probe_type text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
	query text;
	expected text;
BEGIN
	FOR query, expected IN
		SELECT format('SELECT sum(n) FROM ids WHERE ' || form, 'id', op, format('%L::%I::%I', id, pg_typeof(id), probe_type)),
			value_of(format('SELECT sum(n) FROM ids WHERE ' || form, 'id::bytea', op, quote_literal(id::bytea)))
		FROM probes, unnest(operators) op,
			LATERAL (SELECT '%s %s %s' UNION SELECT '%3$s %2$s %1$s' WHERE n = 2000) forms(form)
	LOOP
		IF plan_of(query) !~ 'Index Cond' OR value_of(query) IS DISTINCT FROM expected THEN
			RETURN NEXT query;
		END IF;
	END LOOP;
END $$;

CREATE FUNCTION check_class(type text, probe_type text, class classes) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
	name text := format('%s %s %s on %s by %s', class.method, format(class.name, type), class.options, type, probe_type);
	plan text;
BEGIN
	-- In order, two rows to an ID, and sharing a long prefix as real IDs do.
	PERFORM fill('ids', type, 4000, 'noise(0, 4) || int8send(n / 2 * 99991::bigint) || noise(n / 2, width - 12)');
	EXECUTE format('CREATE INDEX ON ids USING %s (id %s) %s',
		class.method, format(class.name, type), class.options);

	-- Latecomers out of order, as a backfill makes them.
	EXECUTE format($sql$
		INSERT INTO ids SELECT -n, id FROM ids WHERE n %% 400 = 0
		UNION ALL VALUES (-1, %1$s_min('-infinity')), (-2, %1$s_max('infinity')), (-3, NULL);

		DROP TABLE IF EXISTS probes;
		CREATE TABLE probes AS SELECT n, id FROM ids WHERE n IN (-2, -1, 1, 2000, 3999)
		UNION SELECT 0, set_byte(id::bytea, 11, get_byte(id::bytea, 11) # 1)::%1$I FROM ids WHERE n = 2000
	$sql$, type);

	RETURN NEXT is_empty(format('SELECT misfits(%L, %L)', class.operators, probe_type),
		name || ' is used, and right');

	plan := plan_of(format('SELECT * FROM ids WHERE id = %L::%I::%I',
		value_of('SELECT id FROM ids WHERE n = 1000'), type, probe_type), 'ANALYZE');
	RETURN NEXT ok(plan ~ 'Index Cond'
		AND coalesce(substring(plan FROM 'Rows Removed by [^:]*: (\d+)')::int, 0) < 1000,
		name || ' skips most rows');
END $$;

SET LOCAL enable_seqscan = off;
SELECT check_class(type, type, classes) FROM id_types, classes;
SELECT check_class('ulid', 'uuid', classes) FROM classes;
SELECT check_class('ulid', 'ulid', (method, name, options, operators)) FROM uuid_classes;

SELECT * FROM finish();
ROLLBACK;
