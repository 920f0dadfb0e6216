/*
 * namesakes.c
 *		Other functions that have the name of one of ours.
 *
 * Whether a call goes to such a function or to ours depends on the types of its
 * arguments and on each client's search path.  We know neither, so a namesake counts
 * if it can take the same number of arguments as ours.  Two kinds do no harm:
 *
 * - Those of the portable edition give the same results.
 * - One that takes only text keeps its calls, unless ours starts with text too, since
 *   the server prefers text for every string and every untyped value.
 */
#include "postgres.h"

#include "utils/rls.h"

#include "tools/check/check.h"

#define NAMESAKES \
	" FROM pg_proc ours JOIN pg_proc theirs USING (proname)" \
	"  JOIN pg_namespace n ON n.oid = theirs.pronamespace" \
	" WHERE (ours.tableoid, ours.oid) IN " MEMBERS " AND ours.prokind = 'f'" \
	"  AND (theirs.tableoid, theirs.oid) NOT IN " MEMBERS " AND nspname !~ '^pg_temp_'" \
	"  AND theirs.pronargs - theirs.pronargdefaults <= ours.pronargs" \
	"  AND (ours.pronargs - ours.pronargdefaults <= theirs.pronargs OR theirs.provariadic <> 0)" \
	"  AND (obj_description(theirs.oid, 'pg_proc') ~ '^Portable ksid:') IS NOT TRUE" \
	"  AND NOT (theirs.pronargs > theirs.pronargdefaults" \
	"    AND 'text'::regtype = ALL (theirs.proargtypes) AND ours.proargtypes[0] <> 'text'::regtype)"

/* Renaming another extension's function would not outlast a dump. */
void
check_overloads(const Checker *checker)
{
	report_rows(
		checker, "overloaded_function",
		"SELECT theirs.tableoid, theirs.oid, 0,"
		"  format('A call that is meant for it can go to %s instead, or be ambiguous."
		" Give it another name, and change its callers.', min(ours.oid)::regprocedure),"
		"  (SELECT format('ALTER ROUTINE %s RENAME TO %I;', theirs.oid::regprocedure,"
		"      'my_' || theirs.proname)"
		"    WHERE NOT EXISTS (SELECT FROM pg_depend"
		"      WHERE (classid, objid, deptype) = (theirs.tableoid, theirs.oid, 'e')))" NAMESAKES
		" GROUP BY theirs.tableoid, theirs.oid, theirs.proname ORDER BY theirs.oid");
}

/*
 * Of our functions, only those count that this transaction has added.  Calls can
 * reach them if they are in their namesake's schema, in public, or on a search path
 * that is configured for this database.  "$user" stands for any role's name.
 */
static const char *const captured_functions =
	"WITH paths (path) AS ("
	"  SELECT reset_val FROM pg_settings WHERE name = 'search_path'"
	"  UNION SELECT substring(setting FROM '^search_path=(.*)')"
	"  FROM pg_database d JOIN pg_db_role_setting ON setdatabase IN (0, d.oid),"
	"   unnest(setconfig) setting"
	"  WHERE datname = current_database()),"
	" listed (schema) AS ("
	"  SELECT btrim(item, ' \"') FROM paths, string_to_table(path, ',') item UNION SELECT 'public'),"
	" searched AS (SELECT oid FROM pg_namespace WHERE nspname IN (TABLE listed)"
	"  OR '$user' IN (TABLE listed) AND nspname IN (SELECT rolname FROM pg_roles))"
	" SELECT string_agg(DISTINCT theirs.oid::regprocedure::text, ', ')" NAMESAKES
	"  AND (ours.tableoid, ours.oid) IN (SELECT classid, objid FROM pg_depend"
	"    WHERE deptype = 'e' AND xmin = (SELECT xmin FROM pg_extension WHERE oid = $1))"
	"  AND (ours.pronamespace = theirs.pronamespace OR ours.pronamespace IN (TABLE searched))";

static void
refuse_capture(const Checker *checker)
{
	const char *captured = result_text(run_query(checker, captured_functions), 0, 0);

	if (captured != NULL)
		ereport(ERROR,
				errcode(ERRCODE_DUPLICATE_FUNCTION),
				errmsg("extension \"ksid\" could take calls that are meant for %s", captured),
				errdetail("It has a function of the same name, which may suit a call's arguments better."),
				errhint("Rename that function and change its callers, or install ksid in a schema that is on no search path."));
}

/*
 * The last step of an install or an update.  A restore must bring back what was there,
 * whatever it is.  Dumps turn row_security off, and of their settings that is the one
 * that an extension's script can still see.
 */
PG_FUNCTION_INFO_V1(ksid_refuse_capture);
Datum
ksid_refuse_capture(PG_FUNCTION_ARGS)
{
	if (row_security)
		run_checks(fcinfo, (const Check[]){refuse_capture, NULL});
	PG_RETURN_VOID();
}
