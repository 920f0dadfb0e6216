-- The primary key serves ranges of time, and parameters of every type a driver may bind.
\ir helpers.psql
SELECT plan(49);

-- Each tick has its smallest ID, its largest and one between: rows n = 3 * tick + 0, 1, 2.
CREATE FUNCTION check_range(format text, tick interval) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	start timestamptz := '2020-01-01';
BEGIN
	EXECUTE format($sql$
		DROP TABLE IF EXISTS ids;
		CREATE TABLE ids AS SELECT 3 * t + k AS n, (ARRAY[%1$s_min(at), %2$s, %1$s_max(at)])[k + 1] AS id
		FROM generate_series(0, 999) t, generate_series(0, 2) k,
			LATERAL (SELECT %3$L::timestamptz + t * %4$L::interval) times(at);
		ALTER TABLE ids ADD PRIMARY KEY (id);
		ANALYZE ids
	$sql$, format, CASE format
		WHEN 'snowflake' THEN 'snowflake_from_parts(at, 1, 1)'
		WHEN 'simpleflake' THEN 'simpleflake_from_parts(at, 1)'
		WHEN 'flake' THEN $sql$flake_from_parts(at, '02:00:00:00:00:01', 1)$sql$
		ELSE format || '_generate_at(at)' END, start, tick);

	RETURN runs_as(format(
		'SELECT (min(n), max(n), count(*)) FROM ids WHERE id BETWEEN %1$s_min(%2$L) AND %1$s_max(%3$L)',
		format, start + 100.4 * tick, start + 109.4 * tick),
		'ids_pkey.*Index Cond', '(300,329,30)'::text, format || ': a range is exactly its ticks');
END $$;

SELECT check_range(format, tick::interval) FROM (VALUES
	('ulid', '1 ms'), ('ksuid', '1 s'), ('uuidv6', '1 us'), ('uuidv7', '1 ms'), ('uuidv8', '1 ms'),
	('snowflake', '1 ms'), ('simpleflake', '1 ms'), ('flake', '1 ms')) v(format, tick);

-- A parameter of type unknown is what a driver sends when it names no type.
CREATE FUNCTION check_parameter(type text, parameter text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
	id text;
	mode text;
BEGIN
	PERFORM fill('ids', type, 3000);
	ALTER TABLE ids ADD PRIMARY KEY (id);
	id := value_of(format('SELECT id::%s FROM ids WHERE n = 7', replace(parameter, 'unknown', 'text')));

	FOREACH mode IN ARRAY '{force_custom_plan, force_generic_plan}'::text[] LOOP
		PERFORM set_config('plan_cache_mode', mode, true);
		EXECUTE format('PREPARE one(%s) AS SELECT n FROM ids WHERE id = $1', parameter);
		RETURN NEXT runs_as(format('EXECUTE one(%L)', id),
			CASE mode WHEN 'force_generic_plan' THEN 'Index Cond: [^\n]*\$1' ELSE 'Index Cond' END,
			7, format('%s = %s, %s', type, parameter, mode));
		DEALLOCATE one;
	END LOOP;

	EXECUTE format('PREPARE several(%s) AS SELECT n FROM ids WHERE id = ANY ($1)',
		replace(parameter || '[]', 'unknown[]', 'unknown'));
	RETURN NEXT runs_as(format('EXECUTE several(%L)', ARRAY[id, NULL]), 'Index Cond', 7,
		format('%s = ANY of %s', type, parameter));
	DEALLOCATE several;
END $$;

SELECT check_parameter(type, parameter)
FROM id_types, unnest(ARRAY['unknown', 'text', 'varchar', type]) parameter;
SELECT check_parameter('ulid', 'uuid');

-- Off the search path, our operators are out of sight, and uuid's stand in.
CREATE SCHEMA elsewhere;
ALTER EXTENSION ksid SET SCHEMA elsewhere;
SELECT runs_as(format('SELECT n FROM ids WHERE id = %L::%s', id::uuid, parameter), 'Index Cond', 7,
	format('ulid = %s, off the search path', parameter))
FROM ids, unnest('{elsewhere.ulid, uuid}'::text[]) parameter WHERE n = 7;

SELECT * FROM finish();
ROLLBACK;
