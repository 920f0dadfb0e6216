-- For load.py: the first column in which at least half of :words are IDs that ksid can store.
-- Any UUID is a valid ULID and many words are valid Flakes, so those need a believable date too.
WITH chosen AS (
	SELECT key::int, replace(mode() WITHIN GROUP (ORDER BY format), 'simpleflake', 'snowflake') AS format
	FROM json_each(:'words') CROSS JOIN json_array_elements_text(value) word
		LEFT JOIN LATERAL (SELECT * FROM ksid_inspect(word) LIMIT 1) likeliest
		ON (format = 'uuidv1' OR format || '_timestamp' IN (SELECT proname FROM pg_proc))
			AND NOT details ? 'prefix'
			AND (format NOT IN ('ulid', 'flake') OR length(word) = 26
				OR created_at BETWEEN '2000-01-01' AND now() + '1 day')
	WHERE word ~ '\d' -- a heading such as AccountDescription is a Flake of our time
	GROUP BY key HAVING 2 * count(format) >= count(*)
	ORDER BY 1 LIMIT 1
)
SELECT key, format, coalesce(proargtypes[0]::regtype, 'uuid')
FROM chosen LEFT JOIN pg_proc ON proname = format || '_timestamp';
