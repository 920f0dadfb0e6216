-- Queries that do not use ksid mean the same with it as without it.
--
-- Our implicit casts from strings, and uuid's operators in our families, could change that.
\ir helpers.psql
SELECT plan(3);

CREATE DOMAIN label AS varchar(10);
CREATE TABLE t (text text, varchar varchar, bpchar char(3), name name, label label, uuid uuid UNIQUE,
	bytea bytea, bigint bigint, at timestamptz, texts text[], varchars varchar[]);

CREATE VIEW operands (operand) AS
	SELECT 't.' || attname FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0
	UNION ALL VALUES ($$'a'$$), ('NULL');

CREATE TABLE queries AS
	SELECT format('SELECT ' || pattern || ' FROM t', a.operand, b.operand) AS query
	FROM operands a, operands b, unnest(ARRAY['%s = %s', '%s <> %s', '%s < %s', '%s = ANY (%s)',
		'%s IN (%2$s, %2$s)', 'coalesce(%s, %s)', 'greatest(%s, %s)']) pattern
	UNION ALL
	SELECT format('SELECT %s(%s) FROM t', aggregate, operand)
	FROM operands, unnest('{min, max}'::text[]) aggregate
	UNION ALL
	-- Our private operators share this name with text's, and do take a uuid.
	SELECT format('SELECT %s ~<~ %s FROM t', a.operand, b.operand) FROM operands a, operands b
	WHERE 't.uuid' NOT IN (a.operand, b.operand)
	UNION ALL VALUES
		('SELECT * FROM t a JOIN t b USING (uuid) ORDER BY uuid'),
		('SELECT * FROM t a JOIN t b ON a.uuid = b.uuid ORDER BY b.uuid DESC'),
		('SELECT * FROM t WHERE uuid IN (SELECT uuid FROM t GROUP BY uuid)'),
		('SELECT * FROM t WHERE (uuid, text) > (gen_random_uuid(), name) ORDER BY uuid LIMIT 1');

-- The plan shows every cast that was chosen.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN plan_of(query, 'VERBOSE, COSTS OFF');
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE;
END $$;

SELECT join_by('mergejoin');
SET LOCAL enable_seqscan = off;
CREATE TABLE installed AS SELECT query, outcome(query) FROM queries;
DROP EXTENSION ksid;
CREATE TABLE dropped AS SELECT query, outcome(query) FROM queries;

SELECT cmp_ok(count(*), '>', 300::bigint, 'many of the queries are valid')
FROM dropped WHERE outcome ~ 'Output';
SELECT set_has('TABLE installed', $$ SELECT * FROM dropped WHERE outcome ~ 'Output' $$,
	'valid queries keep their plans');
SELECT set_has('TABLE installed', $$ SELECT * FROM dropped WHERE outcome !~ 'Output' $$,
	'invalid queries keep their errors');

SELECT * FROM finish();
ROLLBACK;
