-- Generated from sql/parts by scripts/build-sql.sh.
--
-- A trusted extension's script runs as a superuser in a schema that someone else
-- may own.  So nothing here replaces an object, built-in functions and operators
-- are named with their schema, and a function that is not in C fixes its search path.

\echo Use "ALTER EXTENSION ksid UPDATE" to load this file. \quit

-- Only an update has this.  It stops horizons if sessions may still have the old library.
CREATE FUNCTION ksid_note_update() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C;
SELECT ksid_note_update();
DROP FUNCTION ksid_note_update();

--
-- ksid_conversion(): the arguments, and the columns that must change
--
-- conversion.sql.in shows how the stages of these fragments fit together.
--

CREATE TYPE ksid_conversion_column AS (
	tab			regclass,
	is_top		boolean,	-- the table is no partition
	is_leaf		boolean,	-- the table holds rows
	is_key		boolean,	-- the column asked for, not one that refers to it
	is_copy		boolean,	-- stands for old_<col>, which keeps the key's number
	attnum		smallint,
	name		name,
	old_type	regtype,
	new_name	name,
	new_type	text,
	shadow		name,		-- holds the new value until an online conversion swaps
	filler		text,		-- names the trigger function that sets it
	value		text,		-- the new value in a query on the table
	new_value	text		-- and in a trigger
);
COMMENT ON TYPE ksid_conversion_column IS 'internal: a column that a conversion changes';
COMMENT ON TYPE ksid_conversion_column[] IS 'internal: array of ksid_conversion_column';

CREATE TYPE ksid_conversion_job AS (
	tab			regclass,
	col			name,
	target		text,
	time_column name,
	online		boolean,
	allow_timeless boolean,
	title		text,		-- the column, for messages
	home		text,		-- ksid's schema, quoted
	owner		regrole,
	new_type	regtype,
	numbered	boolean,	-- the key is an integer
	time_value	text,		-- a row's time, with %s for what precedes the column
	tag			text,		-- begins the name of everything that is made for the job
	prefix		text,		-- the tag, in the table's schema
	working		text,		-- a condition that holds only in the job's own statements
	columns		ksid_conversion_column[],
	made		text[],		-- the functions that it has created so far, less the tag
	aliases		name[],		-- what views call the columns
	guard		text,		-- code that repeats the refusals of ksid_conversion_vet_surroundings()
	mode		text		-- online, offline, undo, or swapped if no column is left to change
);
COMMENT ON TYPE ksid_conversion_job IS 'internal: what a conversion was asked to do';
COMMENT ON TYPE ksid_conversion_job[] IS 'internal: array of ksid_conversion_job';

CREATE FUNCTION ksid_conversion_begin(
	tab regclass, col name, target text, time_column name, online boolean, allow_timeless boolean,
	OUT job ksid_conversion_job
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	rel			pg_class;
	old_type	regtype;
	time_type	regtype;
BEGIN
	IF num_nulls(tab, col, target, online, allow_timeless) > 0 THEN
		RAISE null_value_not_allowed USING MESSAGE = 'only time_column may be null';
	ELSIF target NOT IN ('ulid', 'ksuid', 'flake', 'uuid', 'uuidv7', 'undo') THEN
		RAISE invalid_parameter_value USING MESSAGE = format('unknown target "%s"', target),
			HINT = 'The targets are ulid, ksuid, flake, uuid, uuidv7 and undo.';
	END IF;

	SELECT * INTO rel FROM pg_class WHERE oid = tab;
	SELECT atttypid INTO old_type FROM pg_attribute WHERE (attrelid, attname) = (tab, col) AND attnum > 0;
	SELECT atttypid INTO time_type FROM pg_attribute WHERE (attrelid, attname) = (tab, time_column);
	IF rel.oid IS NULL OR rel.relkind NOT IN ('r', 'p') THEN
		RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tab);
	ELSIF NOT pg_has_role(rel.relowner, 'USAGE') THEN
		RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', tab);
	ELSIF old_type IS NULL OR (time_column IS NOT NULL AND time_type IS NULL) THEN
		RAISE undefined_column USING MESSAGE = format('column "%s" of table %s does not exist',
			CASE WHEN old_type IS NULL THEN col ELSE time_column END, tab);
	ELSIF time_type NOT IN ('timestamptz', 'timestamp', 'date') THEN
		RAISE datatype_mismatch USING
			MESSAGE = format('time_column "%s" has type %s, which is no timestamp or date', time_column, time_type);
	ELSIF rel.relispartition THEN
		RAISE feature_not_supported USING MESSAGE = format('cannot convert partition %s alone', tab),
			HINT = format('Convert %s.', pg_partition_root(tab));
	END IF;

	job := ROW(tab, col, target, time_column, online OR target = 'undo', allow_timeless);
	job.title := format('%s.%I', tab, col);
	job.home := extnamespace::regnamespace FROM pg_extension WHERE extname = 'ksid';
	job.owner := rel.relowner;
	job.new_type := CASE WHEN target IN ('uuid', 'uuidv7', 'undo') THEN 'uuid' ELSE job.home || '.' || target END;
	job.numbered := old_type IN ('smallint', 'integer', 'bigint');
	job.time_value := '%s' || replace(quote_ident(time_column) || CASE WHEN time_type = 'timestamptz'::regtype THEN ''
		ELSE format('::timestamp AT TIME ZONE %L', current_setting('TimeZone')) END, '%', '%%');

	-- Names, unlike OIDs, are the same in each database that a migration is run on.
	job.tag := 'ksid_' || left(encode(sha256(convert_to(job.title, 'UTF8')), 'hex'), 8);
	job.prefix := format('%s.%s', rel.relnamespace::regnamespace, job.tag);

	-- Anyone can set the parameter, so it counts only for those who could disable a trigger anyway.
	job.working := format($f$(current_setting('ksid_conversion.working', true) = 'on' AND pg_has_role(SESSION_USER, %L, 'MEMBER'))$f$,
		pg_get_userbyid(rel.relowner));

	IF target = 'uuidv7' AND old_type = job.new_type
		AND NOT EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (tab, ('old_' || col)::name)) THEN
		RAISE feature_not_supported USING MESSAGE = format('cannot convert %s: it is a uuid already', job.title),
			HINT = 'To make the new IDs version 7, set the default to uuidv7_generate().';
	ELSIF target = 'undo' OR old_type = job.new_type THEN
		RETURN;
	ELSIF job.numbered AND time_column IS NULL THEN
		RAISE invalid_parameter_value USING
			MESSAGE = format('converting the integer %s needs a time_column', job.title),
			HINT = 'Name the column that says when each row was made, as in time_column => ''created_at''.';
	ELSIF NOT job.numbered AND time_column IS NOT NULL THEN
		RAISE invalid_parameter_value USING MESSAGE = 'time_column is only for an integer key',
			DETAIL = format('The values of %s keep the time that they have.', job.title);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_begin(regclass, name, text, name, boolean, boolean)
	IS 'internal: checks the arguments of a conversion';

-- The key and all that refers to it, in every partition, less what has the new type already.
CREATE FUNCTION ksid_conversion_find_columns(INOUT job ksid_conversion_job)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	WITH RECURSIVE linked (top, name) AS (
		SELECT job.tab, job.col
		UNION
		SELECT coalesce(pg_partition_root(conrelid), conrelid::regclass), child.attname
		FROM linked
		JOIN pg_constraint ON contype = 'f' AND coalesce(pg_partition_root(confrelid), confrelid) = top
		CROSS JOIN unnest(conkey, confkey) AS pair (child, parent)
		JOIN pg_attribute parent ON (parent.attrelid, parent.attnum, parent.attname) = (confrelid, pair.parent, name)
		JOIN pg_attribute child ON (child.attrelid, child.attnum) = (conrelid, pair.child)
	), wanted AS (
		SELECT * FROM linked
		UNION
		SELECT attrelid, attname FROM pg_attribute JOIN pg_class ON oid = attrelid
		WHERE job.target = 'undo' AND starts_with(attname, job.tag) AND relkind IN ('r', 'p') AND NOT relispartition
	)
	SELECT coalesce(array_agg(ROW(
		relid, relid = top, relkind <> 'p', is_key, is_copy, attnum, name, atttypid::regtype, new_name,
		CASE WHEN is_copy THEN atttypid::regtype ELSE job.new_type END::text,
		(job.tag || '_' || left(encode(sha256(convert_to(new_name, 'UTF8')), 'hex'), 6))::name,
		'fill_' || left(encode(sha256(convert_to(concat(top, job.target, job.time_column,
			ARRAY(SELECT other.name FROM wanted other WHERE other.top = wanted.top ORDER BY 1)), 'UTF8')), 'hex'), 8),
		format(template, quote_ident(name), job.prefix, format(job.time_value, ''), job.new_type),
		format(template, 'NEW.' || quote_ident(name), job.prefix, format(job.time_value, 'NEW.'), job.new_type)
	) ORDER BY top <> job.tab, top::text COLLATE "C", level, relid::text COLLATE "C", is_copy, name), '{}')::text
	INTO job.columns
	FROM wanted
	CROSS JOIN LATERAL (SELECT top, 0 UNION SELECT relid, level FROM pg_partition_tree(top)) AS tree (relid, level)
	JOIN pg_class ON pg_class.oid = relid
	JOIN pg_attribute ON (attrelid, attname) = (relid, name)
	CROSS JOIN LATERAL (SELECT (top, name) = (job.tab, job.col)) AS key (is_key)
	JOIN (VALUES (false), (true)) AS copy (is_copy) ON NOT is_copy OR (is_key AND job.numbered)
	CROSS JOIN LATERAL (
		SELECT CASE WHEN is_copy THEN 'old_' || name ELSE name END::name,
			CASE WHEN is_copy THEN '%1$s'
				 WHEN NOT job.numbered THEN '%1$s::%4$s'
				 WHEN is_key THEN '%2$s_id(%1$s::bigint, %3$s)'
				 ELSE '%2$s_id(%1$s::bigint, NULL::timestamptz)' END
	) AS becomes (new_name, template)
	WHERE atttypid <> job.new_type OR job.target = 'undo';

	-- Only a view's parse tree says which column of a table each of its own is.
	WITH RECURSIVE shown (rel, attnum, name) AS (
		SELECT tab::oid, attnum::integer, name FROM unnest(job.columns)
		UNION
		SELECT ev_class, entry[1]::integer, regexp_replace(entry[2], '\\(.)', '\1', 'g')::name
		FROM shown JOIN pg_depend ON (refobjid, refobjsubid) = (rel, attnum)
		JOIN pg_rewrite r ON (classid, objid) = (r.tableoid, r.oid),
			regexp_matches(ev_action::text, format(
				':resno (\d+) :resname ((?:\\.|\S)+) :ressortgroupref \d+ :resorigtbl %s :resorigcol %s ',
				rel, attnum), 'g') AS entry)
	SELECT array_agg(DISTINCT name) INTO job.aliases FROM shown;

	-- A function that another role has put under one of our names does not count.
	job.made := ARRAY(SELECT substr(proname, length(job.tag) + 2) FROM pg_proc JOIN pg_class ON pg_class.oid = job.tab
					  WHERE starts_with(proname, job.tag || '_')
							AND (pronamespace, proowner) = (relnamespace, relowner));

	job.mode := CASE WHEN job.target = 'undo' THEN 'undo' WHEN job.columns = '{}' THEN 'swapped'
		WHEN job.online THEN 'online' ELSE 'offline' END;
END $$;
COMMENT ON FUNCTION ksid_conversion_find_columns(ksid_conversion_job)
	IS 'internal: finds the columns that a conversion changes';

CREATE FUNCTION ksid_conversion_vet_columns(INOUT job ksid_conversion_job)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	strings		CONSTANT regtype[] := '{text, varchar, bpchar, bytea}';
	sources		CONSTANT regtype[] := CASE
		WHEN job.numbered AND job.target IN ('ulid', 'uuidv7') THEN '{smallint, integer, bigint}'
		WHEN job.numbered OR job.target = 'uuidv7' THEN '{}'
		WHEN job.target = 'uuid' THEN ARRAY[(job.home || '.ulid')::regtype]
		WHEN job.target = 'ulid' THEN strings || 'uuid'::regtype
		ELSE strings END;
	refusal		record;
BEGIN
	SELECT c.tab, c.name, problem, hint INTO refusal
	FROM unnest(job.columns) c
	JOIN pg_attribute ON (attrelid, pg_attribute.attnum) = (c.tab, c.attnum),
	LATERAL (VALUES
		(c.old_type <> ALL (sources),
		 format('has type %s, which cannot become %s', c.old_type, job.target),
		 'uuid, text, varchar, character and bytea become ulid, and the last four also ksuid or flake. '
		 'An integer becomes ulid or uuidv7, and ulid becomes uuid. Change a domain to its base type first.'),
		(attgenerated <> '', 'is a generated column', 'Run ALTER COLUMN ... DROP EXPRESSION first.'),
		(EXISTS (SELECT FROM pg_depend WHERE (classid, objid, objsubid, refobjid, deptype)
				 = ('pg_class'::regclass, c.tab, c.attnum, c.tab, 'i')),
		 'is in the partition key', 'Copy the rows into a table that is partitioned by the new type.'),
		(c.is_copy AND EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (c.tab, c.new_name)),
		 format('cannot keep its numbers in %I, which exists', c.new_name), 'Rename that column.'),
		(job.numbered AND NOT c.is_key AND EXISTS (
			SELECT FROM pg_attrdef WHERE (adrelid, adnum) = (c.tab, c.attnum)
				AND pg_get_expr(adbin, adrelid) NOT LIKE 'nextval(%'),
		 'has a number as its default', 'Drop the default, and set it to the new ID afterwards.')
	) AS test (failed, problem, hint)
	WHERE failed AND job.target <> 'undo' LIMIT 1;

	IF FOUND THEN
		RAISE feature_not_supported USING HINT = refusal.hint,
			MESSAGE = format('cannot convert %s: column %s.%I %s', job.title, refusal.tab, refusal.name,
				refusal.problem);
	END IF;

	-- A filler's name stands for the target, the time column and its table's columns.
	IF (job.mode = 'offline' AND job.made <> '{}') OR (job.mode = 'online' AND EXISTS (
		SELECT name FROM unnest(job.made) name WHERE name ~ '^fill_[0-9a-f]{8}$'
		EXCEPT SELECT filler FROM unnest(job.columns)))
	THEN
		RAISE object_not_in_prerequisite_state USING
			MESSAGE = format('a different conversion of %s is under way', job.title),
			HINT = 'Finish it with the arguments that began it, or give it up with target => ''undo''.';
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_vet_columns(ksid_conversion_job)
	IS 'internal: refuses columns that cannot be converted';

CREATE FUNCTION ksid_conversion_vet_tables(INOUT job ksid_conversion_job)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	offline		CONSTANT text := ', or use online => false.';
	distributed oid[] := '{}';
	refusal		record;
