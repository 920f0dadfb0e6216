-- Runs first, by its name, and serves the other tests.

-- psql shows an SQLSTATE only together with a place in the source, which changes.
CREATE PROCEDURE fails(expression text) LANGUAGE plpgsql AS $$
DECLARE
	detail text;
	hint text;
BEGIN
	EXECUTE 'SELECT ' || expression;
	RAISE WARNING 'no error';
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
	RAISE INFO '%', concat_ws(E'\n', SQLSTATE || ' ' || SQLERRM,
		'DETAIL:  ' || nullif(detail, ''), 'HINT:  ' || nullif(hint, ''));
END $$;

-- Do the generator's IDs rise strictly, and hold the time of the wall clock?
CREATE FUNCTION rises(format text, call text, option text DEFAULT '') RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	result boolean;
BEGIN
	EXECUTE format($query$
		WITH made AS MATERIALIZED (
			SELECT n, clock_timestamp() AS before, %2$s AS id FROM generate_series(1, 5000) n
		)
		SELECT bool_and(rose) AND bool_and((time > before - interval '1 s'
			AND time < clock_timestamp() + interval '1 min') IS TRUE)
		FROM (
			SELECT id > lag(id) OVER (ORDER BY n) AS rose, before, %1$s_timestamp(id %3$s) AS time
			FROM made
		) judged
	$query$, format, call, option) INTO result;
	RETURN result;
END $$;

-- The bits that differ among many results of the expression, which is of type bytea.
CREATE FUNCTION varying_bits(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	EXECUTE format($query$
		WITH made AS MATERIALIZED (SELECT %s AS bytes FROM generate_series(1, 200))
		SELECT string_agg(lpad(to_hex(bits), 2, '0'), '' ORDER BY i)
		FROM (
			SELECT i, bit_or(get_byte(bytes, i)) # bit_and(get_byte(bytes, i)) AS bits
			FROM made, generate_series(0, length(bytes) - 1) i GROUP BY i
		) by_byte
	$query$, expression) INTO result;
	RETURN result;
END $$;
