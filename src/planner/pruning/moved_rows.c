/*
 * moved_rows.c
 *		Keeping our bounds away from a bug in sending rows to other partitions.
 *
 * Since version 18, the partitions that a statement changes can be pruned as it
 * starts.  If the first one is, a row that is sent to another partition can have its
 * columns mixed up, in RETURNING and in the checks of views and policies.  A bound
 * on now() would lead a right statement into that, so we leave such a statement only
 * the pruning that was done while it was planned.  18.6 and 19rc1 have the bug.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/partition.h"
#include "optimizer/inherit.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "planner/pruning/pruning.h"

#ifdef PRUNES_RESULT_RELATIONS
/* Could an UPDATE move one of this table's rows?  A trigger can change any column. */
static bool
may_change_partition_key(PlannerInfo *root, RelOptInfo *rel)
{
	Relation table = table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	bool result = (table->trigdesc != NULL && table->trigdesc->trig_update_before_row) ||
				  has_partition_attrs(table, get_rel_all_updated_cols(root, rel), NULL);

	table_close(table, NoLock);
	return result;
}

static bool
has_own_bounds(PlannerInfo *root, RelOptInfo *rel)
{
	return has_added_bound(root, rel, rel->baserestrictinfo) ||
		   has_added_bound(root, rel, rel->joininfo);
}

static bool
any_result_relation(PlannerInfo *root, bool (*test)(PlannerInfo *, RelOptInfo *))
{
	for (int i = -1; (i = bms_next_member(root->all_result_relids, i)) >= 0;)
	{
		if (root->simple_rel_array[i] != NULL && test(root, root->simple_rel_array[i]))
			return true;
	}
	return false;
}

static bool
meets_the_bug(PlannerInfo *root)
{
	const Query *query = root->parse;

	/* A MERGE may insert, so any can send a row to a partition that it did not scan. */
	if (query->commandType == CMD_MERGE)
		return any_result_relation(root, has_own_bounds);
	return query->commandType == CMD_UPDATE &&
		   (query->returningList != NIL || query->withCheckOptions != NIL) &&
		   any_result_relation(root, has_own_bounds) &&
		   any_result_relation(root, may_change_partition_key);
}
#endif

/* Call this once the paths are made, and before the plan is. */
void
protect_routed_rows(PlannerInfo *root)
{
#ifdef PRUNES_RESULT_RELATIONS
	if (!meets_the_bug(root))
		return;

	for (int i = -1; (i = bms_next_member(root->all_result_relids, i)) >= 0;)
	{
		RelOptInfo *rel = root->simple_rel_array[i];

		if (rel == NULL || rel->part_scheme == NULL)
			continue;
		for (int column = 0; column < rel->part_scheme->partnatts; column++)
			hide_key_column(rel, column);
	}
#endif
}