BEGIN
	IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
		distributed := ARRAY(SELECT logicalrelid FROM pg_dist_partition);
	END IF;

	SELECT c.tab, problem, hint INTO refusal
	FROM unnest(job.columns) c JOIN pg_class rel ON rel.oid = c.tab,
	LATERAL (VALUES
		(NOT pg_has_role(relowner, 'USAGE'), format('belongs to %s', relowner::regrole),
		 'Convert as a member of both owners'' roles.'),
		(relkind = 'f' OR relpersistence = 't' OR reloftype <> 0 OR c.tab = ANY (distributed),
		 'is a foreign, temporary, typed or distributed table', 'Copy its rows into an ordinary table.'),
		(relkind = 'r' AND NOT relispartition AND EXISTS (SELECT FROM pg_inherits WHERE c.tab IN (inhrelid, inhparent)),
		 'uses inheritance', 'Part the tables with ALTER TABLE ... NO INHERIT, convert each, and join them again.'),
		(true, (SELECT 'is part of ' || pg_describe_object(refclassid, refobjid, 0) FROM pg_depend
				WHERE (classid, objid, deptype) = (rel.tableoid, c.tab, 'e')),
		 'Drop its foreign key, or leave the key as it is.'),
		(true, (SELECT 'is the type of ' || min(pg_describe_object(classid, objid, objsubid))
				FROM pg_depend JOIN pg_type t ON refclassid = t.tableoid AND refobjid IN (t.oid, typarray)
				JOIN pg_class holder ON (classid, objid) = (holder.tableoid, holder.oid)
				WHERE t.oid = rel.reltype AND holder.relkind <> 'v'),
		 'Change that column to jsonb first.'),
		(job.online, (SELECT format('has rule %I, which the backfill would set off', rulename) FROM pg_rewrite
					  WHERE (ev_class, ev_type) = (c.tab, '2') LIMIT 1),
		 'Drop the rule meanwhile' || offline),
		(job.online, (SELECT format('has constraint %I, which is not valid and could stop the backfill', conname)
					  FROM pg_constraint WHERE conrelid = c.tab AND contype IN ('c', 'n') AND NOT convalidated
						AND conname !~ '^ksid_[0-9a-f]{8}_' LIMIT 1),
		 'Validate it' || offline),
		(job.online AND row_security_active(c.tab),
		 (SELECT format('has restrictive policy %I, which could hide rows from the backfill', polname)
		  FROM pg_policy WHERE polrelid = c.tab AND NOT polpermissive LIMIT 1),
		 'Convert as a role with BYPASSRLS' || offline),
		(job.online AND c.is_leaf AND pg_get_replica_identity_index(c.tab) IS NULL,
		 (SELECT format('has no replica identity index, so publication %I would stop the backfill', pubname)
		  FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid
		  WHERE pubupdate AND (prrelid = c.tab OR prrelid IN (SELECT pg_partition_ancestors(c.tab))) LIMIT 1),
		 'Give it a primary key' || offline),
		(job.online, (SELECT format('has trigger %I, which takes the columns by position', min(tgname))
					  FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
					  WHERE tgrelid = c.tab AND prosrc ~* '(select|values\s*\(|,)\s*(new|old)\.\*\s*([,;)]|from\M)'
					  HAVING count(*) > 0),
		 'Name the columns in its function, in place of NEW.* and OLD.*' || offline)
	) AS test (applies, problem, hint)
	WHERE applies AND problem IS NOT NULL AND job.target <> 'undo' LIMIT 1;

	IF FOUND THEN
		RAISE feature_not_supported USING HINT = refusal.hint,
			MESSAGE = format('cannot convert %s: table %s %s', job.title, refusal.tab, refusal.problem);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_vet_tables(ksid_conversion_job)
	IS 'internal: refuses tables that cannot be converted';

-- These refusals depend on more than the schema, so a statement that was made earlier, or on
-- another database, must make them again.
CREATE FUNCTION ksid_conversion_vet_surroundings(INOUT job ksid_conversion_job)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	query		text;
	refusal		record;
BEGIN
	IF job.mode NOT IN ('online', 'offline') THEN
		RETURN;
	END IF;

	-- A change of type is not replicated, and only uuid and ulid hold the same values.  A
	-- subscriber's slot may be on a standby, where we cannot see it.  Column lists came with
	-- PostgreSQL 15, so they are read through JSON.
	--
	-- The statements call the job's functions by name, so no one else may have such a name.
	SELECT format($query$
		SELECT %L || problem AS message, hint FROM (
			SELECT 'table ' || tab || ' ' || problem, hint
			FROM (VALUES %s) AS c (tab, col, respelled, unreadable), LATERAL (
				SELECT min(quote_ident(pubname)) FILTER (WHERE list IS NULL) AS whole,
					min(quote_ident(pubname)) FILTER (WHERE list IS NULL OR to_jsonb(t) -> 'attnames' ? col) AS with_column
				FROM pg_publication_tables t JOIN pg_publication p USING (pubname)
				LEFT JOIN LATERAL (SELECT to_jsonb(r) ->> 'prattrs' FROM pg_publication_rel r
								   WHERE (prpubid, prrelid) = (p.oid, tab)) AS listed (list) ON true
				WHERE quote_ident(schemaname) || '.' || quote_ident(tablename) = tab::text
			) AS publication, LATERAL (VALUES
				(respelled AND (current_setting('wal_level') = 'logical'
					OR EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database())),
				 'is in publication ' || with_column || ', whose subscribers would keep the old values',
				 'Take the table out of the publication, convert it, and have the subscribers copy it anew.'),
				(%s, 'is in publication ' || whole || ', whose subscribers would stop at the working column',
				 'Give the table a column list in the publication, or use online => false.'),
				(unreadable AND EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = tab),
				 'is filled by a subscription, which would go on sending the old values',
				 'Convert the publisher''s table, and copy it anew.')
			) AS test (applies, problem, hint)
			WHERE applies AND problem IS NOT NULL
			UNION ALL
			SELECT pg_describe_object(p.tableoid, p.oid, 0) || ' belongs to ' || proowner::regrole,
				'Drop it. The conversion needs its name.'
			FROM pg_proc p JOIN pg_class ON pg_class.oid = %L::regclass
			WHERE starts_with(proname, %L) AND pronamespace = relnamespace AND proowner <> relowner
		) AS refusals (problem, hint) LIMIT 1$query$,
		format('cannot convert %s: ', job.title),
		string_agg(format('(%L::regclass, %L, %s, %s)', tab, name,
			(old_type NOT IN ('uuid', (job.home || '.ulid')::regtype))::text,
			(job.numbered OR old_type = 'bytea'::regtype)::text), ', '),
		job.online::text, job.tab, job.tag || '_')
	INTO query FROM unnest(job.columns) WHERE NOT is_copy;

	FOR refusal IN EXECUTE query LOOP
		RAISE feature_not_supported USING MESSAGE = refusal.message, HINT = refusal.hint;
	END LOOP;
	job.guard := format(E'FOR ksid_refusal IN %s\nLOOP\n'
		'\tRAISE feature_not_supported USING MESSAGE = ksid_refusal.message, HINT = ksid_refusal.hint;\nEND LOOP;\n', query);
END $$;
COMMENT ON FUNCTION ksid_conversion_vet_surroundings(ksid_conversion_job)
	IS 'internal: refuses a conversion that would harm replication, or call a stranger''s function';

--
-- ksid_conversion(): finding what depends on the columns
--

-- The fields from "remove" on hold SQL.  Each statement ends in a semicolon and a new line.
CREATE TYPE ksid_conversion_part AS (
	kind		text,
	classid		regclass,
	objid		oid,
	subid		integer,
	state		text,		-- changes if anyone alters the object
	rank		integer,	-- parts are restored in this order, and removed in the reverse
	tab			regclass,	-- the table or view to lock
	problem		text,		-- why it cannot be carried over
	hint		text,
	twin		text,		-- the index that an online conversion builds to replace it
	remove		text,		-- before the columns change
	restore		text,		-- after they have
	trial		text,		-- the same on empty stand-ins, for the rehearsal
	build		text,		-- online: what follows ON in the twin's definition
	probe		text,		-- online: a condition that the new values must meet
	validate	text,		-- online: after the swap, while others write
	finish		text		-- online: after that, under the locks again
);
COMMENT ON TYPE ksid_conversion_part IS 'internal: an object that a conversion carries over';
COMMENT ON TYPE ksid_conversion_part[] IS 'internal: array of ksid_conversion_part';

-- The query that lists the parts.  It is returned as text because the statements run it too:
-- they restore each object as it was when they were made, so they must notice a later change.
--
-- It follows pg_depend from the columns, and online adds the update triggers (bit 16 of tgtype),
-- without the condition that a conversion gives them.  It leaves out what any conversion has
-- made, and the triggers and constraints that the server makes for others.
CREATE FUNCTION ksid_conversion_survey(job ksid_conversion_job) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	RETURN format($query$
		WITH RECURSIVE used (class, id, subid) AS (
			SELECT seed.* FROM pg_attribute, LATERAL (
				SELECT 'pg_class'::regclass, attrelid, attnum::integer
				UNION
				SELECT tableoid, oid, 0 FROM pg_trigger WHERE %L AND tgrelid = attrelid AND tgtype & 16 > 0
			) AS seed (class, id, subid)
			WHERE (attrelid, attname) IN (VALUES %s)
			UNION
			SELECT CASE WHEN r.oid IS NULL THEN classid::regclass ELSE 'pg_class' END, coalesce(ev_class, objid), objsubid
			FROM used JOIN pg_depend ON (refclassid, refobjid) = (class, id) AND subid IN (0, refobjsubid)
			LEFT JOIN pg_rewrite r ON (classid, objid, rulename) = (r.tableoid, r.oid, '_RETURN'))
		SELECT class, id, subid, concat(object, CASE class
			WHEN 'pg_class'::regclass THEN (
				SELECT concat(pg_get_indexdef(id), pg_get_viewdef(id),
					(SELECT (indisreplident, indisclustered) FROM pg_index WHERE indexrelid = id),
					CASE relkind WHEN 'v' THEN (relowner::regrole, reloptions, coalesce(relacl, acldefault('r', relowner))) END,
					ARRAY(SELECT (attname, attnotnull, attacl) FROM pg_attribute
						  WHERE attrelid = id AND (attnum = subid OR relkind = 'v') ORDER BY attnum))
				FROM pg_class WHERE oid = id)
			WHEN 'pg_attrdef'::regclass THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE oid = id)
			WHEN 'pg_constraint'::regclass THEN pg_get_constraintdef(id)
			WHEN 'pg_trigger'::regclass THEN (
				SELECT tgenabled::text || regexp_replace(regexp_replace(pg_get_triggerdef(id),
					'current_setting..ksid_conversion.*?NOT TRUE', ''), 'WHEN|AND|[() ]', '', 'g')
				FROM pg_trigger WHERE oid = id)
			WHEN 'pg_policy'::regclass THEN (
				SELECT concat(polcmd, polpermissive, polroles::regrole[],
					pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
				FROM pg_policy WHERE oid = id)
			WHEN 'pg_publication_rel'::regclass THEN (
				SELECT string_agg(named, ',' ORDER BY named)
				FROM pg_depend, pg_describe_object(refclassid, refobjid, refobjsubid) AS named
				WHERE (classid, objid) = (class, id)) END,
			ARRAY(SELECT description FROM pg_description
				  WHERE (classoid, objoid) = (class, id) AND subid IN (0, objsubid) ORDER BY objsubid))
		FROM used, pg_describe_object(class, id, subid) AS object
		WHERE object !~ 'ksid_[0-9a-f]{8}_' AND NOT EXISTS (
			SELECT FROM pg_trigger
			WHERE (tableoid, oid) = (class, id) AND tgisinternal AND (tgconstrindid <> 0 OR tgparentid = 0)
			UNION ALL
			SELECT FROM pg_constraint k LEFT JOIN pg_constraint parent ON parent.oid = k.conparentid
			WHERE (k.tableoid, k.oid) = (class, id) AND (k.contype = 'n' OR k.confrelid <> parent.confrelid))$query$,
		job.online,
		(SELECT coalesce(string_agg(format('(%L::regclass, %L)', tab, name), ', '), '(0, NULL)')
		 FROM unnest(job.columns) WHERE NOT is_copy));
END $$;
COMMENT ON FUNCTION ksid_conversion_survey(ksid_conversion_job)
	IS 'internal: the query for what depends on a conversion''s columns';

-- Whatever is of no kind named here is refused.
CREATE FUNCTION ksid_conversion_find_parts(job ksid_conversion_job, survey text, OUT part ksid_conversion_part)
RETURNS SETOF ksid_conversion_part
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	FOR part.classid, part.objid, part.subid, part.state IN EXECUTE survey LOOP
		part.kind := CASE part.classid
			WHEN 'pg_class'::regclass THEN (
				SELECT CASE WHEN (part.objid, part.subid) IN (SELECT tab, attnum FROM unnest(job.columns)) THEN 'column'
							WHEN relkind IN ('i', 'I') THEN 'index'
							WHEN relkind = 'v' AND relpersistence <> 't' THEN CASE part.subid WHEN 0 THEN 'view' END
							WHEN relkind = 'S' THEN 'sequence' END
				FROM pg_class WHERE oid = part.objid)
			WHEN 'pg_constraint'::regclass THEN (
				SELECT CASE WHEN contype IN ('c', 'f') AND conrelid <> 0 THEN 'constraint'
							WHEN contype IN ('p', 'u', 'x', 't') THEN 'included' END
				FROM pg_constraint WHERE oid = part.objid)
			WHEN 'pg_attrdef'::regclass THEN (
				SELECT 'included' FROM pg_attrdef JOIN pg_class ON pg_class.oid = adrelid
				WHERE pg_attrdef.oid = part.objid
					AND (relkind = 'v' OR (adrelid, adnum) IN (SELECT tab, attnum FROM unnest(job.columns))))
			WHEN 'pg_type'::regclass THEN (
				SELECT 'included' FROM pg_depend
					WHERE (classid, objid, deptype) = (part.classid, part.objid, 'i') LIMIT 1)
			WHEN 'pg_trigger'::regclass THEN 'trigger'
			WHEN 'pg_policy'::regclass THEN 'policy'
			WHEN 'pg_statistic_ext'::regclass THEN 'statistics'
			WHEN 'pg_publication_rel'::regclass THEN 'publication' END;

		-- An "included" part comes back with another.  Only its comment is its own.
		part.rank := 9000;
		part.problem := CASE
			WHEN part.kind IS NULL THEN 'depends on a column that would change'
			WHEN EXISTS (SELECT FROM pg_depend
				WHERE (classid, objid) = (part.classid, part.objid) AND deptype IN ('e', 'x'))
				THEN 'belongs to an extension'
			WHEN EXISTS (SELECT FROM pg_seclabel
				WHERE (classoid, objoid) = (part.classid, part.objid) AND part.subid IN (0, objsubid))
				THEN 'has a security label' END;
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_find_parts(ksid_conversion_job, text)
	IS 'internal: lists what depends on a conversion''s columns';

--
-- ksid_conversion(): how each kind of object is removed and restored
--
-- The rehearsal's stand-in for a table or view is pg_temp.ksid_<its OID>.
--

