-- What GiST and GIN are for.  Plain comparisons are in indexes.sql.
\ir helpers.psql
SELECT plan(78);

CREATE EXTENSION btree_gist;
CREATE EXTENSION btree_gin;
SET LOCAL enable_seqscan = off;

-- 300 IDs a minute apart, with ten rows each.
CREATE FUNCTION fill_bookings(type text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format($sql$
		DROP TABLE IF EXISTS bookings;
		CREATE TABLE bookings AS
		SELECT n, %s_min(timestamptz '2024-01-01Z' + n / 10 * interval '1 minute') AS id,
			int4range(n %% 10, n %% 10 + 1) AS during, ARRAY[n %% 10] AS tags
		FROM generate_series(0, 2999) n;
		ANALYZE bookings
	$sql$, type);
END $$;

CREATE FUNCTION id_of(n integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN quote_literal(value_of('SELECT id FROM bookings WHERE n = ' || n));
END $$;

CREATE FUNCTION check_searches(type text, index text, companion text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
	name text := format('%s on %s: ', index, type);
	sum text := 'SELECT sum(n) FROM bookings WHERE ';
BEGIN
	PERFORM fill_bookings(type);
	EXECUTE 'CREATE INDEX ON bookings USING ' || index;

	RETURN NEXT runs_as(sum || format('id = %s AND %s', id_of(500), companion),
		'Index Cond: \(\(\(?id[^\n]* AND ', 503, name || 'both columns are searched');
	RETURN NEXT runs_as(
		sum || format($sql$%1$s_timestamp(id) >= '2024-01-01 01:00Z' AND %1$s_timestamp(id) < '2024-01-01 01:02Z'$sql$, type),
		'Index Cond: [^\n]* >= [^\n]* <= ', (600 + 619) * 10, name || 'a time range is searched');

	PERFORM join_by('nestloop');
	RETURN NEXT runs_as('SELECT sum(b.n) FROM (SELECT id FROM bookings WHERE n = 20 OFFSET 0) a JOIN bookings b USING (id)',
		'Index Cond: \(+id[^\n]*bookings\.id', 245, name || 'a join looks its rows up');

	-- For uuid's classes, the array has to be of uuid.
	RETURN NEXT runs_as(
		sum || format('id = ANY (ARRAY[%s, NULL, %s, %1$s]::%3$s[]::%4$s[])', id_of(10), id_of(2990), type,
			CASE WHEN index ~ 'uuid' THEN 'uuid' ELSE type END),
		'Index Cond: [^\n]* = ANY', 145 + 29945, name || '= ANY is searched');
END $$;

SELECT check_searches(type, 'gist (id, during)', 'during @> 3') FROM id_types;
SELECT check_searches(type, 'gin (id, tags)', $$tags @> '{3}'$$) FROM id_types;
SELECT check_searches('ulid', 'gist (id gist_uuid_ops, during)', 'during @> 3');
SELECT check_searches('ulid', 'gin (id uuid_ops, tags)', $$tags @> '{3}'$$);

CREATE FUNCTION check_constraints(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	insert text := 'INSERT INTO bookings (id, during) VALUES (%s, %L)';
BEGIN
	PERFORM fill_bookings(type);
	ALTER TABLE bookings ADD EXCLUDE USING gist (id WITH =, during WITH &&);
	RETURN NEXT throws_ok(format(insert, id_of(1500), '[9,11)'), '23P01', NULL, type || ': = excludes the same ID');
	RETURN NEXT lives_ok(format(insert, id_of(1500), '[10,11)'), type || ': = allows another time');
	RETURN NEXT lives_ok(format(insert, type || $sql$_max('2024-01-01 01:00Z')$sql$, '[0,10)'), type || ': = allows another ID');

	-- At any time, every row must have the same ID.
	PERFORM fill_bookings(type);
	UPDATE bookings SET during = int4range(n / 10, n / 10 + 1);
	ALTER TABLE bookings ADD EXCLUDE USING gist (during WITH &&, id WITH <>);
	RETURN NEXT throws_ok(format(insert, id_of(1500), '[150,152)'), '23P01', NULL, type || ': <> excludes another ID');
	RETURN NEXT lives_ok(format(insert, id_of(1500), '[150,151)'), type || ': <> allows the same ID');
END $$;

SELECT check_constraints(type) FROM id_types;

-- Inserts must keep the tree in order wherever in its bytes the IDs differ, or lookups read it all.
CREATE FUNCTION check_tree(type text, shape text, bytes text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	plan text;
BEGIN
	PERFORM fill('source', type, 6000, bytes);
	DROP TABLE IF EXISTS ids;
	CREATE TABLE ids (LIKE source);
	CREATE INDEX ON ids USING gist (id);
	INSERT INTO ids SELECT * FROM source ORDER BY noise(n, 4);

	plan := plan_of('SELECT (SELECT count(*) FROM ids WHERE id = s.id) FROM (TABLE source LIMIT 200) s', 'ANALYZE, BUFFERS');
	RETURN NEXT cmp_ok(substring(plan FROM 'Index[^\n]* ids.*?shared hit=(\d+) *\n')::integer, '<', 200 * 4,
		format('%s, %s: a lookup reads one page of each level', type, shape));
	RETURN NEXT runs_as(format($sql$SELECT md5(string_agg(id::text, '' ORDER BY id)) FROM ids WHERE id >= %s_min('-infinity')$sql$, type),
		'Index Only Scan', value_of($sql$SELECT md5(string_agg(id::text, '' ORDER BY id)) FROM source$sql$),
		format('%s, %s: an index-only scan returns the IDs', type, shape));
END $$;

SET LOCAL enable_bitmapscan = off;
SELECT check_tree(type, shape, bytes) FROM id_types, (VALUES
	('random', 'noise(n, width)'), ('last bytes only', 'noise(0, width - 4) || int4send(n)')) shapes(shape, bytes);
RESET enable_bitmapscan;

-- A sorted build fills its pages, which inserts leave half empty when the IDs ascend.
CREATE FUNCTION check_sorted_build(type text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill('ids', type, 10000, 'int4send(n) || noise(n, width - 4)');
	CREATE INDEX sorted ON ids USING gist (id);
	CREATE INDEX inserted ON ids USING gist (id) WITH (buffering = on);
	RETURN cmp_ok(pg_relation_size('sorted') * 1.2, '<', pg_relation_size('inserted')::numeric, type || ': builds are sorted');
END $$;

SELECT check_sorted_build(type) FROM id_types;

SELECT throws_ok(format($$SELECT ''::ksid_gist_key%s$$, width), '0A000', NULL, 'a key has no text form')
FROM (SELECT DISTINCT width FROM id_types) widths;

-- A change of type keeps the constraint, and a class that was named.
CREATE TABLE moved (id uuid, during int4range, EXCLUDE USING gist (id WITH =, during WITH &&));
CREATE INDEX ON moved USING brin (id uuid_bloom_ops);
INSERT INTO moved VALUES (uuidv7_generate(), '[1,5)');
ALTER TABLE moved ALTER id TYPE ulid;
SELECT throws_ok('INSERT INTO moved TABLE moved', '23P01', NULL, 'a constraint outlives the change from uuid');
SELECT set_eq($$
	SELECT opcname::text FROM pg_index JOIN pg_opclass c ON c.oid = indclass[0] WHERE indrelid = 'moved'::regclass
$$, ARRAY['ulid_ops', 'uuid_bloom_ops'], 'the default class becomes ulid''s');

-- A limit: the server looks for BRIN's minmax operators under the column's own type.
CREATE FUNCTION check_domain(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill_bookings(type);
	EXECUTE format('CREATE DOMAIN %1$s_key AS %1$s; ALTER TABLE bookings ALTER id TYPE %1$s_key', type);
	RETURN NEXT throws_like('CREATE INDEX ON bookings USING brin (id)', 'missing operator%',
		type || ': BRIN minmax fails on a domain');
	RETURN NEXT throws_like($sql$
		CREATE TABLE later (LIKE bookings);
		CREATE INDEX ON later USING brin (id);
		INSERT INTO later SELECT * FROM bookings LIMIT 2
	$sql$, 'missing operator%', type || ': or, if the table was empty, its second row does');

	EXECUTE format('CREATE INDEX ON bookings USING brin ((id::%s))', type);
	INSERT INTO bookings SELECT * FROM bookings WHERE n < 20;
	RETURN NEXT runs_as(format($sql$SELECT count(*) FROM bookings WHERE %s_timestamp(id) < '2024-01-01 00:01Z'$sql$, type),
		'Index Cond', 20, type || ': an index on the cast serves instead');

	DROP INDEX bookings_id_idx;
	RETURN NEXT lives_ok(format($sql$
		CREATE INDEX ON bookings USING brin (id %s_bloom_ops);
		CREATE INDEX ON bookings USING gist (id);
		CREATE INDEX ON bookings USING gin (id);
		INSERT INTO bookings SELECT * FROM bookings WHERE n < 20
	$sql$, type), type || ': the other classes take a domain');
END $$;

SELECT check_domain(type) FROM id_types;

SELECT * FROM finish();
ROLLBACK;
