/*
 * other_hook.c
 *		Another extension's planner hook, for test_plans.py.
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/plancat.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void); /* NOLINT: the server chose the name */

static get_relation_info_hook_type previous_hook;

static void
announce(PlannerInfo *root, Oid relid, bool inhparent, RelOptInfo *rel)
{
	if (previous_hook)
		previous_hook(root, relid, inhparent, rel);
	elog(NOTICE, "other hook");
}

void
_PG_init(void)
{
	previous_hook = get_relation_info_hook;
	get_relation_info_hook = announce;
}
