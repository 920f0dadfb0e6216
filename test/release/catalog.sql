-- Describe the extensions of a new database, one fact to a line, in a form that holds
-- no OID and is the same on every version of PostgreSQL.  The time zone must be UTC.
--
-- Objects are chosen by being newer than initdb (OID 16384 and up) rather than by
-- membership, so that anything a script leaves outside the extension shows too.
WITH members AS (
	SELECT o.type, o.identity, obj_description(objid, classid::regclass::name) AS comment
	FROM pg_depend, pg_identify_object(classid, objid, objsubid) o
	WHERE deptype = 'e' AND refobjid >= 16384
		-- Array types are members only from version 17.
		AND NOT (classid = 'pg_type'::regclass AND objid IN (SELECT typarray FROM pg_type))
), families AS (
	SELECT f.oid, format('%s using %s', opfname, amname) AS name, amname
	FROM pg_opfamily f JOIN pg_am a ON a.oid = opfmethod
), translations AS (
	-- The one difference between servers: those before 18 refuse this GiST support function.
	SELECT p.oid, amprocfamily FROM pg_amproc p JOIN families f ON f.oid = amprocfamily
	WHERE amname = 'gist' AND amprocnum = 12 AND amproc::text = 'gist_translate_cmptype_common'
		AND amproclefttype = '"any"'::regtype AND amprocrighttype = '"any"'::regtype
), facts(kind, name, attributes) AS (
	SELECT 'member', type || ' ' || identity, jsonb_build_object('comment', comment)
	FROM members
UNION ALL
	-- The tests refuse this line, so that a new kind of object gets a query of its own.
	SELECT DISTINCT 'undescribed', type, '{}'::jsonb
	FROM members
	WHERE type NOT IN ('function', 'aggregate', 'type', 'operator', 'cast', 'sequence',
		'operator class', 'operator family')
UNION ALL
	SELECT 'extension', 'properties', jsonb_build_object(
		'relocatable', extrelocatable, 'trusted', trusted, 'requires', requires,
		'dumped', extconfig::regclass[], 'dump conditions', extcondition)
	FROM pg_extension e
		JOIN pg_available_extension_versions ON (name, version) = (extname, extversion)
	WHERE e.oid >= 16384
UNION ALL
	SELECT 'function', p.oid::regprocedure::text, jsonb_build_object(
		'arguments', pg_get_function_arguments(p.oid), 'returns', pg_get_function_result(p.oid),
		'kind', prokind, 'language', lanname, 'library', probin, 'source', prosrc,
		'body', pg_get_function_sqlbody(p.oid), 'volatility', provolatile,
		'parallel', proparallel, 'strict', proisstrict, 'leakproof', proleakproof,
		'definer', prosecdef, 'cost', procost, 'rows', nullif(prorows, 0),
		'support', nullif(prosupport, 0)::regproc, 'settings', proconfig, 'grants', proacl)
	FROM pg_proc p JOIN pg_language l ON l.oid = prolang
	WHERE p.oid >= 16384
UNION ALL
	SELECT 'aggregate', aggfnoid::regprocedure::text, to_jsonb(a) - 'aggfnoid' || jsonb_build_object(
		'aggsortop', aggsortop::regoperator, 'aggtranstype', aggtranstype::regtype,
		'aggmtranstype', aggmtranstype::regtype)
	FROM pg_aggregate a
	WHERE aggfnoid::oid >= 16384
UNION ALL
	SELECT 'type', oid::regtype::text, jsonb_build_object(
		'kind', typtype, 'length', typlen, 'by value', typbyval, 'align', typalign,
		'storage', typstorage, 'category', typcategory, 'preferred', typispreferred,
		'delimiter', typdelim, 'element', typelem::regtype, 'array', typarray::regtype,
		'in', typinput, 'out', typoutput, 'receive', typreceive, 'send', typsend,
		'typmod in', typmodin, 'typmod out', typmodout, 'analyze', typanalyze,
		'subscript', typsubscript, 'collatable', typcollation <> 0, 'default', typdefault,
		'grants', typacl, 'fields', (
			SELECT array_agg(attname || ' ' || format_type(atttypid, atttypmod) ORDER BY attnum)
			FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped))
	FROM pg_type
	WHERE oid >= 16384
UNION ALL
	SELECT 'operator', oid::regoperator::text, jsonb_build_object(
		'function', oprcode::regprocedure, 'returns', oprresult::regtype,
		'commutator', oprcom::regoperator, 'negator', oprnegate::regoperator,
		'restrict', oprrest, 'join', oprjoin, 'merges', oprcanmerge, 'hashes', oprcanhash)
	FROM pg_operator
	WHERE oid >= 16384
UNION ALL
	SELECT 'cast', format('%s as %s', castsource::regtype, casttarget::regtype), jsonb_build_object(
		'function', castfunc::regprocedure, 'context', castcontext, 'method', castmethod)
	FROM pg_cast
	WHERE oid >= 16384
UNION ALL
	SELECT 'class', format('%s in %s', opcname, f.name), jsonb_build_object(
		'type', opcintype::regtype, 'default', opcdefault, 'storage', opckeytype::regtype)
	FROM pg_opclass c JOIN families f ON f.oid = opcfamily
	WHERE c.oid >= 16384
UNION ALL
	SELECT 'family',
		format('%s operator %s (%s, %s)', f.name, amopstrategy, amoplefttype::regtype, amoprighttype::regtype),
		jsonb_build_object('operator', amopopr::regoperator, 'purpose', amoppurpose,
			'sorts by', (SELECT name FROM families WHERE oid = amopsortfamily))
	FROM pg_amop o JOIN families f ON f.oid = amopfamily
	WHERE o.oid >= 16384
UNION ALL
	SELECT 'family',
		format('%s function %s (%s, %s)', f.name, amprocnum, amproclefttype::regtype, amprocrighttype::regtype),
		jsonb_build_object('function', amproc::regprocedure)
	FROM pg_amproc p JOIN families f ON f.oid = amprocfamily
	WHERE p.oid >= 16384 AND p.oid NOT IN (SELECT oid FROM translations)
UNION ALL
	SELECT 'family', f.name || ' function 12', jsonb_build_object('present from version 18 only',
		(f.oid IN (SELECT amprocfamily FROM translations))
			= (current_setting('server_version_num')::integer >= 180000))
	FROM families f
	WHERE f.oid >= 16384 AND amname = 'gist'
UNION ALL
	SELECT 'relation', oid::regclass::text, jsonb_build_object(
		'kind', relkind, 'persistence', relpersistence, 'grants', relacl,
		'sequence', to_jsonb(s) - 'seqrelid' || jsonb_build_object('seqtypid', seqtypid::regtype))
	FROM pg_class LEFT JOIN pg_sequence s ON seqrelid = oid
	WHERE oid >= 16384
UNION ALL
	-- pg_dump writes only the grants that differ from these.
	SELECT 'initial grants', (pg_identify_object(classoid, objoid, objsubid)).identity, to_jsonb(initprivs)
	FROM pg_init_privs
	WHERE objoid >= 16384
)
SELECT format('%s %s: %s', kind, name, jsonb_strip_nulls(attributes)) COLLATE "C" AS fact
FROM facts
ORDER BY fact;
