/*
 * citus.c
 *		The check for settings that Citus copies to every server.
 */
#include "postgres.h"

#include "tools/check/check.h"
#include "generator/citus_node.h"
#include "settings.h"

/* The object is the role, or else this database. */
static const char *const copied_settings =
	"SELECT CASE setrole WHEN 0 THEN d.tableoid ELSE 'pg_authid'::regclass::oid END,"
	"  CASE setrole WHEN 0 THEN d.oid ELSE setrole END, 0,"
	"  format('Citus copies its %s to every server, over their own. The workers then refuse"
	" to generate.', string_agg(DISTINCT name, ' and '))"
	" FROM pg_database d JOIN pg_db_role_setting ON setdatabase IN (0, d.oid),"
	"  unnest(setconfig) setting, lower(split_part(setting, '=', 1)) name"
	" WHERE datname = current_database() AND name IN ('ksid.node_id', 'ksid.flake_worker_id')"
	" GROUP BY 1, 2 ORDER BY 1, 2";

const char *
citus_remedy(void)
{
	return psprintf(
		"-- On the coordinator. Choose a number above every node in use, and then reconnect.\n%s",
		citus_base_statement());
}

/* Once there is a base, the copied values are not used. */
void
check_citus_settings(const Checker *checker)
{
	const SPITupleTable *rows;

	if (!citus_is_clustered(citus_place()) || setting_citus_base_node != NODE_ID_UNSET)
		return;

	rows = run_query(checker, copied_settings);
	for (uint64 row = 0; row < rows->numvals; row++)
		report_problem(checker, "citus_copied_setting", result_object(rows, row),
					   result_text(rows, row, 3), citus_remedy());
}
