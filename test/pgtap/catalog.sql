-- What the catalog promises.  Released flags can hardly be changed again.
\ir helpers.psql
SELECT plan(19);

CREATE VIEW members AS
	SELECT classid, objid FROM pg_depend JOIN pg_extension e ON refobjid = e.oid
	WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND extname = 'ksid';
CREATE VIEW functions AS
	SELECT p.* FROM pg_proc p JOIN members ON classid = 'pg_proc'::regclass AND objid = p.oid
	WHERE proname !~ '^ksid_conversion'; -- test/server/conversion has these
CREATE VIEW operators AS
	SELECT o.* FROM pg_operator o JOIN members ON classid = 'pg_operator'::regclass AND objid = o.oid;
CREATE VIEW classes AS
	SELECT c.*, amname FROM pg_opclass c JOIN pg_am am ON am.oid = opcmethod
	JOIN members ON classid = 'pg_opclass'::regclass AND objid = c.oid;
CREATE VIEW formats AS
	SELECT substring(proname FROM '(.*)_timestamp$') AS f FROM functions WHERE proname ~ '_timestamp$';

SELECT ok(trusted AND relocatable, 'the extension is trusted and relocatable')
FROM pg_available_extension_versions WHERE name = 'ksid' AND installed;

SELECT is_empty($$
	SELECT pg_describe_object(classid, objid, 0) FROM members
	WHERE obj_description(objid, classid::regclass::name) IS NULL
$$, 'every object has a comment');

SELECT set_eq($$
	SELECT typname::text, typlen::int, typalign::text, typstorage::text
	FROM pg_type JOIN members ON classid = 'pg_type'::regclass AND objid = oid
	WHERE typtype = 'b' AND NOT typbyval AND typcollation = 0 AND typarray <> 0 AND typreceive <> 0 AND typsend <> 0
$$, $$
	SELECT type, width, 'c' AS align, 'p' AS storage FROM id_types
	UNION VALUES ('snowflake_layout', 14, 'c', 'p')
$$, 'types are of fixed length, unaligned and without collation, with arrays and binary forms');

-- Functions

SELECT set_has('SELECT proname::text FROM functions', $$
	SELECT f || '_' || verb
	FROM formats, unnest('{generate, generate_at, timestamp, min, max, parts, from_parts}'::text[]) verb
	WHERE NOT (verb = 'generate_at' AND f IN ('snowflake', 'flake'))
$$, 'every format has the whole vocabulary');

SELECT set_eq($$
	SELECT substring(prosrc FROM '[0-9]+$')::int,
		typlen / CASE WHEN typname ~ 'gist_key' THEN 2 ELSE 1 END -- a GiST key is two IDs
	FROM functions JOIN pg_type t ON t.oid = ANY (proargtypes)
	WHERE prosrc ~ '[0-9]{2}$' AND typlen > 8
$$, 'SELECT width, width AS typlen FROM id_types', 'code for one width is given values of that width only');

SELECT set_eq($$ SELECT oid FROM functions WHERE provolatile = 'v' $$, $$
	SELECT oid FROM functions
	WHERE proname ~ '_generate|_holders$' OR proname IN ('ksid_status', 'ksid_reset_clock', 'ksid_create_partitions')
		OR proname IN ('ksid_enable_without_overlaps', 'ksid_check', 'ksid_drop_partitions')
		OR proname IN ('ksid_create_public_id_key', 'ksid_stamp')
$$, 'generators are volatile');

SELECT set_eq($$ SELECT proname::text FROM functions WHERE provolatile = 's' AND proname !~ '_horizon$' $$,
	ARRAY['ksid_inspect', 'ksid_partitions', 'ksid_instant', 'ksid_time_bound', 'ksid_range_selectivity',
		'ksid_public_id', 'ksid_public_id_to_uuid', 'ksid_public_id_to_bigint', 'ksid_unspell_uuid', 'ksid_unspell_bigint'],
	'the rest are immutable, unless they read the clock, the catalog, the time zone or the key');

SELECT set_eq($$ SELECT proname::text FROM functions WHERE NOT proisstrict AND prokind = 'f' $$,
	ARRAY['ksid_create_public_id_key', 'ksid_unspell_uuid', 'ksid_unspell_bigint'] ||
	ARRAY['snowflake_generate', 'ksid_partitions', 'ksid_create_partitions', 'ksid_drop_partitions'],
	'functions are strict, unless NULL is a default');

SELECT set_eq($$ SELECT proname::text FROM functions WHERE proparallel <> 's' AND proname !~ '_horizon$' $$,
	ARRAY['ksid_create_public_id_key'] ||
	ARRAY['ksid_check', 'ksid_enable_without_overlaps', 'ksid_reset_clock', 'ksid_create_partitions', 'ksid_drop_partitions'],
	'functions are parallel safe, apart from commands');

