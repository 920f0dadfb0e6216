-- A ulid column and a uuid column work together, whichever is the key.
\ir helpers.psql
SELECT plan(36);

CREATE FUNCTION sequential_scans() RETURNS bigint
	RETURN pg_stat_get_xact_numscans(to_regclass('parent'))
		+ pg_stat_get_xact_numscans(to_regclass('child'));

-- The plans of foreign keys cannot be shown, but their scans are counted.
CREATE FUNCTION by_index(statement text, children bigint, description text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	before bigint := sequential_scans();
	scans bigint;
BEGIN
	EXECUTE statement;
	scans := sequential_scans() - before;
	RETURN is(ARRAY[scans, value_of('SELECT count(*) FROM child JOIN parent USING (id)')::bigint,
		value_of('SELECT count(*) FROM child')::bigint], ARRAY[0, children, children], description);
END $$;

CREATE FUNCTION check_pair(key text, other text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	name text := format('%s key, %s: ', key, other);
	seven text := format('%L::ulid::%I', noise(7, 16)::ulid, other);
	absent text := format('%L::ulid::%I', noise(0, 16)::ulid, other);
	way join_methods;
	file oid;
BEGIN
	DROP TABLE IF EXISTS child, parent, hashed, ranged;
	PERFORM fill('parent', 'ulid', 3000), fill('child', 'ulid', 3000);
	EXECUTE format($sql$
		ALTER TABLE parent ALTER id TYPE %I, ADD PRIMARY KEY (id), ADD UNIQUE (n);
		ALTER TABLE child ALTER id TYPE %I;
		ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES parent ON UPDATE CASCADE ON DELETE CASCADE;
		CREATE INDEX ON child (id);
		CREATE INDEX ON child (n);
		ANALYZE parent, child
	$sql$, key, other);

	RETURN NEXT runs_as('SELECT n FROM parent WHERE id = ' || seven, 'Index Cond', 7, name || '=');
	RETURN NEXT runs_as(format('SELECT n FROM parent WHERE %s = id', seven), 'Index Cond', 7,
		name || '=, commuted');
	RETURN NEXT runs_as(format('SELECT n FROM parent WHERE id BETWEEN %1$s AND %1$s', seven),
		'Index Cond', 7, name || 'BETWEEN');
	RETURN NEXT runs_as(format('SELECT n FROM parent WHERE id = ANY (ARRAY[%s, %s])', seven, absent),
		'Index Cond', 7, name || '= ANY');
	RETURN NEXT runs_as(format('SELECT n FROM parent WHERE id IN (%s, %s)', seven, absent),
		'Index Cond', 7, name || 'IN');

	FOR way IN TABLE join_methods LOOP
		PERFORM join_by(way.method);
		RETURN NEXT runs_as(
			'SELECT sum(p.n - c.n) + count(*) FROM child c LEFT JOIN parent p ON c.id = p.id WHERE c.n <= 5',
			way.pattern, 5, name || way.method);
	END LOOP;

	RETURN NEXT by_index(format('INSERT INTO child VALUES (0, %s)', seven), 3001,
		name || 'the foreign key is checked by index');
	RETURN NEXT throws_ok(format('INSERT INTO child VALUES (0, %s)', absent), '23503', NULL,
		name || 'the foreign key is enforced');
	RETURN NEXT by_index(format('UPDATE parent SET id = %s WHERE n = 8', absent), 3001,
		name || 'an update cascades by index');
	RETURN NEXT by_index('DELETE FROM parent WHERE n = 9', 3000, name || 'a delete cascades by index');

	-- Past five executions, the key's queries change to generic plans.
	RETURN NEXT by_index('DELETE FROM parent WHERE n BETWEEN 11 AND 20', 2990,
		name || 'so do many');

	CREATE TABLE hashed (LIKE parent) PARTITION BY HASH (id);
	CREATE TABLE hashed0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE hashed1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	CREATE TABLE ranged (LIKE parent) PARTITION BY RANGE (id);
	CREATE TABLE ranged0 PARTITION OF ranged
		FOR VALUES FROM (MINVALUE) TO ('80000000-0000-0000-0000-000000000000');
	CREATE TABLE ranged1 PARTITION OF ranged
		FOR VALUES FROM ('80000000-0000-0000-0000-000000000000') TO (MAXVALUE);
	INSERT INTO hashed TABLE parent;
	INSERT INTO ranged TABLE parent;
	RETURN QUERY SELECT runs_as(format('SELECT n FROM %s WHERE id = %s', parted, seven),
		'^(?!.*Append)', 7, name || parted || ' partitions are pruned')
	FROM unnest('{hashed, ranged}'::text[]) parted;

	file := pg_relation_filenode('parent');
	EXECUTE format('ALTER TABLE parent ALTER id TYPE %I', other);
	RETURN NEXT is(pg_relation_filenode('parent'), file, name || 'changing the type keeps the heap');
	RETURN NEXT lives_ok($sql$ SELECT bt_index_parent_check('parent_pkey', true) $sql$,
		name || 'the key then passes amcheck');
	RETURN NEXT by_index('DELETE FROM parent WHERE n = 7', 2988, name || 'and still cascades');
END $$;

SELECT check_pair('ulid', 'uuid');
SELECT check_pair('uuid', 'ulid');

SELECT * FROM finish();
ROLLBACK;
