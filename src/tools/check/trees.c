/*
 * trees.c
 *		Checks of the expressions in views, indexes and other definitions.
 *
 * We read the stored trees instead of parsing each definition again, which would
 * lock every table and need the right to use its schema.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "tools/check/check.h"
#include "planner/wrong_layout.h"

/*
 * The objects that use our operators or functions, each with its tree and its table.
 * Version 14 records what a generated column uses under the table, so all defaults
 * are read.
 */
static const char *const stored_trees =
	"WITH users AS (SELECT classid, objid FROM pg_depend"
	"  WHERE refclassid IN ('pg_operator'::regclass, 'pg_proc'::regclass)"
	"   AND (refclassid, refobjid) IN " MEMBERS ")"
	" SELECT 'pg_class'::regclass::oid, ev_class, 0, ev_action::text, ev_class FROM pg_rewrite"
	"  WHERE rulename = '_RETURN' AND (tableoid, oid) IN (TABLE users)"
	" UNION ALL SELECT 'pg_class'::regclass, adrelid, adnum, adbin::text, adrelid FROM pg_attrdef"
	" UNION ALL SELECT classid, objid, 0, concat('(', first, ' ', second, ')'), relid FROM ("
	"  SELECT tableoid, oid, ev_qual, ev_action, ev_class FROM pg_rewrite"
	"   WHERE rulename <> '_RETURN'"
	"  UNION ALL SELECT tableoid, oid, polqual, polwithcheck, polrelid FROM pg_policy"
	"  UNION ALL SELECT tableoid, oid, tgqual, NULL, tgrelid FROM pg_trigger WHERE tgparentid = 0"
	"  UNION ALL SELECT tableoid, oid, conbin, NULL, conrelid FROM pg_constraint WHERE conislocal"
	"  UNION ALL SELECT tableoid, oid, prosqlbody, NULL, 0 FROM pg_proc"
	"  UNION ALL SELECT tableoid, oid, stxexprs, NULL, stxrelid FROM pg_statistic_ext"
	"  UNION ALL SELECT 'pg_class'::regclass, indexrelid, indexprs, indpred, indrelid FROM pg_index"
	"  UNION ALL SELECT 'pg_class'::regclass, partrelid, partexprs, NULL, partrelid"
	"   FROM pg_partitioned_table"
	" ) trees (classid, objid, first, second, relid) WHERE (classid, objid) IN (TABLE users)"
	" ORDER BY 1, 2, 3";

/* There is no remedy to run: a definition has to be changed where it is maintained. */
void
check_trees(const Checker *checker)
{
	const SPITupleTable *rows = run_query(checker, stored_trees);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "ksid_check tree", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (uint64 row = 0; row < rows->numvals; row++)
	{
		Node *tree = stringToNode(result_text(rows, row, 3));
		const char *unrestorable = find_unrestorable(checker, tree);
		const char *wrong_layout =
			find_wrong_layout(tree, DatumGetObjectId(result_value(rows, row, 4)));

		if (unrestorable != NULL)
			report_problem(checker, "will_not_restore", result_object(rows, row),
						   psprintf("A dump or pg_upgrade will not restore it as it is. %s",
									unrestorable),
						   NULL);
		if (wrong_layout != NULL)
			report_problem(checker, "wrong_layout", result_object(rows, row), wrong_layout, NULL);
		MemoryContextReset(scratch);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
