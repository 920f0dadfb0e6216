/*
 * other_hook.c
 *		Another extension's planner hook, for test_plans.py.
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"

#include "../../src/compat.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void); /* NOLINT: the server chose the name */

static build_simple_rel_hook_type previous_hook;

static void
announce(REL_HOOK_PARAMETERS)
{
	if (previous_hook)
		previous_hook(REL_HOOK_ARGUMENTS);
	elog(NOTICE, "other hook");
}

void
_PG_init(void)
{
	previous_hook = build_simple_rel_hook;
	build_simple_rel_hook = announce;
}
