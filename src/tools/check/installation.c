/*
 * installation.c
 *		Checks of the extension's own objects.
 */
#include "postgres.h"

#include "access/gist.h"
#include "catalog/pg_class.h"
#include "utils/builtins.h"

#include "tools/check/check.h"
#include "generator/lease.h"
#include "generator/mark.h"
#include "settings.h"

void
check_version(const Checker *checker)
{
	report_rows(checker, "update_missing",
				"SELECT 'pg_extension'::regclass, $1, 0,"
				"  format('The database has version %s, but the server has the files of %s.',"
				"    source, target),"
				"  'ALTER EXTENSION ksid UPDATE;'"
				" FROM pg_available_extensions JOIN pg_extension_update_paths('ksid')"
				"  ON (source, target) = (installed_version, default_version)"
				" WHERE name = 'ksid' AND path IS NOT NULL");
}

/* See index/without_overlaps.c. */
void
check_without_overlaps(const Checker *checker)
{
#ifdef GIST_TRANSLATE_CMPTYPE_PROC
	report_rows(checker, "without_overlaps_disabled",
				psprintf("SELECT 'pg_extension'::regclass, $1, 0,"
						 "  'An ID cannot be part of a key WITHOUT OVERLAPS, since pg_upgrade"
						 " did not add a function to the GiST classes.',"
						 "  'SELECT ' || $2 || '.ksid_enable_without_overlaps();'"
						 " WHERE EXISTS (SELECT FROM pg_opclass c JOIN pg_am m ON m.oid = opcmethod"
						 "  WHERE amname = 'gist' AND (c.tableoid, c.oid) IN " MEMBERS
						 "   AND opcfamily NOT IN"
						 "    (SELECT amprocfamily FROM pg_amproc WHERE amprocnum = %d))",
						 GIST_TRANSLATE_CMPTYPE_PROC));
#endif
}

/*
 * ALTER EXTENSION DROP makes the server forget that the sequence is to be dumped.
 * Only an extension's script may call pg_extension_config_dump(), so the remedy
 * has to write the catalog itself.
 */
static const char *const unregistered_mark =
	"SELECT tableoid, oid, 0,"
	"  'The sequence ksid_mark was taken out of the extension, so Snowflake and Flake fail.',"
	"  concat_ws(chr(10), 'BEGIN;',"
	"    format('CREATE SEQUENCE IF NOT EXISTS %s AS bigint MINVALUE 0 START 0;', mark),"
	"    format('GRANT SELECT ON SEQUENCE %s TO PUBLIC;', mark),"
	"    format('GRANT UPDATE ON SEQUENCE %s TO pg_database_owner;', mark),"
	"    (SELECT format('ALTER EXTENSION ksid ADD SEQUENCE %s;', mark) WHERE NOT EXISTS"
	"      (SELECT FROM pg_class c WHERE relname = 'ksid_mark' AND relnamespace = extnamespace"
	"        AND (c.tableoid, c.oid) IN " MEMBERS ")),"
	"    format('UPDATE pg_catalog.pg_extension SET extconfig = ARRAY[%L::regclass],"
	" extcondition = ARRAY[%L] WHERE extname = %L;', mark, '', extname),"
	"    'COMMIT;')"
	" FROM pg_extension, concat($2, '.ksid_mark') mark"
	" WHERE oid = $1 AND extconfig[1] IS NULL";

/* One row for all that is wrong, since renaming and moving change the name that the next step needs. */
static const char *const altered_mark =
	"SELECT c.tableoid, c.oid, 0, string_agg(detail, ' ' ORDER BY step),"
	"  string_agg(remedy, chr(10) ORDER BY step)"
	" FROM pg_extension e JOIN pg_class c ON c.oid = extconfig[1]"
	"  JOIN pg_sequence ON seqrelid = c.oid,"
	"  LATERAL (VALUES"
	"   (1, relpersistence <> 'p', 'It is unlogged, so Snowflake and Flake fail.',"
	"    format('ALTER SEQUENCE %s SET LOGGED;', c.oid::regclass)),"
	"   (2, (seqmin, seqmax) <> (0, 9223372036854775807),"
	"    'Its range was changed, so pg_upgrade may fail to set it.',"
	"    format('ALTER SEQUENCE %s AS bigint MINVALUE 0 NO MAXVALUE START 0;', c.oid::regclass)),"
	"   (3, relname <> 'ksid_mark', 'It was renamed, so Snowflake and Flake fail.',"
	"    format('ALTER SEQUENCE %s RENAME TO ksid_mark;', c.oid::regclass)),"
	"   (4, relnamespace <> extnamespace,"
	"    'It is not in the schema of the extension, so a dump will not restore it.',"
	"    format('ALTER SEQUENCE %s.ksid_mark SET SCHEMA %s;', relnamespace::regnamespace, $2))"
	"  ) faults (step, found, detail, remedy)"
	" WHERE e.oid = $1 AND found GROUP BY 1, 2";

/* The column exists from version 19.  A publication cannot leave out one sequence. */
static const char *const published_mark =
	"SELECT tableoid, oid, 0,"
	"  'It publishes ksid_mark with all other sequences, which overwrites the mark of each"
	" subscriber. The remedy stops publishing all of them.',"
	"  format(CASE WHEN puballtables THEN 'ALTER PUBLICATION %I SET ALL TABLES;'"
	"    ELSE 'DROP PUBLICATION %I;' END, pubname)"
	" FROM pg_publication p WHERE to_jsonb(p) -> 'puballsequences' = 'true' ORDER BY pubname";

static void
check_mark_value(const Checker *checker)
{
	/* mark_open() wants a function of the extension, and raises an error for an altered mark. */
	const SPITupleTable *rows =
		run_query(checker, "SELECT c.tableoid, c.oid, 0, c.oid::regclass::text, objid"
						   " FROM pg_extension e JOIN pg_class c ON c.oid = extconfig[1], " MEMBERS
						   " m WHERE e.oid = $1 AND classid = 'pg_proc'::regclass"
						   "  AND relname = 'ksid_mark' AND relpersistence = 'p' LIMIT 1");
	int64 lead_ms;
	Mark mark;

	if (rows->numvals == 0)
		return;
	mark_open(&mark, DatumGetObjectId(result_value(rows, 0, 4)), false);
	mark_close(&mark);
	lead_ms = mark.unix_ms - clock_unix_ms();

	if (lead_ms - LEASE_MS > setting_max_clock_drift)
		report_problem(
			checker, "mark_ahead", result_object(rows, 0),
			psprintf(
				"It is %.0f s ahead of the clock, so Snowflake and Flake fail. Run the remedy only if the clock is right; otherwise correct the clock.",
				(double) lead_ms / 1000),
			psprintf("SELECT %s.ksid_reset_clock();", checker->schema));
	else if (mark.was_lowered)
		report_problem(
			checker, "mark_lowered", result_object(rows, 0),
			"It was set below the IDs already issued. The generators ignore that, but a dump or pg_upgrade would keep the lower value.",
			psprintf("SELECT pg_catalog.setval(%s, " INT64_FORMAT ");",
					 quote_literal_cstr(result_text(rows, 0, 3)), mark.unix_ms));
}

void
check_mark(const Checker *checker)
{
	report_rows(checker, "mark_altered", unregistered_mark);
	report_rows(checker, "mark_altered", altered_mark);
	report_rows(checker, "mark_published", published_mark);
	check_mark_value(checker);
}
