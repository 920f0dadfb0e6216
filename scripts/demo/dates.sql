-- For load.py: show the times in "imported", whose column :id has that :format and :layout.
SELECT :'format' = 'snowflake' AS numbers, :'format' = 'snowflake' AND :'layout' = '' AS undecided,
	format(CASE
		WHEN :'format' = 'uuidv1'
			THEN $$(SELECT created_at FROM ksid_inspect(imported.%1$s::text) WHERE format = 'uuidv1')$$
		WHEN :'format' <> 'snowflake' THEN '%2$s_timestamp(%1$s)'
		WHEN :'layout' = 'simpleflake' THEN 'simpleflake_timestamp(%1$s)'
		ELSE 'snowflake_timestamp(%1$s, %3$L)'
	END, :'id', :'format', :'layout') AS time \gset

\if :numbers
	SELECT count(*) AS short, count(*) > 0 AS any_short FROM imported WHERE :id < 1e14 \gset
	\if :any_short
		\echo 'IDs of under 15 digits are taken for serial numbers, with no time. The file has' :short'.'
		\set time 'CASE WHEN ' :id ' >= 1e14 THEN ' :time ' END'
	\endif
\endif

\if :undecided
	\echo 'A number does not tell its layout. These would date the IDs between 2000 and now:'
	SELECT coalesce(a.details->>'layout', a.format) AS layout, a.created_at AS min, z.created_at AS max
	FROM (SELECT min(:id), max(:id) FROM imported WHERE :id >= 1e14) ids,
		ksid_inspect(ids.min::text) a, ksid_inspect(ids.max::text) z
	WHERE a.format IN ('snowflake', 'simpleflake') AND a.format = z.format
		AND a.details->'layout' IS NOT DISTINCT FROM z.details->'layout'
		AND a.created_at >= '2000-01-01' AND z.created_at <= now() + '1 day'
	ORDER BY layout;
	\echo 'Add LAYOUT=name to choose one. For other systems, see docs/migrating.md.\n'
	\set ECHO queries
	SELECT count(*) FROM imported;
	SELECT * FROM imported ORDER BY :id LIMIT 5;
\else
	\set ECHO queries
	SELECT count(*), count(t) AS dated, min(t), max(t) FROM (SELECT :time AS t FROM imported) times;
	SELECT :time AS id_time, * FROM imported ORDER BY 1, imported.:id LIMIT 5;
\endif