CREATE FUNCTION ksid_conversion_of_column(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	c			record;
	alter_it	text;
	new_default text;
	calls		"char"[];	-- the volatility of the old default's functions
	not_null	pg_constraint;
BEGIN
	SELECT a.*, is_key, is_top, adbin, pg_get_expr(adbin, adrelid) AS old_default INTO c
	FROM unnest(job.columns) col
	JOIN pg_attribute a ON (attrelid, a.attnum) = (tab, col.attnum)
	LEFT JOIN pg_attrdef ON (adrelid, adnum) = (tab, col.attnum)
	WHERE (tab, col.attnum) = (part.objid, part.subid) AND NOT is_copy;

	part.tab := part.objid;
	part.rank := 100 + (SELECT count(*) FROM pg_partition_ancestors(part.tab));
	alter_it := format('ALTER TABLE ONLY %s ALTER %I ', part.tab, c.attname);

	IF c.attidentity <> '' AND c.is_top THEN
		part.remove := format(E'ALTER TABLE %s ALTER %I DROP IDENTITY;\n', part.tab, c.attname);
	ELSIF c.old_default IS NOT NULL THEN
		part.remove := alter_it || E'DROP DEFAULT;\n';
	END IF;

	calls := ARRAY(SELECT provolatile FROM regexp_matches(c.adbin::text, ':funcid (\d+)', 'g') AS id
				   JOIN pg_proc ON oid = id[1]::oid);

	-- The generator is for a column that made its own IDs, or that each row needs a new one in.
	-- It must not fill in for a missing reference, or for a default that reads the session's user.
	IF c.is_key AND NOT EXISTS (
		SELECT FROM pg_constraint WHERE (conrelid, contype) = (part.tab, 'f') AND c.attnum = ANY (conkey))
		AND (job.numbered OR 'v' = ANY (calls) OR ('s' <> ALL (calls) AND c.attnotnull AND EXISTS (
			SELECT FROM pg_index WHERE (indrelid, indnkeyatts, indkey[0]) = (part.tab, 1, c.attnum) AND indisunique)))
	THEN
		new_default := format('%s.%s_generate()', job.home, coalesce(nullif(job.target, 'uuid'), 'uuidv7'));
	ELSIF NOT job.numbered THEN
		new_default := '(' || c.old_default || ')::' || job.new_type;
		part.trial := 'EXPLAIN SELECT ' || new_default;
	END IF;
	part.restore := alter_it || 'SET DEFAULT ' || new_default || E';\n';

	-- Online the column is a new one.  From PostgreSQL 18, NOT NULL is a constraint with a name.
	IF job.online THEN
		SELECT * INTO not_null FROM pg_constraint WHERE (conrelid, contype, conkey) = (part.tab, 'n', ARRAY[c.attnum]);
		IF not_null.conislocal THEN
			part.restore := concat(part.restore,
				format(E'ALTER TABLE %s ADD CONSTRAINT %I %s;\nCOMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L;\n',
					part.tab, not_null.conname, pg_get_constraintdef(not_null.oid),
					obj_description(not_null.oid, 'pg_constraint')));
		ELSIF c.attnotnull AND NOT FOUND THEN
			part.restore := concat(part.restore, format(E'ALTER TABLE %s ALTER %I SET NOT NULL;\n', part.tab, c.attname));
		END IF;
		part.restore := concat(part.restore,
			alter_it || 'SET STATISTICS ' || nullif(c.attstattarget, -1) || E';\n',
			alter_it || 'SET (' || array_to_string(c.attoptions, ', ') || E');\n');
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_column(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over a column''s default and settings';

CREATE FUNCTION ksid_conversion_of_sequence(INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	-- An identity's sequence goes with the identity.
	part.rank := 0;
	part.remove := format(E'DROP SEQUENCE %s;\n', part.objid::regclass)
		FROM pg_depend WHERE (classid, objid, deptype) = (part.classid, part.objid, 'a');
END $$;
COMMENT ON FUNCTION ksid_conversion_of_sequence(ksid_conversion_part)
	IS 'internal: drops a serial column''s sequence';

-- An index, with the constraint that it serves.  As in a dump, each partition's index is made
-- first and then attached, so that it keeps its name.
CREATE FUNCTION ksid_conversion_of_index(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	index		CONSTANT regclass := part.objid;
	i			record;
	create_it	text;
	method_on	text;		-- the definition from USING on
	predicate	text;
BEGIN
	SELECT x.*, relname, relkind, relnamespace, relispartition, spcname, conname, contype, condeferrable, condeferred,
		pg_get_constraintdef(k.oid) AS constraint_def INTO i
	FROM pg_index x JOIN pg_class c ON c.oid = indexrelid
	LEFT JOIN pg_tablespace t ON t.oid = reltablespace
	LEFT JOIN pg_constraint k ON conindid = indexrelid AND contype IN ('p', 'u', 'x')
	WHERE indexrelid = index;

	part.tab := i.indrelid;
	part.rank := 299 - (SELECT count(*) FROM pg_partition_ancestors(index));
	IF NOT i.indisvalid THEN
		part.problem := 'is not valid';
		part.hint := 'Drop it or finish it.';
	ELSIF job.online AND (i.indisexclusion OR i.condeferrable) THEN
		part.problem := 'serves an exclusion or deferrable constraint, which cannot be built while others write';
		part.hint := 'Drop the constraint meanwhile, or use online => false.';
	END IF;

	create_it := CASE WHEN i.indisunique THEN 'CREATE UNIQUE INDEX' ELSE 'CREATE INDEX' END;
	predicate := coalesce(' WHERE ' || pg_get_expr(i.indpred, i.indrelid), '');
	method_on := substr(pg_get_indexdef(index), 1 + length(format('%s %I ON %s%s ',
		create_it, i.relname, CASE i.relkind WHEN 'I' THEN 'ONLY ' END, part.tab)));
	method_on := concat(left(method_on, length(method_on) - length(predicate)),
		' TABLESPACE ' || quote_ident(i.spcname), predicate);

	part.trial := CASE WHEN i.conname IS NULL THEN format('CREATE INDEX ON pg_temp.ksid_%s %s', i.indrelid, method_on)
		ELSE format('ALTER TABLE pg_temp.ksid_%s ADD %s', i.indrelid, i.constraint_def) END;
	part.remove := CASE WHEN i.relispartition THEN NULL
		WHEN i.conname IS NULL THEN format(E'DROP INDEX %s;\n', index)
		ELSE format(E'ALTER TABLE %s DROP CONSTRAINT %I;\n', part.tab, i.conname) END;

	IF i.conname IS NOT NULL AND (i.relkind = 'I' OR i.indisexclusion) THEN
		part.restore := format(E'ALTER TABLE ONLY %s ADD CONSTRAINT %I %s;\n', part.tab, i.conname, i.constraint_def)
			|| coalesce(format('ALTER INDEX %s SET TABLESPACE ', index) || quote_ident(i.spcname) || E';\n', '');
	ELSE
		IF job.online AND i.relkind = 'i' THEN
			part.twin := job.tag || '_'
				|| left(encode(sha256(convert_to(i.relname || create_it || method_on, 'UTF8')), 'hex'), 12);
			part.build := method_on;
			part.restore := format(E'ALTER INDEX %s.%s RENAME TO %I;\n', i.relnamespace::regnamespace,
				part.twin, i.relname)
				|| coalesce((SELECT string_agg(format(E'ALTER TABLE %s RENAME %s TO %I;\n', index, shadow, name), '')
							 FROM unnest(job.columns)
							 WHERE tab = part.tab AND attnum = ANY (i.indkey) AND NOT is_copy), '');
		ELSE
			part.restore := format(E'%s %I ON ONLY %s %s;\n', create_it, i.relname, part.tab, method_on);
		END IF;
		IF i.conname IS NOT NULL THEN
			part.restore := part.restore || format(E'ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I%4$s;\n',
				part.tab, i.conname, CASE i.contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END,
				CASE WHEN i.condeferred THEN ' INITIALLY DEFERRED' WHEN i.condeferrable THEN ' DEFERRABLE' END);
		END IF;
	END IF;

	part.restore := concat(part.restore,
		(SELECT string_agg(format(E'ALTER INDEX %s ATTACH PARTITION %s;\n', index, child), '' ORDER BY child::text)
		 FROM (SELECT inhrelid::regclass FROM pg_inherits WHERE inhparent = index) AS children (child)),
		(SELECT string_agg(format(E'ALTER INDEX %s ALTER %s SET STATISTICS %s;\n', index, attnum, attstattarget), '')
		 FROM pg_attribute WHERE attrelid = index AND attstattarget >= 0),
		CASE WHEN i.indisreplident
			THEN format(E'ALTER TABLE ONLY %s REPLICA IDENTITY USING INDEX %I;\n', part.tab, i.relname) END,
		CASE WHEN i.indisclustered THEN format(E'ALTER TABLE %s CLUSTER ON %I;\n', part.tab, i.relname) END);
END $$;
COMMENT ON FUNCTION ksid_conversion_of_index(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over an index';

-- A check or a foreign key.  Online it comes back NOT VALID, which reads no rows but binds
-- new ones, and is validated after the swap.
CREATE FUNCTION ksid_conversion_of_constraint(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	k			pg_constraint;
	add_it		text;
	outside		text;
BEGIN
	SELECT * INTO k FROM pg_constraint WHERE oid = part.objid;
	part.tab := k.conrelid;
	IF k.contype = 'c' AND k.coninhcount > 0 THEN
		RETURN;
	END IF;

	part.rank := 399 - (SELECT count(*) FROM pg_partition_ancestors(part.tab));
	add_it := format('ALTER TABLE %s ADD CONSTRAINT %I %s', part.tab, k.conname, pg_get_constraintdef(k.oid));
	IF k.conparentid = 0 THEN
		part.remove := format(E'ALTER TABLE %s DROP CONSTRAINT %I;\n', part.tab, k.conname);
	END IF;

	IF NOT (job.online AND k.convalidated) THEN
		part.restore := add_it || E';\n';
	ELSIF k.contype = 'f' AND (SELECT relkind = 'p' FROM pg_class WHERE oid = part.tab) THEN
		-- Before 18 this cannot be NOT VALID.  It adopts the partitions' keys once they are valid.
		part.finish := add_it || E';\n';
	ELSE
		part.restore := add_it || E' NOT VALID;\n';
		part.validate := format(E'ALTER TABLE %s VALIDATE CONSTRAINT %I;\n', part.tab, k.conname);
		part.probe := pg_get_expr(k.conbin, k.conrelid);
	END IF;

	IF k.contype = 'c' THEN
		part.trial := format('ALTER TABLE pg_temp.ksid_%s ADD CHECK (%s)', k.conrelid,
			pg_get_expr(k.conbin, k.conrelid));
		RETURN;
	END IF;

	SELECT format('%s.%I', k.confrelid::regclass, attname) INTO outside
	FROM unnest(k.conkey, k.confkey) AS pair (child, parent)
	JOIN pg_attribute ON (attrelid, attnum) = (k.confrelid, parent)
	WHERE (k.conrelid, child) IN (SELECT tab, attnum FROM unnest(job.columns))
		AND (k.confrelid, parent) NOT IN (SELECT tab, attnum FROM unnest(job.columns))
		AND (atttypid <> job.new_type OR job.numbered);
	IF FOUND THEN
		part.problem := format('refers to %s, which would not change', outside);
		part.hint := format('Convert %s instead. If both are keys, give one a foreign key to the other.', outside);
	ELSIF job.numbered AND NOT k.convalidated THEN
		part.problem := 'is not valid, and a number with no row has no new ID';
		part.hint := 'Validate it first.';
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_constraint(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over a check or a foreign key';

CREATE FUNCTION ksid_conversion_of_view(INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	view		pg_class;
	query		CONSTANT text := pg_get_viewdef(part.objid);
BEGIN
	SELECT * INTO view FROM pg_class WHERE oid = part.objid;
	part.tab := part.objid;

	-- A view stands on more relations than does any view beneath it.
	WITH RECURSIVE beneath (id) AS (
		SELECT part.objid
		UNION
		SELECT refobjid FROM beneath JOIN pg_rewrite r ON ev_class = id
		JOIN pg_depend ON (classid, objid, refclassid) = (r.tableoid, r.oid, part.classid))
	SELECT 1000 + count(*) INTO part.rank FROM beneath;

	part.remove := format(E'DROP VIEW %s;\n', part.tab);
	SELECT format('CREATE VIEW pg_temp.ksid_%s AS %s', part.objid, query)
			|| concat(string_agg('ALTER VIEW pg_temp.ksid_' || part.objid || set_default, '')),
		format(E'CREATE VIEW %s%s AS\n%s\nALTER VIEW %1$s OWNER TO %4$s;\n', part.tab,
				' WITH (' || array_to_string(view.reloptions, ', ') || ')', query, view.relowner::regrole)
			|| concat(string_agg('ALTER VIEW ' || part.tab || set_default, ''))
	INTO part.trial, part.restore
	FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum),
		format(E' ALTER %I SET DEFAULT %s;\n', attname, pg_get_expr(adbin, adrelid)) AS set_default
	WHERE adrelid = part.tab;

	IF NOT has_schema_privilege(view.relowner, view.relnamespace, 'CREATE')
		AND current_setting('is_superuser') = 'off' THEN
		part.problem := format('belongs to %s, who may not create it again', view.relowner::regrole);
		part.hint := format('Grant that role CREATE on schema %s.', view.relnamespace::regnamespace);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_view(ksid_conversion_part) IS 'internal: carries over a view';

-- Only a superuser can silence triggers for one session.  So while a table has the working
-- column of any conversion, its update triggers get a condition that passes over the backfill.
CREATE FUNCTION ksid_conversion_of_trigger(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	sql			CONSTANT text := $re$(?:[^'"]|'[^']*'|"[^"]*")*$re$;
	t			pg_trigger;
	pieces		text[];
	condition	text;
BEGIN
	SELECT * INTO t FROM pg_trigger WHERE oid = part.objid;
	part.tab := t.tgrelid;
	part.rank := 8000 + (SELECT count(*) FROM pg_partition_ancestors(part.tab));

	IF t.tgparentid = 0 THEN
		pieces := regexp_match(pg_get_triggerdef(t.oid),
			format('^(%1$s FOR EACH (?:ROW|STATEMENT))(?: WHEN \((%1$s)\))?( EXECUTE FUNCTION %1$s)$', sql));
		condition := regexp_replace(pieces[2],
			'\(\(\(current_setting\(''ksid_conversion\.working''.*? IS NOT TRUE\)', '');
		condition := nullif(regexp_replace(condition, '^\( AND ', '('), '');

		part.trial := format('CREATE VIEW pg_temp.ksid_%s AS SELECT FROM %s old, %2$s new WHERE ', t.oid, part.tab)
			|| condition;
		part.remove := format(E'DROP TRIGGER %I ON %s;\n', t.tgname, part.tab);
		part.restore := concat(pieces[1], ' WHEN (' || condition || ')', pieces[3], E';\n');

		-- An update trigger, and not INSTEAD OF.
		IF t.tgtype & 16 > 0 AND t.tgtype & 64 = 0 AND (job.online OR condition IS DISTINCT FROM pieces[2]) THEN
			part.restore := format(
				E'IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = %L::regclass::oid AND attname ~ ''^ksid_[0-9a-f]{8}_'') THEN\n'
				'\t%s WHEN (%s IS NOT TRUE%s)%s;\nELSE\n\t%sEND IF;\n',
				part.tab, pieces[1], job.working, ' AND (' || condition || ')', pieces[3], part.restore);
		END IF;
	END IF;

	part.restore := concat(part.restore, format('ALTER TABLE ONLY %s ', part.tab)
		|| CASE t.tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' END
		|| format(E' TRIGGER %I;\n', t.tgname));
END $$;
COMMENT ON FUNCTION ksid_conversion_of_trigger(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over a trigger';

CREATE FUNCTION ksid_conversion_of_policy(INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	SELECT polrelid,
		format('CREATE VIEW pg_temp.ksid_%s AS SELECT FROM %s WHERE %s', oid, polrelid::regclass,
			concat_ws(' AND ', qual, with_check)),
		format(E'DROP POLICY %I ON %s;\n', polname, polrelid::regclass),
		format(E'CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s;\n', polname, polrelid::regclass,
			CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
			CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE'
				ELSE 'ALL' END,
			CASE polroles WHEN '{0}' THEN 'PUBLIC' ELSE array_to_string(polroles::regrole[], ', ') END,
			' USING (' || qual || ')', ' WITH CHECK (' || with_check || ')')
	INTO part.tab, part.trial, part.remove, part.restore
	FROM pg_policy, pg_get_expr(polqual, polrelid) AS qual, pg_get_expr(polwithcheck, polrelid) AS with_check
	WHERE oid = part.objid;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_policy(ksid_conversion_part) IS 'internal: carries over a policy';

CREATE FUNCTION ksid_conversion_of_statistics(INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	SELECT stxrelid,
		format('CREATE VIEW pg_temp.ksid_%s AS SELECT ROW(%s) IS NULL FROM %s', oid,
			pg_get_statisticsobjdef_columns(oid), stxrelid::regclass),
		format(E'DROP STATISTICS %s;\n', name),
		concat(pg_get_statisticsobjdef(oid), format(E';\nALTER STATISTICS %s OWNER TO %s;\n', name, stxowner::regrole),
			'ALTER STATISTICS ' || name || ' SET STATISTICS ' || nullif(stxstattarget, -1) || E';\n'),
		CASE WHEN NOT pg_has_role(stxowner, 'USAGE') THEN format('belongs to %s', stxowner::regrole)
			ELSE part.problem END
	INTO part.tab, part.trial, part.remove, part.restore, part.problem
	FROM pg_statistic_ext, format('%s.%I', stxnamespace::regnamespace, stxname) AS name
	WHERE oid = part.objid;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_statistics(ksid_conversion_part)
	IS 'internal: carries over extended statistics';

-- A table's entry depends on a column only by a column list or a row filter, from PostgreSQL 15.
CREATE FUNCTION ksid_conversion_of_publication(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	p			record;
BEGIN
	SELECT pubname, pubowner, prrelid, prattrs, prqual::text AS tree, pg_get_expr(prqual, prrelid) AS filter INTO p
	FROM pg_publication_rel r JOIN pg_publication ON pg_publication.oid = prpubid WHERE r.oid = part.objid;

	part.tab := p.prrelid;
	part.remove := format(E'ALTER PUBLICATION %I DROP TABLE ONLY %s;\n', p.pubname, part.tab);
	part.restore := format(E'ALTER PUBLICATION %I ADD TABLE ONLY %s%s%s;\n', p.pubname, part.tab,
		(SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')'
		 FROM pg_attribute WHERE attrelid = part.tab AND attnum = ANY (p.prattrs)),
		' WHERE (' || p.filter || ')');

	IF NOT pg_has_role(p.pubowner, 'USAGE') THEN
		part.problem := format('belongs to %s', p.pubowner::regrole);
		part.hint := 'Convert as a member of both owners'' roles.';
	ELSIF EXISTS (SELECT FROM unnest(job.columns)
				  WHERE tab = part.tab AND p.tree ~ format(':varattno %s ', attnum)) THEN
		part.problem := 'filters rows by a column that would change';
		part.hint := 'A row filter cannot use ksid''s types. Filter by another column.';
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_of_publication(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over a publication''s column list';

--
-- ksid_conversion(): fitting the definitions to the new type, and trying them out
--

-- Adds the comments and privileges of an object that is made anew.
CREATE FUNCTION ksid_conversion_decorate(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	rel			pg_class;
	comments	text;
	grants		text;
	regranted	boolean;
BEGIN
	SELECT * INTO rel FROM pg_class WHERE oid = part.tab;
	IF NOT pg_has_role(rel.relowner, 'USAGE') THEN
		part.problem := format('needs the rights of %s', rel.relowner::regrole);
		part.hint := 'Convert as a member of both owners'' roles.';
	END IF;
	IF part.kind = 'sequence' OR (part.kind = 'column' AND NOT job.online) THEN
		RETURN;
	END IF;

	SELECT string_agg(format(E'COMMENT ON %s %s IS %L;\n',
			upper(regexp_replace(type, '^\w+ (?=column|constraint)| object$', '')), identity, description),
				'' ORDER BY objsubid)
	INTO comments
	FROM pg_description, pg_identify_object(classoid, objoid, objsubid)
	WHERE (classoid, objoid) = (part.classid, part.objid) AND part.subid IN (0, objsubid);

	IF part.kind IN ('view', 'column') THEN
		SELECT string_agg(format(E'GRANT %s%s ON %s TO %s%s;\n', privilege_type,
			' (' || quote_ident(attname) || ')', part.tab,
				CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
				CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), '' ORDER BY attnum, ordinality),
			bool_or(grantor <> rel.relowner)
		INTO grants, regranted
		FROM (SELECT attnum, attname, attacl FROM pg_attribute WHERE attrelid = part.tab AND part.subid IN (0, attnum)
			  UNION ALL
			  SELECT 0, NULL, coalesce(rel.relacl, acldefault('r', rel.relowner)) WHERE part.kind = 'view') AS lists,
			aclexplode(attacl) WITH ORDINALITY;
	END IF;

	-- Default privileges may give a new view more than the old one had.
	IF part.kind = 'view' THEN
		SELECT format(E'REVOKE ALL ON %s FROM %s;\n%s', part.tab, string_agg(role, ', ' ORDER BY role), grants)
			INTO grants
		FROM (SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
			  FROM pg_default_acl, aclexplode(defaclacl) WHERE defaclobjtype = 'r'
			  UNION SELECT rel.relowner::regrole::text) AS roles (role);
	END IF;
	IF regranted THEN
		part.problem := 'has privileges that someone other than its owner granted';
		part.hint := 'Revoke them, and grant them again afterwards.';
	END IF;

	IF part.finish IS NULL THEN
		part.restore := concat(part.restore, comments, grants);
	ELSE
		part.finish := concat(part.finish, comments);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_decorate(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: carries over comments and privileges';

-- Refuses a view or policy that would be accepted afterwards, but with another meaning.
CREATE FUNCTION ksid_conversion_vet_query(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	alias		CONSTANT text := ' ([a-z_]\w*|(?:"[^"]*")+)';
	uses		pg_depend[];
	culprit		text;
BEGIN
	IF part.kind NOT IN ('view', 'policy') OR part.kind IS NULL THEN
		RETURN;
	END IF;
	uses := ARRAY(SELECT d FROM pg_depend d WHERE (classid, objid) IN (
		SELECT part.classid::oid, part.objid
		UNION ALL
		SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = part.objid AND part.kind = 'view'));

	-- A list of column aliases goes by position, and the server prints one for each function in FROM.
	SELECT tab INTO culprit FROM unnest(job.columns) JOIN pg_class ON oid = tab
	WHERE job.online AND (part.trial ~ (regexp_replace(tab::text, '\W', '\\\&', 'g') || alias || '\(') OR EXISTS (
		SELECT FROM unnest(uses) LEFT JOIN pg_proc p ON (refclassid, refobjid) = (p.tableoid, p.oid)
		WHERE prorettype = reltype OR (refclassid, refobjid) = ('pg_type'::regclass, reltype)));
	IF FOUND THEN
		part.problem := format('takes the columns of %s by position, and their order would change', culprit);
		part.hint := 'Drop it and create it again afterwards, or use online => false.';
	END IF;

	-- ksid_conversion_retype() goes by name, so it would take the cast off this column too.
	SELECT format('%s.%I', attrelid::regclass, attname) INTO culprit
	FROM unnest(uses) JOIN pg_class rel ON (refclassid, refobjid) = (rel.tableoid, rel.oid)
	JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid),
		regexp_matches(part.trial,
			format('%s(?:%s)?', regexp_replace(attrelid::regclass::text, '\W', '\\\&', 'g'), alias), 'g') AS named
	WHERE attname = ANY (job.aliases) AND atttypid <> ALL ('{text, varchar, bpchar}'::regtype[])
		AND (strpos(part.trial, format('(%s.%I)::text', coalesce(named[1], quote_ident(relname)), attname)) > 0
			OR (attrelid = part.tab AND strpos(part.trial, format('(%I)::text', attname)) > 0));
	IF FOUND THEN
		part.problem := format('uses %s as text', culprit);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_vet_query(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: refuses a query whose meaning would change';

-- The server prints a definition with what the old type needed spelled out.  This takes that away.
CREATE FUNCTION ksid_conversion_retype(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	unquoted	CONSTANT text := $re$(?=(?:[^'"]|'[^']*'|"[^"]*")*$)$re$;
	identifier	CONSTANT text := '(?:\w+|(?:"[^"]*")+)';
	comparison	CONSTANT text := '(?:[<>]=?|=|<>|IS DISTINCT FROM|IN)';
	c			record;
	mention		text;
	edits		text[];
BEGIN
	FOR c IN SELECT DISTINCT alias AS name, old_type FROM unnest(job.columns), unnest(job.aliases) AS alias
			 WHERE strpos(part.trial, quote_ident(alias)) > 0
				AND ((tab, name) = (part.tab, alias) OR part.kind IN ('view', 'policy')) LOOP
		mention := format('(?<![\w".])((?:%s\.)?%s)(?![\w"])', identifier,
			regexp_replace(quote_ident(c.name), '\W', '\\\&', 'g'));
		-- A varchar is compared as text, and ulid's operators are named with their schema.
		edits := CASE
			WHEN c.old_type IN ('varchar', 'bpchar') THEN ARRAY[
				[format('\(%s\)::text(?= %s )', mention, comparison), '\1'],
				[format('(?<= %s )\(%s\)::text', comparison, mention), '\1']]
			WHEN job.target = 'uuid' THEN ARRAY[
				[format('%s OPERATOR\(%s\.(%s)\)', mention, identifier, comparison), '\1 \2'],
				[format('OPERATOR\(%s\.(%s)\) %s', identifier, comparison, mention), '\1 \2']] END;

		-- Without its cast, a literal is read as the new type, and so is checked.
		IF job.target <> 'uuid' THEN
			edits := edits
				|| ARRAY[[format('%s( %s ''[^'']*'')::(?:text|bpchar|uuid)\M', mention, comparison), '\1\2']];
		END IF;
		IF part.kind = 'index' THEN
			edits := edits
				|| ARRAY[[format('%1$s(?: COLLATE (?:%2$s\.)?%2$s)?(?: \w+_pattern_ops)?', mention, identifier), '\1']];
		END IF;

		FOR i IN 1 .. coalesce(array_length(edits, 1), 0) LOOP
			part.restore := regexp_replace(part.restore, edits[i][1] || unquoted, edits[i][2], 'g');
			part.trial := regexp_replace(part.trial, edits[i][1] || unquoted, edits[i][2], 'g');
			part.build := regexp_replace(part.build, edits[i][1] || unquoted, edits[i][2], 'g');
			part.probe := regexp_replace(part.probe, edits[i][1] || unquoted, edits[i][2], 'g');
		END LOOP;

		-- This would be accepted, and then match nothing.
		IF part.trial ~ (format('(?:\(%1$s\)::(?:text|character)|%1$s \|\||\|\| %1$s'
			'|\m(?:concat|concat_ws|format)\((?:[^()'']|''[^'']*'')*%1$s)', mention) || unquoted) THEN
			part.problem := format('uses %I as text, and its spelling would change', c.name);
			part.hint := 'Make it use the column itself, or drop it and create it again afterwards.';
		END IF;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_retype(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: fits a definition to the new type';

-- Points a twin index and a probe at the working columns.
CREATE FUNCTION ksid_conversion_shadow(job ksid_conversion_job, INOUT part ksid_conversion_part)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	unquoted	CONSTANT text := $re$(?=(?:[^'"]|'[^']*'|"[^"]*")*$)$re$;
	c			record;
	mention		text;
BEGIN
	FOR c IN SELECT * FROM unnest(job.columns) WHERE tab = part.tab AND NOT is_copy LOOP
		mention := format('(?<![\w".:]|USING )%s(?![\w".(])', regexp_replace(quote_ident(c.name), '\W', '\\\&', 'g'))
			|| unquoted;
		part.build := regexp_replace(part.build, mention, c.shadow, 'g');
		part.probe := regexp_replace(part.probe, mention, c.shadow, 'g');
	END LOOP;

	-- CREATE INDEX CONCURRENTLY must stand alone, so it runs with the session's search path.
	-- Name the schema of each operator, function and type, unless its name is a keyword.
	part.build := regexp_replace(part.build,
		format('(%1$s_\w+) ([<>]=?|=|<>) (%1$s_\w+|''[^'']*''(?!::))', job.tag) || unquoted,
		format('\1 OPERATOR(%s.\2) \3', CASE job.new_type WHEN 'uuid'::regtype THEN 'pg_catalog'
			ELSE replace(job.home, '\', '\\') END), 'g');
	part.build := regexp_replace(part.build, '(?<=[ (])(?!=> )([-+*/<>=~!@#%^&|?]+) ' || unquoted,
		'OPERATOR(pg_catalog.\1) ', 'g');
	part.build := regexp_replace(part.build, '(?<![\w".:])(?!varying\()([a-z_]\w*|"[a-z]+")\(' || unquoted,
		'pg_catalog.\1(', 'g');
	part.build := regexp_replace(part.build,
		'::(?!(?:bigint|bit|boolean|character|double|integer|interval|numeric|real|smallint|time|timestamp)\M)(\w+)(?![\w.])' || unquoted,
		'::pg_catalog.\1', 'g');
END $$;
COMMENT ON FUNCTION ksid_conversion_shadow(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: fits a definition to the working columns';

-- Refuses a part that has a problem, and then one that does not work with the new type.  Only the
-- server can tell that, so each is made on empty temporary tables, and all is rolled back.
CREATE FUNCTION ksid_conversion_rehearse(job ksid_conversion_job, INOUT parts ksid_conversion_part[])
LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
	part		record;
	rel			record;
	newcomer	text;
	parsed		text;
	cast_column CONSTANT text := format('\(([\w."]+)\)::(?:[^()]*\.)?%s\M', job.target);

	-- ksid's own objects, and those that the parts use already.
	known		CONSTANT oid[] := ARRAY(
		SELECT objid FROM pg_depend JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
			WHERE extname = 'ksid'
		UNION
		SELECT refobjid FROM pg_depend LEFT JOIN pg_rewrite r ON (classid, objid) = (r.tableoid, r.oid)
		WHERE coalesce(ev_class, objid) IN (SELECT p.objid FROM unnest(parts) p));
BEGIN
	IF job.target = 'undo' THEN
		RETURN;
	END IF;
	SELECT * INTO part FROM unnest(parts) WHERE problem IS NOT NULL ORDER BY state LIMIT 1;

	-- Nor could a read-only session run the statements.
	IF NOT FOUND AND NOT current_setting('transaction_read_only')::boolean THEN
		BEGIN
			FOR rel IN SELECT tab, string_agg(format('ALTER %I TYPE %s USING NULL', name, new_type), ', ') AS changes
					   FROM unnest(job.columns) WHERE NOT is_copy GROUP BY tab LOOP
				EXECUTE format('CREATE TABLE pg_temp.ksid_%1$s (LIKE %2$s); ALTER TABLE pg_temp.ksid_%1$s %3$s',
					rel.tab::oid, rel.tab, rel.changes);
			END LOOP;

			FOR part IN SELECT * FROM unnest(parts) WHERE trial IS NOT NULL ORDER BY rank LOOP
				-- Make a query read the stand-ins, each under the alias or name that it had.
				FOR rel IN SELECT DISTINCT oid, quote_ident(relname) AS alias,
								  '(?<![\w".:''])' || regexp_replace(oid::regclass::text, '\W', '\\\&', 'g') AS name
						   FROM unnest(parts) p JOIN pg_class ON oid = p.tab
						   WHERE part.trial LIKE 'CREATE VIEW %' AND p.kind IN ('column', 'view')
							 AND strpos(part.trial, oid::regclass::text) > 0 LOOP
					part.trial := regexp_replace(part.trial, rel.name || '(?= [a-z_"])',
						'pg_temp.ksid_' || rel.oid, 'g');
					part.trial := regexp_replace(part.trial, rel.name || '(?![\w"(])',
						format('pg_temp.ksid_%s %s', rel.oid, replace(rel.alias, '\', '\\')), 'g');
				END LOOP;

				BEGIN
					EXECUTE format('SET LOCAL search_path = pg_catalog, %s, pg_temp; %s; SET LOCAL search_path = pg_catalog, pg_temp',
						job.home, part.trial);
				EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
					part.problem := format('does not work with type %s: %s', job.new_type, SQLERRM);
					EXIT;
				END;

				-- The server would read the other column as an ID, and fail at the first row that holds none.
				parsed := (regexp_match(pg_get_viewdef(to_regclass('pg_temp.ksid_' || part.objid)), cast_column))[1];
				IF parsed IS NOT NULL AND job.target <> 'uuid' AND part.trial !~ cast_column THEN
					part.problem := format('compares the key with %s, which would not change', parsed);
					part.hint := 'Give that column a foreign key, or drop this and create it again afterwards.';
					EXIT;
				END IF;

				-- ksid's schema was on the path for its operators.  Nothing else there may step in.
				SELECT pg_describe_object(refclassid, refobjid, 0) INTO newcomer
				FROM pg_depend
				WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass) AND age(xmin) <= 0
					AND refobjid <> ALL (known)
					AND (pg_identify_object(classid, objid, 0)).identity ~ 'pg_temp(_\d+)?\.ksid_';
				IF FOUND THEN
					part.problem := format('would come to use %s', newcomer);
					EXIT;
				END IF;
			END LOOP;
			RAISE SQLSTATE 'KS000';
		EXCEPTION WHEN SQLSTATE 'KS000' THEN
			NULL;
		END;
	END IF;

	IF part.problem IS NOT NULL THEN
		RAISE feature_not_supported USING HINT = coalesce(part.hint, 'Drop it, and create it again afterwards.'),
			MESSAGE = format('cannot convert %s: %s %s', job.title,
				pg_describe_object(part.classid, part.objid, part.subid), part.problem);
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_rehearse(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: refuses what a conversion cannot carry over';

--
-- ksid_conversion(): the steps
--
-- No step keeps a record: what is left to do is read from the catalog.  psql goes on after an
-- error, so each step is whole or not at all, and fails if one before it has.
--

-- The fields before, locked and after hold PL/pgSQL, and run in that order.
CREATE TYPE ksid_conversion_step AS (
	purpose		text,
	lock_mode	text,
	tables		regclass[],
	statement	text,		-- all of the step, if it cannot be in a DO block
	saved_as	text,		-- a step after the swap is a procedure, which the swap leaves behind
	before		text,
	locked		text,
	after		text,
	locks		text		-- lock_mode and tables, in words
);
COMMENT ON TYPE ksid_conversion_step IS 'internal: a step of a conversion';
COMMENT ON TYPE ksid_conversion_step[] IS 'internal: array of ksid_conversion_step';

-- Code that stops at the first value that cannot be converted.
CREATE FUNCTION ksid_conversion_value_checks(job ksid_conversion_job) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	functions	CONSTANT text := job.home || '.' || job.target;

	-- The same rule as in ksid_check().
	timeless	CONSTANT text := format(
		'(%%s BETWEEN %1$s_timestamp(%1$s_min(''-infinity'')) + ''1 minute'' AND now() + ''1 year'') IS NOT TRUE',
		replace(functions, '%', '%%'));

	timeless_hint CONSTANT text := 'Conditions on the time, retention by ID and feeds would be wrong for such rows. '
		'To convert anyway, keep a column for the time, and pass allow_timeless => true.';

	-- Rows that are hidden would pass every check.
	all_visible CONSTANT text := format($f$IF EXISTS (SELECT FROM unnest(%L::regclass[]) AS tab WHERE row_security_active(tab)
	AND NOT EXISTS (SELECT FROM pg_policy WHERE (polrelid, polname) = (tab, '%s_rows')))
THEN
	RAISE object_not_in_prerequisite_state USING MESSAGE = 'row security hides rows from the conversion',
		HINT = 'Call ksid_conversion() again.';
END IF;
$f$, ARRAY(SELECT tab FROM unnest(job.columns) WHERE is_top), job.tag);
BEGIN
	RETURN concat(all_visible, string_agg(format(
		E'SELECT %I::text INTO ksid_text FROM %s WHERE %1$I IS NOT NULL\n\t%3$s LIMIT 1;\n'
		'IF FOUND THEN\n\tRAISE %s USING MESSAGE = format(%L, ksid_text),\n\t\tHINT = %L;\nEND IF;\n',
		name, tab, test, condition, replace(format('%s.%I', tab, name), '%', '%%') || ' holds %L, ' || problem, hint),
		'' ORDER BY place, is_key DESC, tab::text, name))
	FROM unnest(job.columns),
	LATERAL (VALUES
		(1, old_type IN ('text', 'varchar', 'bpchar', 'bytea'),
		 CASE WHEN old_type = 'bytea'::regtype
			THEN format('AND length(%I) <> %s', name, (SELECT typlen FROM pg_type WHERE oid = job.new_type))
			  ELSE format('AND %s_or_null(%I::text) IS NULL', functions, name) END,
		 'invalid_text_representation', 'which is no ' || job.target, 'Mend it, and the code that wrote it.'),
		(2, is_key AND old_type IN ('text', 'varchar', 'bpchar'),
		 format('AND %s::bytea IN (SELECT %1$s::bytea FROM %s GROUP BY 1 HAVING count(DISTINCT %I) > 1)', value,
			tab, name),
		 'unique_violation', 'and another spelling of the same ID', 'Merge the two, or give one a new ID.'),
		(3, is_key AND job.numbered AND NOT EXISTS (
			SELECT FROM pg_index WHERE (indrelid, indnkeyatts, indkey[0]) = (tab, 1, attnum) AND indisunique
				AND indpred IS NULL),
		 format('GROUP BY %I HAVING count(DISTINCT %s) > 1', name, quote_ident(job.time_column)),
		 'feature_not_supported', 'in rows of different times', 'A number becomes one ID, so it must name one row.'),
		(4, is_key AND job.target <> 'uuid' AND NOT job.allow_timeless,
		 'AND ' || CASE WHEN job.numbered THEN format(timeless, format(job.time_value, ''))
			ELSE format(timeless, format('%s_timestamp(%s)', functions, value)) END,
		 'datetime_field_overflow', 'which has no real time', timeless_hint),

		-- A random UUID can read as a likely time.  But so can a ULID look like one, which shows in the others.
		(5, is_key AND old_type = 'uuid'::regtype AND NOT job.allow_timeless,
		 format($f$AND %1$I::text ~ '^.{14}4'
			AND NOT EXISTS (SELECT FROM %2$s WHERE %1$I::text !~ '^.{14}[478].{4}[89ab]')$f$, name, tab),
		 'datetime_field_overflow', 'which is a random UUID and has no real time', timeless_hint),

		-- A foreign key does not rule this out: it passes a row with a null in another of its columns,
		-- and rows that were loaded with triggers off.  The number would be lost.
		(6, job.numbered AND NOT is_key,
		 format('AND NOT EXISTS (SELECT FROM %s ksid_key WHERE ksid_key.%I = %s.%I)', job.tab, job.col, tab, name),
		 'foreign_key_violation', 'which refers to no row', 'Add that row, or clear the reference.')
	) AS checks (place, applies, test, condition, problem, hint)
	WHERE is_top AND NOT is_copy AND applies;
END $$;
COMMENT ON FUNCTION ksid_conversion_value_checks(ksid_conversion_job)
	IS 'internal: code that checks the values to be converted';

-- Code that stops unless each part is as it was when the statements were made.
CREATE FUNCTION ksid_conversion_schema_check(job ksid_conversion_job, survey text, parts ksid_conversion_part[])
RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	RETURN job.guard || format(
		E'IF (SELECT sha256(convert_to(string_agg(state, '','' ORDER BY state COLLATE "C"), ''UTF8'')) FROM (%s\n'
		'\t) AS survey (class, id, subid, state)) IS DISTINCT FROM decode(%L, ''hex'') THEN\n'
		'\tRAISE object_not_in_prerequisite_state USING MESSAGE = %L,\n\t\tHINT = ''Call ksid_conversion() again.'';\nEND IF;\n',
		survey, encode(sha256(convert_to(string_agg(state, ',' ORDER BY state COLLATE "C"), 'UTF8')), 'hex'),
		format('%s, or what depends on it, is not as it was when this statement was made', job.title))
	FROM unnest(parts);
END $$;
COMMENT ON FUNCTION ksid_conversion_schema_check(ksid_conversion_job, text, ksid_conversion_part[])
	IS 'internal: code that notices a changed schema';

-- Each number gets a random ID once, and a table remembers it.  Reading that table rather than
-- the key's own gives the same answer in any order of writes, even a child's before its parent's.
CREATE FUNCTION ksid_conversion_numbering(
	job ksid_conversion_job, OUT create_it text, OUT fill_it text, OUT drop_it text
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	generate	CONSTANT text := format('%s.%s_generate_at', job.home, job.target);
	usable		CONSTANT text := $f$CASE WHEN %1$s BETWEEN '1970-01-01 00:01 UTC' AND now() + '1 year' THEN %1$s
		ELSE now() END$f$;
BEGIN
	IF NOT job.numbered THEN
		RETURN;
	END IF;

	-- Row security keeps out whomever default privileges let in.
	create_it := format($f$CREATE TABLE %1$s_ids (number bigint PRIMARY KEY, id %2$s NOT NULL);
ALTER TABLE %1$s_ids ENABLE ROW LEVEL SECURITY, OWNER TO %3$s;
CREATE FUNCTION %1$s_id(bigint, timestamptz) RETURNS %2$s LANGUAGE plpgsql AS %4$L;
ALTER FUNCTION %1$s_id OWNER TO %3$s;
$f$, job.prefix, job.new_type, job.owner, format($f$
	DECLARE known %2$s;
	BEGIN
		WHILE known IS NULL AND $1 IS NOT NULL LOOP
			SELECT id INTO known FROM %1$s_ids WHERE number = $1;
			IF NOT FOUND THEN
				INSERT INTO %1$s_ids VALUES ($1, %3$s(%4$s)) ON CONFLICT DO NOTHING;
			END IF;
		END LOOP;
		RETURN known;
	END$f$, job.prefix, job.new_type, generate, format(usable, '$2')));

	-- The IDs are dealt out in order, so that rows of one millisecond keep theirs.
	fill_it := format($f$INSERT INTO %1$s_ids SELECT number, id
	FROM (SELECT %2$I, row_number() OVER (ORDER BY %3$s, %2$I) FROM %4$s WHERE %2$I IS NOT NULL)
		AS numbers (number, place)
	JOIN (SELECT id, row_number() OVER (ORDER BY id)
		FROM (SELECT %5$s(%3$s) FROM %4$s WHERE %2$I IS NOT NULL) AS made (id)) AS ids (id, place)
	USING (place) ORDER BY number ON CONFLICT DO NOTHING;
$f$, job.prefix, job.col, format(usable, format(job.time_value, '')), job.tab, generate);

	drop_it := format(E'DROP FUNCTION IF EXISTS %1$s_id(bigint, timestamptz);\nDROP TABLE IF EXISTS %1$s_ids;\n',
		job.prefix);
END $$;
COMMENT ON FUNCTION ksid_conversion_numbering(ksid_conversion_job)
	IS 'internal: code that gives numbers their IDs';

-- Code that puts the parts back.  Their comparisons need ksid's operators on the path.
CREATE FUNCTION ksid_conversion_restoring(job ksid_conversion_job, parts ksid_conversion_part[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	RETURN format(E'SET LOCAL search_path = pg_catalog, %s, pg_temp;\n%sSET LOCAL search_path = pg_catalog, pg_temp;\n',
		job.home, string_agg(restore, '' ORDER BY rank, state))
	FROM unnest(parts);
END $$;
COMMENT ON FUNCTION ksid_conversion_restoring(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: code that restores what a conversion removed';

-- The whole conversion as one step, so that it is atomic with or without a transaction around it.
CREATE FUNCTION ksid_conversion_at_once(
	job ksid_conversion_job, parts ksid_conversion_part[], schema_check text, value_checks text, restoring text,
	create_ids text, fill_ids text, drop_ids text, OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	forced		CONSTANT regclass[] := ARRAY(
		SELECT DISTINCT tab FROM unnest(job.columns) JOIN pg_class ON oid = tab WHERE relforcerowsecurity);
BEGIN
	step.purpose := format('Check the values, change %s and what refers to it to %s, and rebuild what depends on them.', job.title, job.target);
	step.lock_mode := 'ACCESS EXCLUSIVE';
	step.tables := ARRAY(SELECT tab FROM unnest(parts));
	step.after := concat(
		schema_check,
		(SELECT string_agg(format(E'ALTER TABLE %s NO FORCE ROW LEVEL SECURITY;\n', tab), '') FROM unnest(forced) tab),
		value_checks, create_ids, fill_ids,
		(SELECT string_agg(remove, '' ORDER BY rank DESC, state) FROM unnest(parts)),
		(SELECT format(E'ALTER TABLE %s ADD %I %s;\n', tab, new_name, new_type) FROM unnest(job.columns)
			WHERE is_top AND is_copy),
		(SELECT string_agg(format(E'ALTER TABLE %s %s;\n', tab, changes), '')
		 FROM (SELECT tab, string_agg(format('ALTER %I TYPE %s USING %s', new_name, new_type, value), ', ') AS changes
			   FROM unnest(job.columns) WHERE is_top GROUP BY tab ORDER BY tab::text) AS tables),
		drop_ids, restoring,
		(SELECT string_agg(format(E'ALTER TABLE %s FORCE ROW LEVEL SECURITY;\n', tab), '') FROM unnest(forced) tab),
		(SELECT string_agg(DISTINCT format(E'ANALYZE %s;\n', tab), '') FROM unnest(job.columns) WHERE is_top));
	RETURN NEXT;
END $$;
COMMENT ON FUNCTION ksid_conversion_at_once(ksid_conversion_job, ksid_conversion_part[], text, text, text, text, text, text)
	IS 'internal: the step of an offline conversion';

-- The index on old_<col>, for old links and other systems.  Each partition gets its own.
CREATE FUNCTION ksid_conversion_number_indexes(job ksid_conversion_job, OUT part ksid_conversion_part)
RETURNS SETOF ksid_conversion_part
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	c			record;
	index		name;
BEGIN
	FOR c IN SELECT * FROM unnest(job.columns) JOIN pg_class ON oid = tab WHERE is_copy AND is_leaf LOOP
		part.twin := job.tag || '_' || left(encode(sha256(convert_to(c.tab::text, 'UTF8')), 'hex'), 12);
		index := format('%s_%s_idx', c.relname, c.new_name);
		IF index = c.relname OR EXISTS (SELECT FROM pg_class
			WHERE (relnamespace, relname) = (c.relnamespace, index)) THEN
			index := 'old_number_' || right(part.twin, 12);
		END IF;

		part.tab := c.tab;
		part.rank := 299;
		part.build := format('USING btree (%s)', c.shadow);
		part.restore := CASE WHEN job.online
			THEN format(E'ALTER INDEX %1$s.%2$s RENAME TO %3$I;\nALTER TABLE %1$s.%3$I RENAME %4$s TO %5$I;\n',
				c.relnamespace::regnamespace, part.twin, index, c.shadow, c.new_name)
			ELSE format(E'CREATE INDEX %I ON %s (%I);\n', index, c.tab, c.new_name) END;
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_number_indexes(ksid_conversion_job) IS 'internal: indexes the kept numbers';

--
-- ksid_conversion(): the steps of an online conversion
--
-- Each column gets a working column of the new type, which a trigger keeps true and a backfill
-- fills.  Twins of the indexes are built on it.  Then the swap changes only the catalog.
--

-- Forced row security hides rows even from the owner.  The policy's function is marked IMMUTABLE
-- so that the planner folds it: the application's plans stay as they were, and ours never
-- evaluate policies that need the application's settings.
CREATE FUNCTION ksid_conversion_open_rows(job ksid_conversion_job, OUT step ksid_conversion_step)
RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	SELECT array_agg(oid), string_agg(format(E'CREATE POLICY %s_rows ON %s TO %s USING (%s_rows());\n',
			job.tag, oid::regclass, relowner::regrole, job.prefix), '')
	INTO step.tables, step.locked
	FROM pg_class
	WHERE oid IN (SELECT tab FROM unnest(job.columns)) AND relrowsecurity AND relforcerowsecurity
		AND NOT EXISTS (SELECT FROM pg_policy WHERE (polrelid, polname) = (pg_class.oid, job.tag || '_rows'));

	IF step.locked IS NOT NULL THEN
		IF 'rows' <> ALL (job.made) THEN
			step.locked := format(E'CREATE FUNCTION %1$s_rows() RETURNS boolean IMMUTABLE RETURN %2$s IS TRUE;\n'
				'ALTER FUNCTION %1$s_rows OWNER TO %3$s;\nGRANT EXECUTE ON FUNCTION %1$s_rows TO PUBLIC;\n',
				job.prefix, job.working, job.owner) || step.locked;
		END IF;
		step.purpose := 'Let these statements, and no others, see the rows that forced row security hides.';
		step.lock_mode := 'ACCESS EXCLUSIVE';
		RETURN NEXT;
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_open_rows(ksid_conversion_job)
	IS 'internal: lets a conversion past forced row security';

CREATE FUNCTION ksid_conversion_prepare(
	job ksid_conversion_job, value_checks text, create_ids text, fill_ids text, OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	-- Like a foreign key, a trigger must work whatever the writer's privileges.
	create_function CONSTANT text := $f$CREATE FUNCTION %1$s_%2$s() RETURNS trigger LANGUAGE plpgsql
	SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %3$L;
REVOKE ALL ON FUNCTION %1$s_%2$s FROM PUBLIC;
ALTER FUNCTION %1$s_%2$s OWNER TO %4$s;
$f$;
BEGIN
	SELECT string_agg(format(create_function, job.prefix, name, format('BEGIN %s RETURN NEW; END', body), job.owner),
		'' ORDER BY name)
	INTO step.before
	FROM (SELECT filler, string_agg(format('NEW.%s := %s;', shadow, new_value), ' ')
		  FROM unnest(job.columns) WHERE is_top GROUP BY filler
		  UNION ALL
		  SELECT 'fill_ids', format('IF NEW.%1$I IS DISTINCT FROM OLD.%1$I THEN PERFORM %2$s; END IF;', name, new_value)
		  FROM unnest(job.columns) WHERE is_top AND is_key AND job.numbered AND NOT is_copy) AS functions (name, body)
	WHERE name <> ALL (job.made);

	IF step.before IS NOT NULL THEN
		step.purpose := 'Check the values, and create the functions that will convert new ones.';
		step.lock_mode := 'ACCESS SHARE';
		step.tables := ARRAY(SELECT tab FROM unnest(job.columns));
		step.before := concat(value_checks, CASE WHEN 'id' <> ALL (job.made) THEN create_ids END, step.before);
		RETURN NEXT;
	END IF;
	IF NOT job.numbered OR obj_description(to_regclass(job.prefix || '_ids'), 'pg_class') = 'complete' THEN
		RETURN;
	END IF;

	-- New numbers are entered first, so that the list is complete before any writer looks in it.
	IF NOT EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname) = (job.tab, job.tag || '_ids')) THEN
		step := ROW('Give each new number an ID.', 'ACCESS EXCLUSIVE',
			ARRAY(SELECT tab FROM unnest(job.columns) WHERE is_key));
		step.locked := job.guard || format(E'CREATE TRIGGER %1$s_ids AFTER INSERT OR UPDATE ON %2$s FOR EACH ROW EXECUTE FUNCTION %3$s_fill_ids();\n'
			'ALTER TABLE %2$s ENABLE ALWAYS TRIGGER %1$s_ids;\n', job.tag, job.tab, job.prefix);
		RETURN NEXT;
	END IF;

	step := ROW('Give each old number an ID.', 'ACCESS SHARE', ARRAY[job.tab]);
	step.before := format(E'SELECT tgname INTO STRICT ksid_text FROM pg_trigger WHERE (tgrelid, tgname) = (%L::regclass, ''%s_ids'');\n'
		'%sCOMMENT ON TABLE %s_ids IS ''complete'';\n', job.tab, job.tag, fill_ids, job.prefix);
	RETURN NEXT;
END $$;
COMMENT ON FUNCTION ksid_conversion_prepare(ksid_conversion_job, text, text, text)
	IS 'internal: the first steps of an online conversion';

CREATE FUNCTION ksid_conversion_add_columns(
	job ksid_conversion_job, triggers ksid_conversion_part[], schema_check text, restoring_triggers text,
	OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	-- Triggers fire in the order of their names, and this one must see what the others wrote.
	trigger_name CONSTANT text := (
		SELECT chr(greatest(max(ascii(tgname)) + 1, ascii('~'))) || job.tag || '_fill' FROM pg_trigger
		WHERE tgrelid IN (SELECT tab FROM unnest(job.columns)) AND tgname !~ 'ksid_[0-9a-f]{8}_');
	columns		text;
	checks		text;
BEGIN
	SELECT string_agg(format(E'ALTER TABLE %1$s %2$s;\n'
			'CREATE TRIGGER %3$I BEFORE INSERT OR UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION %4$s_%5$s();\n'
			'ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %3$I;\n',
			tab, additions, trigger_name, job.prefix, filler), '' ORDER BY tab::text)
	INTO columns
	FROM (SELECT tab, filler, string_agg(format('ADD %s %s', shadow, new_type), ', ') AS additions
		  FROM unnest(job.columns)
		  WHERE is_top AND NOT EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (tab, shadow))
		  GROUP BY tab, filler) AS tables;

	-- The first check proves that no row was missed.  The second spares SET NOT NULL its scan.
	SELECT string_agg(format(E'ALTER TABLE %s ADD CONSTRAINT %s_filled CHECK (%s) NOT VALID,\n'
			'\tADD CONSTRAINT %2$s_required CHECK (%4$s) NOT VALID;\n', tab, job.tag, filled,
				coalesce(required, 'true')), '' ORDER BY tab::text)
	INTO checks
	FROM (SELECT tab,
			string_agg(shadow || ' IS NOT NULL', ' AND ') FILTER (WHERE attnotnull AND NOT is_copy) AS required,
			string_agg(format('(%s IS NULL) = (%I IS NULL)', shadow, name)
				|| CASE WHEN job.numbered THEN ''
					ELSE format(' AND %s OPERATOR(%s.=) %s', shadow, typnamespace::regnamespace, value) END,
				' AND ') AS filled
		  FROM unnest(job.columns) c JOIN pg_attribute a ON (attrelid, a.attnum) = (tab, c.attnum)
				JOIN pg_type ON oid = job.new_type
		  WHERE is_leaf AND NOT EXISTS (SELECT FROM pg_constraint
				WHERE (conrelid, conname) = (tab, job.tag || '_filled'))
		  GROUP BY tab) AS tables;

	IF checks IS NOT NULL OR columns IS NOT NULL THEN
		step.purpose := 'Add the working columns and the triggers that keep them true. Make update triggers pass over the backfill.';
		step.lock_mode := 'ACCESS EXCLUSIVE';
		step.tables := ARRAY(SELECT tab FROM unnest(job.columns) UNION ALL SELECT tab FROM unnest(triggers));
		step.locked := concat(schema_check,
			CASE WHEN job.numbered THEN format(
				E'SELECT description INTO STRICT ksid_text FROM pg_description WHERE (classoid, objoid) = (''pg_class''::regclass, %L::regclass);\n'
				'DROP TRIGGER IF EXISTS %s_ids ON %s;\n', job.prefix || '_ids', job.tag, job.tab) END,
			columns, checks, (SELECT string_agg(remove, '' ORDER BY state) FROM unnest(triggers)), restoring_triggers);
		RETURN NEXT;
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_add_columns(ksid_conversion_job, ksid_conversion_part[], text, text)
	IS 'internal: adds a conversion''s working columns';

-- One table at a time, as a ctid is not unique across partitions.  A batch skips locked rows, so
-- it cannot deadlock.  It takes an eighth of the rows of each page, so that the next batch finds
-- room where these were, and the table does not double.
CREATE FUNCTION ksid_conversion_backfill(
	job ksid_conversion_job, parts ksid_conversion_part[], value_checks text, OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	t			record;
BEGIN
	FOR t IN
		SELECT tab, min(shadow) AS shadow,
			string_agg(format('%s IS NULL AND %I IS NOT NULL', shadow, name), ' OR ') AS unfilled,
			min(ordinality) = max(min(ordinality)) OVER () AS is_last
		FROM unnest(job.columns) WITH ORDINALITY
		WHERE is_leaf AND NOT EXISTS (SELECT FROM pg_constraint
			WHERE (conrelid, conname) = (tab, job.tag || '_filled') AND convalidated)
		GROUP BY tab ORDER BY min(ordinality)
	LOOP
		step := ROW(format('Fill the working columns of %s in batches, and prove that no row was missed.', t.tab),
			'SHARE UPDATE EXCLUSIVE', ARRAY[t.tab]);
		step.before := format($f$LOOP
	ksid_pages := ARRAY(SELECT DISTINCT (ctid::text::point)[0]::bigint / 128 * 128 FROM %1$s WHERE %2$s ORDER BY 1);
	EXIT WHEN ksid_pages = '{}';
	FOR ksid_batch IN 0 .. 8 * cardinality(ksid_pages) - 1 LOOP
		%4$s
		SET LOCAL enable_seqscan = off;
		UPDATE %1$s SET %3$s = NULL WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM %1$s
			WHERE ctid >= format('(%%s,0)', ksid_pages[ksid_batch / 8 + 1])::tid
				AND ctid < format('(%%s,0)', ksid_pages[ksid_batch / 8 + 1] + 128)::tid
				AND (%2$s) AND get_byte(tidsend(ctid), 5) %% 8 = ksid_batch %% 8
			FOR NO KEY UPDATE SKIP LOCKED));
	END LOOP;
	%4$s
	PERFORM pg_sleep(0.25) WHERE EXISTS (SELECT FROM %1$s WHERE %2$s);
	EXIT WHEN NOT FOUND;
END LOOP;
$f$, t.tab, t.unfilled, t.shadow,
			'COMMIT; SET TRANSACTION ISOLATION LEVEL READ COMMITTED; '
			'SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL ksid_conversion.working = on; SET LOCAL jit = off;');

		-- This is the last chance to stop, for values that were written meanwhile too.
		IF t.is_last THEN
			step.before := concat(step.before, value_checks, (
				SELECT string_agg(format(E'SET LOCAL search_path = pg_catalog, %s, pg_temp;\n'
					'IF EXISTS (SELECT FROM %s WHERE NOT %s) THEN\n'
					'\tRAISE check_violation USING MESSAGE = %L;\nEND IF;\n', job.home, tab, probe,
					format('the new values break %s', pg_describe_object(classid, objid, 0))), '' ORDER BY state)
				FROM unnest(parts) WHERE probe IS NOT NULL) || E'SET LOCAL search_path = pg_catalog, pg_temp;\n');

			-- Two CREATE INDEX CONCURRENTLY on one table deadlock, so conversions take turns.
			-- One that holds the turn but builds nothing has been left, and is not waited for.
			step.after := $f$WHILE ksid_tries < 30 AND NOT pg_try_advisory_lock(hashtext('ksid_conversion'), 0) LOOP
	COMMIT; SET LOCAL search_path = pg_catalog, pg_temp;
	PERFORM pg_sleep(0.1);
	ksid_tries := CASE WHEN EXISTS (SELECT FROM pg_stat_progress_create_index WHERE datname = current_database())
		THEN 0 ELSE ksid_tries + 1 END;
END LOOP;
$f$;
		END IF;
		step.locked := format(E'ALTER TABLE %1$s VALIDATE CONSTRAINT %2$s_filled, VALIDATE CONSTRAINT %2$s_required;\n'
			'ANALYZE %1$s;\n', t.tab, job.tag);
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_backfill(ksid_conversion_job, ksid_conversion_part[], text)
	IS 'internal: fills a conversion''s working columns';

CREATE FUNCTION ksid_conversion_build_twins(
	job ksid_conversion_job, parts ksid_conversion_part[], OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	built		CONSTANT name[] := ARRAY(
		SELECT relname FROM unnest(parts) JOIN pg_index ON indrelid = tab
			JOIN pg_class ON (oid, relname) = (indexrelid, twin)
		WHERE indisvalid);
BEGIN
	step.lock_mode := 'SHARE UPDATE EXCLUSIVE';
	FOR step.purpose, step.tables, step.statement IN
		(SELECT 'Drop an index that was interrupted, or is no longer wanted.', ARRAY[indrelid],
			format('DROP INDEX CONCURRENTLY %s', indexrelid::regclass)
		 FROM pg_index JOIN pg_class ON oid = indexrelid
		 WHERE indrelid IN (SELECT tab FROM unnest(job.columns)) AND starts_with(relname, job.tag)
			AND relname <> ALL (built)
		 ORDER BY relname)
		UNION ALL
		(SELECT coalesce('Build the twin of index ' || objid::regclass || '.', 'Index the old numbers.'),
			ARRAY[tab::oid],
			format('CREATE %sINDEX CONCURRENTLY %s ON %s %s', CASE WHEN indisunique THEN 'UNIQUE ' END, twin,
				tab, build)
		 FROM unnest(parts) LEFT JOIN pg_index ON indexrelid = objid
		 WHERE twin <> ALL (built) AND twin IS NOT NULL ORDER BY state, twin)
	LOOP
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_build_twins(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: indexes a conversion''s working columns';

CREATE FUNCTION ksid_conversion_after_swap(
	job ksid_conversion_job, parts ksid_conversion_part[], OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	forced		CONSTANT regclass[] := ARRAY(
		SELECT DISTINCT tab FROM unnest(job.columns) JOIN pg_class ON oid = tab
			WHERE relrowsecurity AND relforcerowsecurity);
BEGIN
	step := ROW(NULL, 'SHARE UPDATE EXCLUSIVE', NULL, NULL, 'validate');
	step.purpose := 'Validate the constraints that the swap restored, which bind new rows already. Renew statistics.';
	step.tables := ARRAY(SELECT tab FROM unnest(job.columns) UNION SELECT tab FROM unnest(parts) WHERE validate <> '');
	step.locked := concat(
		(SELECT string_agg(validate, '' ORDER BY rank, state) FROM unnest(parts)),
		(SELECT string_agg(DISTINCT format(E'ANALYZE %s;\n', tab), '') FROM unnest(job.columns) WHERE is_top));
	step.after := $f$PERFORM pg_advisory_unlock(hashtext('ksid_conversion'), 0) FROM pg_locks
	WHERE (pid, locktype, classid, objid) = (pg_backend_pid(), 'advisory', hashtext('ksid_conversion')::oid, 0);
$f$;
	RETURN NEXT;

	IF forced <> '{}' OR EXISTS (SELECT FROM unnest(parts) WHERE finish IS NOT NULL) THEN
		step := ROW('Give partitioned tables their foreign keys back, and drop any policy that the conversion added. No row is read.',
			'ACCESS EXCLUSIVE', ARRAY(SELECT tab FROM unnest(job.columns)), NULL, 'finish');
		step.locked := concat(
			format(E'IF to_regproc(%L) IS NOT NULL THEN\n\tRAISE object_not_in_prerequisite_state USING '
				'MESSAGE = ''an earlier step has not been done'';\nEND IF;\n', job.prefix || '_validate'),
			(SELECT string_agg(finish, '' ORDER BY rank, state) FROM unnest(parts)),
			CASE WHEN forced <> '{}' THEN format(E'DROP FUNCTION %s_rows() CASCADE;\n', job.prefix) END);
		RETURN NEXT;
	END IF;
END $$;
COMMENT ON FUNCTION ksid_conversion_after_swap(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: the last steps of an online conversion';

-- Once the old columns are gone, the catalog no longer says what is left to do.  So the swap
-- saves the later steps as procedures, each of which drops itself.
CREATE FUNCTION ksid_conversion_swap(
	job ksid_conversion_job, parts ksid_conversion_part[], schema_check text, restoring text, drop_ids text,
	later ksid_conversion_step[], OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	leaves		CONSTANT regclass[] := ARRAY(SELECT DISTINCT tab FROM unnest(job.columns) WHERE is_leaf);
	twins		CONSTANT text[] := ARRAY(SELECT twin FROM unnest(parts) WHERE twin IS NOT NULL ORDER BY 1);
BEGIN
	step := ROW('Swap the working columns for the old ones, and restore what depended on those. No row is read. This cannot be undone.',
		'ACCESS EXCLUSIVE', ARRAY(SELECT tab FROM unnest(parts)));
	step.before := format($f$IF (SELECT count(*) FROM pg_constraint
	WHERE conrelid = ANY (%L::regclass[]) AND conname = '%s_filled' AND convalidated)
	+ (SELECT count(*) FROM pg_index JOIN pg_class ON oid = indexrelid WHERE relname = ANY (%L) AND indisvalid) <> %s
THEN
	RAISE object_not_in_prerequisite_state USING MESSAGE = 'an earlier step has not been done',
		HINT = 'Mend the first error that was reported, and call ksid_conversion() again.';
END IF;
$f$, leaves, job.tag, twins, cardinality(leaves) + cardinality(twins));

	step.locked := concat(
		schema_check,
		(SELECT string_agg(remove, '' ORDER BY rank DESC, state) FROM unnest(parts)),
		(SELECT string_agg(DISTINCT format(E'DROP FUNCTION %s_%s() CASCADE;\n', job.prefix, name), '')
		 FROM (SELECT filler FROM unnest(job.columns) UNION SELECT 'fill_ids' WHERE job.numbered) AS functions (name)),
		drop_ids,
		(SELECT string_agg(concat(CASE WHEN NOT is_copy THEN format(E'ALTER TABLE %s DROP %I;\n', tab, name) END,
								  format(E'ALTER TABLE %s RENAME %s TO %I;\n', tab, shadow, new_name)), '')
		 FROM unnest(job.columns) WHERE is_top),
		restoring,
		(SELECT string_agg(format(E'ALTER TABLE %s DROP CONSTRAINT %s_required;\n', tab, job.tag), '')
			FROM unnest(leaves) tab),
		(SELECT string_agg(format(E'CREATE PROCEDURE %1$s_%2$s() LANGUAGE plpgsql AS %3$s;\n'
			'ALTER PROCEDURE %1$s_%2$s OWNER TO %4$s;\n'
			'COMMENT ON PROCEDURE %1$s_%2$s IS %5$L;\n',
			job.prefix, saved_as, statement, job.owner, ARRAY[locks, purpose]), '')
		 FROM unnest(later)));

	-- The server cannot put a new column in an old one's place.
	SELECT format(E'RAISE WARNING USING MESSAGE = %L,\n\tHINT = %L;\n',
		'the order of the columns has changed in ' || string_agg(DISTINCT tab::text, ', '),
		'The converted ones are now last. Name the columns in INSERT and COPY, or values can go to the wrong ones.')
	INTO step.after
	FROM unnest(job.columns) c
	WHERE is_top AND (is_copy OR EXISTS (SELECT FROM pg_attribute a
		WHERE attrelid = c.tab AND a.attnum > c.attnum AND NOT attisdropped AND NOT starts_with(attname, job.tag)))
	HAVING count(*) > 0;
	RETURN NEXT;
	step.after := NULL;

	-- If the swap has failed, a procedure of that name could be anyone's.
	step.lock_mode := 'ACCESS SHARE';
	FOR step.purpose, step.locks, step.before IN
		SELECT purpose, locks, format($f$IF NOT EXISTS (SELECT FROM pg_proc JOIN pg_class ON relowner = proowner
	WHERE (pg_proc.oid, pg_class.oid) = (to_regprocedure(%L), %L::regclass))
THEN
	RAISE object_not_in_prerequisite_state USING MESSAGE = 'an earlier step has not been done',
		HINT = 'Mend the first error that was reported, and call ksid_conversion() again.';
END IF;
CALL %1$s;
$f$, format('%s_%s()', job.prefix, saved_as), job.tab) FROM unnest(later)
	LOOP
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_swap(ksid_conversion_job, ksid_conversion_part[], text, text, text, ksid_conversion_step[])
	IS 'internal: the swap of an online conversion';

CREATE FUNCTION ksid_conversion_saved_steps(job ksid_conversion_job, OUT step ksid_conversion_step)
RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	FOR step.locks, step.purpose, step.statement IN
		SELECT (comment::text[])[1], (comment::text[])[2], format('CALL %s', procedure)
		FROM unnest('{validate, finish}'::text[]) name, format('%s_%s()', job.prefix, name) AS procedure,
			obj_description(to_regprocedure(procedure), 'pg_proc') AS comment
		WHERE name = ANY (job.made)
	LOOP
		RETURN NEXT;
	END LOOP;
END $$;
COMMENT ON FUNCTION ksid_conversion_saved_steps(ksid_conversion_job)
	IS 'internal: the steps that a swap has left to do';

CREATE FUNCTION ksid_conversion_undo(
	job ksid_conversion_job, triggers ksid_conversion_part[], restoring_triggers text, drop_ids text,
	OUT step ksid_conversion_step
) RETURNS SETOF ksid_conversion_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF job.made = '{}' THEN
		RETURN;
	ELSIF job.made && '{validate, finish}' THEN
		RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s has been swapped already', job.title),
			HINT = 'Finish the conversion with the arguments that began it.';
	END IF;

	step := ROW('Remove all that the conversion has added.', 'ACCESS EXCLUSIVE',
		ARRAY(SELECT tab FROM unnest(job.columns)));
	step.locked := concat(
		(SELECT string_agg(format(E'DROP FUNCTION %s_%I() CASCADE;\n', job.prefix, name), '' ORDER BY name)
		 FROM unnest(job.made) name WHERE name ~ '^(rows|fill_\w+)$'),
		drop_ids,
		(SELECT string_agg(DISTINCT format(E'ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s_required;\n', tab,
			job.tag), '')
		 FROM unnest(job.columns) WHERE is_leaf),
		(SELECT string_agg(format(E'ALTER TABLE %s DROP %I;\n', tab, name), '')
		 FROM unnest(job.columns) WHERE is_top AND starts_with(name, job.tag)),
		(SELECT string_agg(remove, '' ORDER BY state) FROM unnest(triggers)), restoring_triggers);
	RETURN NEXT;
END $$;
COMMENT ON FUNCTION ksid_conversion_undo(ksid_conversion_job, ksid_conversion_part[], text, text)
	IS 'internal: gives up a conversion';

CREATE FUNCTION ksid_conversion_table_triggers(job ksid_conversion_job, parts ksid_conversion_part[])
RETURNS ksid_conversion_part[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	-- A constraint trigger's comment may be on its constraint.
	RETURN ARRAY(
		SELECT part FROM unnest(parts) part
		WHERE (classid, objid) IN (
			SELECT object.* FROM pg_trigger,
				LATERAL (VALUES (tableoid, oid), ('pg_constraint'::regclass, tgconstraint)) AS object
			WHERE tgrelid IN (SELECT tab FROM unnest(job.columns)) AND tgconstrindid = 0));
END $$;
COMMENT ON FUNCTION ksid_conversion_table_triggers(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: the triggers among the parts';

--
-- ksid_conversion(): turning steps into statements
--
-- A statement names no OID and none of these functions, so it can be kept in a migration.
--

-- Code that runs a step's locked part, and tries again, ever less often, until it gets the locks.
-- Offline it gives up after a minute or so, as the caller's transaction may hold locks of its own.
--
-- While we wait for ACCESS EXCLUSIVE everyone queues behind us, and someone who holds the next
-- table may be among them.  So we get all the locks within a fifth of deadlock_timeout or let
-- all go, and begin with the busy one next time.  Before that we take a lock that holds up
-- no writer.  Every fifth try waits for it long enough to make autovacuum give way, but not while
-- an index is being built: that may be waiting for us, and would be ended as a deadlock.
CREATE FUNCTION ksid_conversion_locking(job ksid_conversion_job, step ksid_conversion_step, settings text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	tables		text;
	commands	text;
BEGIN
	IF step.lock_mode = 'ACCESS SHARE' THEN
		RETURN NULL;
	END IF;

	-- LOCK on a view would lock all that it reads.  A change of owner, to the same one, does not.
	SELECT string_agg('ONLY ' || oid::regclass, ', ' ORDER BY oid::regclass::text) FILTER (WHERE relkind <> 'v'),
		string_agg(quote_literal(CASE relkind WHEN 'v'
			THEN format('ALTER VIEW %s OWNER TO %s', oid::regclass, relowner::regrole)
			ELSE format('LOCK ONLY %s', oid::regclass) END), ', ' ORDER BY relkind DESC, oid <> job.tab,
				oid::regclass::text)
	INTO tables, commands
	FROM pg_class WHERE oid = ANY (step.tables);

	RETURN concat(
		CASE WHEN step.lock_mode = 'ACCESS EXCLUSIVE' THEN format(E'ksid_locks := ARRAY[%s];\n', commands) END,
		$f$FOR ksid_try IN 1 .. $f$, CASE WHEN job.online THEN 2147483647 ELSE 30 END, $f$ LOOP BEGIN
	PERFORM set_config('lock_timeout', (setting::bigint / 5 * CASE WHEN ksid_try % 5 = 0 AND NOT EXISTS (
		SELECT FROM pg_stat_progress_create_index WHERE datname = current_database()) THEN 6
			ELSE 1 END + 1)::text, true)
	FROM pg_settings WHERE name = 'deadlock_timeout';
$f$,
		E'\tLOCK ' || tables || E' IN SHARE UPDATE EXCLUSIVE MODE;\n',
		CASE WHEN step.lock_mode = 'ACCESS EXCLUSIVE' THEN
$f$	ksid_deadline := clock_timestamp() + least(current_setting('deadlock_timeout')::interval, '1 s') / 5;
	FOREACH ksid_text IN ARRAY ksid_locks LOOP
		PERFORM set_config('lock_timeout',
			greatest(1, ceil(1000 * extract(epoch FROM ksid_deadline - clock_timestamp())))::text, true);
		EXECUTE ksid_text;
	END LOOP;
$f$ END,
		E'\n' || step.locked || E'\n',
$f$	EXIT;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
	ksid_locks := CASE WHEN ksid_text = ANY (ksid_locks) THEN ksid_text || array_remove(ksid_locks, ksid_text)
		ELSE ksid_locks END;
	RAISE NOTICE 'a table is busy; trying again';
$f$,
		CASE WHEN job.online THEN E'END;\nCOMMIT;\n' || settings
			ELSE E'\tIF ksid_try = 30 THEN RAISE; END IF;\nEND;\n' END,
		E'PERFORM pg_sleep(least(ksid_try, 30) * (0.05 + random() / 10));\nEND LOOP;\n');
END $$;
COMMENT ON FUNCTION ksid_conversion_locking(ksid_conversion_job, ksid_conversion_step, text)
	IS 'internal: code that takes a step''s locks';

-- The settings under which definitions were printed, and must be read.
CREATE FUNCTION ksid_conversion_settings() RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN E'SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL TimeZone = ''UTC''; SET LOCAL DateStyle = ISO;\n'
	'SET LOCAL IntervalStyle = postgres; SET LOCAL quote_all_identifiers = off; SET LOCAL jit = off;\n'
	'SET LOCAL standard_conforming_strings = on; SET LOCAL ksid_conversion.working = on;\n';
COMMENT ON FUNCTION ksid_conversion_settings() IS 'internal: the settings of a conversion''s statements';

-- Puts the step's code in a block, which leaves the settings of the caller's transaction as they were.
CREATE FUNCTION ksid_conversion_block(
	job ksid_conversion_job, INOUT step ksid_conversion_step, settings text, locking text
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	saved		CONSTANT text[] := ARRAY(SELECT (regexp_matches(settings, 'SET LOCAL (\S+)', 'g'))[1])
		|| '{lock_timeout}';
	body		text := concat(settings, step.before, locking,
		E'DROP PROCEDURE ' || job.prefix || '_' || step.saved_as || E';\n',
		CASE WHEN locking IS NOT NULL THEN format(E'PERFORM set_config(''lock_timeout'', ksid_saved[%s], true);\n',
			cardinality(saved)) END,
		step.after);
	quote		text := '$ksid$';
BEGIN
	step.locks := coalesce(step.locks, (SELECT step.lock_mode || ' on ' || string_agg(DISTINCT tab::text, ', ')
		FROM unnest(step.tables) tab), 'none');
	IF step.statement IS NOT NULL THEN
		RETURN;
	END IF;

	-- A table may have a column called "found".
	body := concat(E'\n#variable_conflict use_column\nDECLARE\n', format(E'\tksid_saved pg_catalog.text[] := ARRAY[%s];\n',
			(SELECT string_agg(format('pg_catalog.current_setting(%L, true)', name), ', ') FROM unnest(saved) name)),
		(SELECT string_agg(format(E'\t%s %s;\n', name, type), '')
		 FROM (VALUES ('ksid_text', 'pg_catalog.text'), ('ksid_locks', 'pg_catalog.text[]'), ('ksid_pages', 'bigint[]'),
					  ('ksid_tries', 'integer := 0'), ('ksid_deadline', 'timestamp with time zone'),
					  ('ksid_refusal', 'pg_catalog.record'))
							AS variables (name, type)
		 WHERE strpos(body, name) > 0),
		E'BEGIN\n', body,
		format(E'PERFORM set_config(name, ksid_saved[i], true) FROM unnest(%L::text[]) WITH ORDINALITY AS saved (name, i);\nEND\n', saved));

	WHILE strpos(body, quote) > 0 LOOP
		quote := '$_' || substr(quote, 2);
	END LOOP;
	step.statement := concat(CASE WHEN step.saved_as IS NULL THEN 'DO ' END, quote, body, quote);
END $$;
COMMENT ON FUNCTION ksid_conversion_block(ksid_conversion_job, ksid_conversion_step, text, text)
	IS 'internal: a step as a DO block';

--
-- ksid_conversion(): the stages, put together
--
-- The extension can be moved, and its schema may hold other people's functions, so no stage may
-- look for another by name when it runs.  The stages are PL/pgSQL that uses only pg_catalog.
-- The functions here pass each one's result to the next: a BEGIN ATOMIC body is bound to what
-- it calls when it is created, and every call in them matches its function's types exactly.
--

CREATE FUNCTION ksid_conversion_describe(job ksid_conversion_job, part ksid_conversion_part)
RETURNS ksid_conversion_part
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT ksid_conversion_shadow(job, ksid_conversion_decorate(job, ksid_conversion_retype(job,
		ksid_conversion_vet_query(job, CASE (part).kind
		WHEN 'column' THEN ksid_conversion_of_column(job, part)
		WHEN 'sequence' THEN ksid_conversion_of_sequence(part)
		WHEN 'index' THEN ksid_conversion_of_index(job, part)
		WHEN 'constraint' THEN ksid_conversion_of_constraint(job, part)
		WHEN 'view' THEN ksid_conversion_of_view(part)
		WHEN 'trigger' THEN ksid_conversion_of_trigger(job, part)
		WHEN 'policy' THEN ksid_conversion_of_policy(part)
		WHEN 'statistics' THEN ksid_conversion_of_statistics(part)
		WHEN 'publication' THEN ksid_conversion_of_publication(job, part)
		ELSE part END))));
END;
COMMENT ON FUNCTION ksid_conversion_describe(ksid_conversion_job, ksid_conversion_part)
	IS 'internal: how a conversion carries over one object';

CREATE FUNCTION ksid_conversion_write(job ksid_conversion_job, steps ksid_conversion_step[])
RETURNS ksid_conversion_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT ARRAY(SELECT ksid_conversion_block(job, step, settings, ksid_conversion_locking(job, step, settings))
				 FROM pg_catalog.unnest(steps) AS step)
	FROM ksid_conversion_settings() AS settings;
END;
COMMENT ON FUNCTION ksid_conversion_write(ksid_conversion_job, ksid_conversion_step[])
	IS 'internal: gives steps their statements';

CREATE FUNCTION ksid_conversion_steps(job ksid_conversion_job, parts ksid_conversion_part[])
RETURNS ksid_conversion_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT CASE (job).mode
		WHEN 'offline' THEN ARRAY(SELECT ksid_conversion_at_once(
			job, parts, schema_check, value_checks, restoring, ids.create_it, ids.fill_it, ids.drop_it))
		WHEN 'online' THEN ARRAY(SELECT ksid_conversion_open_rows(job))
			OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_prepare(job, value_checks, ids.create_it, ids.fill_it))
			OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_add_columns(job, triggers, schema_check,
				restoring_triggers))
			OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_backfill(job, parts, value_checks))
			OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_build_twins(job, parts))
			OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_swap(job, parts, schema_check, restoring, ids.drop_it,
				ksid_conversion_write(job, ARRAY(SELECT ksid_conversion_after_swap(job, parts)))))
		WHEN 'swapped' THEN ARRAY(SELECT ksid_conversion_saved_steps(job))
		WHEN 'undo' THEN ARRAY(SELECT ksid_conversion_undo(job, triggers, restoring_triggers, ids.drop_it)) END
	FROM ksid_conversion_numbering(job) AS ids,
		ksid_conversion_value_checks(job) AS value_checks,
		ksid_conversion_schema_check(job, ksid_conversion_survey(job), parts) AS schema_check,
		ksid_conversion_restoring(job, parts) AS restoring,
		ksid_conversion_table_triggers(job, parts) AS triggers,
		ksid_conversion_restoring(job, triggers) AS restoring_triggers;
END;
COMMENT ON FUNCTION ksid_conversion_steps(ksid_conversion_job, ksid_conversion_part[])
	IS 'internal: the steps that are left of a conversion';

-- The settings are those of ksid_conversion_settings().
CREATE FUNCTION ksid_conversion_plan(job ksid_conversion_job) RETURNS ksid_conversion_step[]
LANGUAGE sql VOLATILE SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = ISO
SET IntervalStyle = postgres
BEGIN ATOMIC
	SELECT ksid_conversion_write(job, ksid_conversion_steps(job,
		ksid_conversion_rehearse(job, ARRAY(
			SELECT ksid_conversion_describe(job, part)
				FROM ksid_conversion_find_parts(job, ksid_conversion_survey(job)) AS part))
		OPERATOR(pg_catalog.||) ARRAY(SELECT ksid_conversion_number_indexes(job))));
END;
COMMENT ON FUNCTION ksid_conversion_plan(ksid_conversion_job)
	IS 'internal: the statements that are left of a conversion';

CREATE FUNCTION ksid_conversion(
	tab regclass,
	col name,
	target text DEFAULT 'ulid',
	time_column name DEFAULT NULL,
	online boolean DEFAULT true,
	allow_timeless boolean DEFAULT false,
	OUT step integer,
	OUT statement text,
	OUT locks text,
	OUT purpose text
) RETURNS SETOF record
LANGUAGE sql VOLATILE ROWS 10 SET search_path = pg_catalog, pg_temp
SET quote_all_identifiers = off SET standard_conforming_strings = on SET jit = off
BEGIN ATOMIC
	SELECT s.ordinality::integer, s.statement, s.locks, s.purpose
	FROM pg_catalog.unnest(ksid_conversion_plan(ksid_conversion_vet_surroundings(ksid_conversion_vet_tables(
		ksid_conversion_vet_columns(ksid_conversion_find_columns(
			ksid_conversion_begin(tab, col, target, time_column, online, allow_timeless))))))) WITH ORDINALITY AS s;
END;
COMMENT ON FUNCTION ksid_conversion(regclass, name, text, name, boolean, boolean)
	IS 'The statements that convert a key and all that depends on it to another type, or those that are left. It changes nothing itself.';

--
-- Feeds
--

CREATE FUNCTION ksid_stamp() RETURNS trigger
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_stamp() IS 'A trigger, BEFORE INSERT OR UPDATE FOR EACH ROW, that sets the ulid or uuid column named in its argument to a new ID. For following changes below a horizon.';

-- This lets the planner see a horizon before it plans the tables.
ALTER FUNCTION ulid_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION ksuid_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION flake_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv6_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv7_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv8_horizon() SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_horizon(snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_horizon(pg_catalog.timestamptz) SUPPORT ksid_timestamp_support;

COMMENT ON FUNCTION ulid_horizon() IS 'An ID below which this statement''s snapshot is final: no row from ksid_stamp(), or from a ulid, uuidv7 or uuidv8 generator other than _at, can still appear there.';
COMMENT ON FUNCTION uuidv7_horizon() IS 'The same as ulid_horizon(), as a UUID of version 7.';
COMMENT ON FUNCTION uuidv8_horizon() IS 'The same as ulid_horizon(), as a UUID of version 8.';
COMMENT ON SEQUENCE ksid_mark IS 'A Unix time in milliseconds that no Snowflake, Flake or horizon of this database has reached. Do not change it.';
COMMENT ON FUNCTION ksid_reset_clock() IS 'Restores the generators and horizons after a clock jumped far ahead and was corrected. Not granted to PUBLIC.';

--
-- Flake's text and worker
--

COMMENT ON TYPE flake IS 'A Boundary Flake: 16 bytes, written as 18 to 22 digits of base 62, or as 0.';
COMMENT ON FUNCTION flake_generate() IS 'A new Flake that does not repeat, even after a crash. The worker is ksid.flake_worker_id, or random for each start of the server.';

--
-- A support function loads the library while a query is planned, in time to compare the
-- call's layout with that of a column. Those that read a time have had one all along.
--

ALTER FUNCTION snowflake_generate(snowflake_layout, integer) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_min(timestamptz, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_max(timestamptz, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_lower_bound(timestamptz, boolean, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_upper_bound(timestamptz, boolean, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_horizon(snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_parts(bigint, snowflake_layout) SUPPORT ksid_timestamp_support;
ALTER FUNCTION snowflake_from_parts(timestamptz, integer, integer, snowflake_layout) SUPPORT ksid_timestamp_support;

ALTER FUNCTION simpleflake_generate(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_generate_at(timestamptz, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_min(timestamptz, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_max(timestamptz, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_lower_bound(timestamptz, boolean, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_upper_bound(timestamptz, boolean, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_horizon(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_parts(bigint, timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION simpleflake_from_parts(timestamptz, integer, timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv6_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv6_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv7_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv7_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION uuidv8_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION uuidv8_max(timestamptz) SUPPORT ksid_timestamp_support;

ALTER FUNCTION ulid_min(timestamptz) SUPPORT ksid_timestamp_support;
ALTER FUNCTION ulid_max(timestamptz) SUPPORT ksid_timestamp_support;

--
-- Partitions: a layout that is left out is the table's own
--
-- Only OR REPLACE can change a default, and it keeps the views that call the function.
-- What it replaces is the extension's own: the server refuses anything else in a script.

CREATE OR REPLACE FUNCTION ksid_create_partitions(
	parent regclass,
	start timestamptz,
	stop timestamptz,
	step interval,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL
) RETURNS SETOF regclass
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;

CREATE OR REPLACE FUNCTION ksid_partitions(
	parent regclass,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL,
	OUT partition regclass,
	OUT starts_at timestamptz,
	OUT ends_at timestamptz
) RETURNS SETOF record
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE ROWS 100;

CREATE OR REPLACE FUNCTION ksid_drop_partitions(
	parent regclass,
	older_than timestamptz,
	format text DEFAULT NULL,
	layout snowflake_layout DEFAULT NULL,
	detach boolean DEFAULT false
) RETURNS SETOF text
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;
COMMENT ON FUNCTION ksid_drop_partitions(regclass, timestamptz, text, snowflake_layout, boolean) IS 'Drops, or only detaches, the time partitions that end at or before that time, and returns their names. Keeps a default partition, one that starts at MINVALUE, and one with IDs that hold no time.';

--
-- Public IDs
--

CREATE FUNCTION ksid_create_public_id_key(secret bytea DEFAULT NULL) RETURNS void
	AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION ksid_create_public_id_key(bytea) IS 'Stores this database''s key for public IDs: 32 bytes, random unless given. For the database''s owner.';

CREATE FUNCTION ksid_public_id(prefix text, id uuid) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_public_id_from_uuid' LANGUAGE C STABLE STRICT PARALLEL SAFE
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ksid_public_id(text, uuid) IS 'A spelling of a uuid or ulid that hides its time and order. Comparing it with text uses an index on the ID.';

CREATE FUNCTION ksid_public_id(prefix text, id bigint) RETURNS text
	AS 'MODULE_PATHNAME', 'ksid_public_id_from_bigint' LANGUAGE C STABLE STRICT PARALLEL SAFE
	SUPPORT ksid_timestamp_support;
COMMENT ON FUNCTION ksid_public_id(text, bigint) IS 'The same for an integer.';

CREATE FUNCTION ksid_public_id_to_uuid(prefix text, public_id text) RETURNS uuid
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_public_id_to_uuid(text, text) IS 'The ID in a public ID, or NULL for junk, another prefix or another key. For the database''s owner, who may grant it.';

CREATE FUNCTION ksid_public_id_to_bigint(prefix text, public_id text) RETURNS bigint
	AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_public_id_to_bigint(text, text) IS 'The same for an integer.';

-- These two reveal the time, so take back what default privileges have granted as well.
DO $$
DECLARE
	decoders pg_catalog.regprocedure[] := '{"ksid_public_id_to_uuid(text, text)", "ksid_public_id_to_bigint(text, text)"}';
	path pg_catalog.text := pg_catalog.current_setting('search_path');
	command pg_catalog.text;
BEGIN
	SET LOCAL search_path = pg_catalog, pg_temp;
	FOR command IN
		SELECT format('REVOKE ALL ON FUNCTION %s FROM %s', p.oid::regprocedure, grantee::regrole)
		FROM pg_proc p, aclexplode(proacl) WHERE p.oid = ANY (decoders) AND grantee NOT IN (0, proowner)
	LOOP
		EXECUTE command;
	END LOOP;
	PERFORM set_config('search_path', path, true);
END
$$;
REVOKE ALL ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ksid_public_id_to_uuid(text, text), ksid_public_id_to_bigint(text, text)
	TO pg_database_owner WITH GRANT OPTION;

CREATE FUNCTION typeid_or_null(prefix text, typeid text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_typeid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION typeid_or_null(text, text) IS 'The UUID in a TypeID with that prefix, or NULL for any other text.';

--
-- Finding a row by a spelling of its key; see src/spelling/inverse.c
--

-- The support function loads the library in time for the planner to use it.
ALTER FUNCTION typeid_from_uuid(text, uuid) SUPPORT ksid_timestamp_support;
ALTER FUNCTION ulid_encode(uuid) SUPPORT ksid_timestamp_support;

CREATE FUNCTION ksid_unspell_uuid(text, text, internal) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_unspell_uuid' LANGUAGE C STABLE PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_uuid(text, text, internal) IS 'internal: the key to look up for a public ID';

CREATE FUNCTION ksid_unspell_uuid(text, text[], internal) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_uuids' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_uuid(text, text[], internal) IS 'internal: the keys to look up for a list of public IDs';

CREATE FUNCTION ksid_unspell_bigint(text, text, internal) RETURNS bigint
	AS 'MODULE_PATHNAME', 'ksid_unspell_bigint' LANGUAGE C STABLE PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_bigint(text, text, internal) IS 'internal: the key to look up for a public ID';

CREATE FUNCTION ksid_unspell_bigint(text, text[], internal) RETURNS bigint[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_bigints' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_bigint(text, text[], internal) IS 'internal: the keys to look up for a list of public IDs';

CREATE FUNCTION ksid_unspell_typeid(text, text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_typeid_or_null' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_typeid(text, text) IS 'internal: the key to look up for a TypeID';

CREATE FUNCTION ksid_unspell_typeid(text, text[]) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_typeids' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_typeid(text, text[]) IS 'internal: the keys to look up for a list of TypeIDs';

CREATE FUNCTION ksid_unspell_ulid(text) RETURNS uuid
	AS 'MODULE_PATHNAME', 'ksid_unspell_ulid' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF;
COMMENT ON FUNCTION ksid_unspell_ulid(text) IS 'internal: the key to look up for a ULID';

CREATE FUNCTION ksid_unspell_ulid(text[]) RETURNS uuid[]
	AS 'MODULE_PATHNAME', 'ksid_unspell_ulids' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION ksid_unspell_ulid(text[]) IS 'internal: the keys to look up for a list of ULIDs';

-- Rewritten queries call these, whatever the default privileges are.
GRANT EXECUTE ON FUNCTION
	ksid_unspell_uuid(text, text, internal), ksid_unspell_uuid(text, text[], internal),
	ksid_unspell_bigint(text, text, internal), ksid_unspell_bigint(text, text[], internal),
	ksid_unspell_typeid(text, text), ksid_unspell_typeid(text, text[]),
	ksid_unspell_ulid(text), ksid_unspell_ulid(text[])
	TO PUBLIC;

--
-- Fail if a function made above could take calls that are meant for another. This comes last.
--

CREATE FUNCTION ksid_refuse_capture() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C;
SELECT ksid_refuse_capture();
DROP FUNCTION ksid_refuse_capture();