SELECT set_eq($$ SELECT proname::text FROM functions WHERE provolatile = 's' AND proparallel = 'r' AND proname ~ '_horizon$' $$,
	$$ SELECT f || '_horizon' FROM formats $$,
	'every format has a horizon, which is stable and stays in the parallel leader');

SELECT set_eq('SELECT oid FROM functions WHERE proleakproof', $$
	SELECT oprcode::oid FROM operators
	UNION SELECT oid FROM functions WHERE proname ~ '_(cmp|cmp_u.id|timestamp|(lower|upper)_bound)$'
		AND proname !~ '^ksid_'
	UNION SELECT oid FROM functions WHERE proname ~ '^ksid_unspell_' AND prorettype IN ('uuid'::regtype, 'bigint'::regtype)
$$, 'comparisons, extractors, bounds and inverses are leakproof, and nothing that an argument can make raise is');

SELECT set_eq($$
	SELECT proname::text FROM functions
	WHERE prosecdef OR NOT has_function_privilege('public', oid, 'EXECUTE')
$$, ARRAY['ksid_reset_clock', 'ksid_public_id_to_uuid', 'ksid_public_id_to_bigint'],
	'only resetting the clock and decoding a public ID are privileged');

SELECT set_eq($$
	SELECT proname::text, aggtranstype::regtype::text, oprname::text
	FROM functions f JOIN pg_aggregate ON aggfnoid = f.oid JOIN operators o ON o.oid = aggsortop
	WHERE aggcombinefn = aggtransfn
$$, $$
	SELECT name, type, op FROM id_types, (VALUES ('min', '<'), ('max', '>')) v(name, op)
$$, 'min and max can use an index, and run in parallel');

-- Operators

CREATE VIEW comparisons (op, commutator, negator, estimator) AS VALUES
	('=', '=', '<>', 'eq'), ('<>', '<>', '=', 'neq'),
	('<', '>', '>=', 'scalarlt'), ('<=', '>=', '>', 'scalarle'),
	('>', '<', '<=', 'scalargt'), ('>=', '<=', '<', 'scalarge');

SELECT set_eq($$
	SELECT oid::regoperator::text, oprcom::regoperator::text, oprnegate::regoperator::text,
		oprcanhash, oprcanmerge, oprjoin::text
	FROM operators
$$, $$
	SELECT format('%s(%s,%s)', mark || op || mark, l, r) AS operator,
		format('%s(%s,%s)', mark || commutator || mark, r, l) AS commutator,
		format('%s(%s,%s)', mark || negator || mark, l, r) AS negator,
		op = '=' AS hashes, op = '=' AS merges, estimator || 'joinsel'
	FROM comparisons, (
		SELECT type, type, '' FROM id_types UNION VALUES ('ulid', 'uuid', '~'), ('uuid', 'ulid', '~')
	) pairs(l, r, mark)
$$, 'the only operators are the comparisons, with commutators, negators, HASHES and MERGES');

SELECT is_empty('SELECT oid::regoperator FROM operators WHERE oprrest = 0',
	'every operator has an estimator');

SELECT set_eq($$
	SELECT opcname::text, amname::text, opcintype::regtype::text, opcdefault FROM classes
$$, $$
	SELECT type || suffix, method, type, is_default FROM id_types, (VALUES
		('_ops', 'btree', true), ('_ops', 'hash', true), ('_minmax_ops', 'brin', true),
		('_ops', 'gist', true), ('_ops', 'gin', true),
		('_minmax_multi_ops', 'brin', false), ('_bloom_ops', 'brin', false)) v(suffix, method, is_default)
$$, 'each type has seven operator classes');

SELECT is_empty('SELECT opcname, amname FROM classes WHERE NOT amvalidate(oid)',
	'every operator class is valid');

SELECT is_empty($$
	SELECT amopopr::regoperator FROM pg_amop JOIN operators o ON o.oid = amopopr
	WHERE amopfamily NOT IN (SELECT opcfamily FROM classes)
$$, 'built-in operator families are untouched');

-- Casts

SELECT set_eq($$
	SELECT castsource::regtype::text, casttarget::regtype::text, castcontext::text, castmethod = 'b'
	FROM pg_cast JOIN members ON classid = 'pg_cast'::regclass AND objid = oid
$$, $$
	SELECT casts.* FROM id_types, LATERAL (VALUES
		('text', type, 'i', false), ('character varying', type, 'i', false),
		('character', type, 'a', false),
		('bytea', type, 'e', false), (type, 'bytea', 'e', false),
		(type, 'timestamp with time zone', 'e', false)) casts
	UNION VALUES
		('ulid', 'uuid', 'i', true), ('uuid', 'ulid', 'a', true),
		('flake', 'uuid', 'e', true), ('uuid', 'flake', 'e', true),
		('ksuid', 'uuid', 'e', false), ('uuid', 'ksuid', 'e', false),
		('text', 'snowflake_layout', 'i', false), ('character varying', 'snowflake_layout', 'i', false)
$$, 'casts have their contexts');

SELECT * FROM finish();
ROLLBACK;
