-- Joins, grouping and hash partitioning, within each type and between ulid and uuid.
\ir helpers.psql
SELECT plan(27);

CREATE FUNCTION check_joins(type text, other_type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	way join_methods;
BEGIN
	-- Row n of one has the ID of row 3n of the other, and IDs differ only at their ends.
	PERFORM fill('many', type, 3000, 'noise(0, width - 4) || int4send(n)');
	PERFORM fill('few', type, 1500, 'noise(0, width - 4) || int4send(3 * n)');
	EXECUTE format('ALTER TABLE few ALTER id TYPE %I', other_type);
	CREATE INDEX ON many (id);

	FOR way IN TABLE join_methods LOOP
		PERFORM join_by(way.method);
		RETURN NEXT runs_as(
			'SELECT (count(*), bool_and(many.n = 3 * few.n)) FROM few JOIN many ON few.id = many.id',
			way.pattern, '(1000,t)'::text, format('%s of %s and %s', way.method, type, other_type));
	END LOOP;
END $$;

SELECT check_joins(type, type) FROM id_types;
SELECT check_joins('ulid', 'uuid');

CREATE FUNCTION check_hashing(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fill('ids', type, 2000, 'noise(0, width - 4) || int4send(n % 1000)');
	SET LOCAL enable_sort = off;
	RETURN NEXT runs_as('SELECT count(*) FROM (SELECT DISTINCT id FROM ids) groups',
		'HashAggregate', 1000, type || ' groups by hash');
	RESET enable_sort;

	DROP TABLE IF EXISTS parted;
	CREATE TABLE parted (LIKE ids) PARTITION BY HASH (id);
	FOR i IN 0..3 LOOP
		EXECUTE format(
			'CREATE TABLE part%1$s PARTITION OF parted FOR VALUES WITH (MODULUS 4, REMAINDER %1$s)', i);
	END LOOP;
	INSERT INTO parted TABLE ids;

	RETURN NEXT is(count(*), 4::bigint, type || ' spreads over hash partitions')
	FROM (SELECT FROM parted GROUP BY tableoid HAVING count(*) > 400) filled;
	RETURN NEXT runs_as(
		format('SELECT sum(n) FROM parted WHERE id = %L', value_of('SELECT id FROM ids WHERE n = 7')),
		'^(?!.*Append)', 7 + 1007, type || ' prunes hash partitions');
END $$;

SELECT check_hashing(type) FROM id_types;

-- The operators that make ulid's families complete must mean what uuid's do.
SELECT fill('ids', 'ulid', 30);
SELECT is_empty(format($$
	SELECT a.id, b.id FROM ids a, ids b
	WHERE (a.id ~%1$s~ b.id::uuid) <> (a.id::uuid %1$s b.id::uuid)
		OR (a.id::uuid ~%1$s~ b.id) <> (a.id::uuid %1$s b.id::uuid)
$$, op), format('~%1$s~ is %1$s', op)) FROM unnest('{=, <>, <, <=, >, >=}'::text[]) op;

SELECT * FROM finish();
ROLLBACK;
