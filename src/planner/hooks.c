/*
 * hooks.c
 *		Where the time rewrite enters the planner.
 *
 * get_relation_info_hook runs after conditions have been simplified and NOT has
 * been pushed down, but before they are distributed and partitions are pruned.
 * A support function alone cannot do the job: when simplifying, it cannot see a
 * NOT above it, and an index condition would prune nothing.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "access/xact.h"
#include "nodes/supportnodes.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"

#include "index/uuid_class.h"
#include "planner/conditions/conditions.h"
#include "planner/conditions/lookups.h"
#include "planner/estimate/estimate.h"
#include "planner/hooks.h"
#include "planner/horizons.h"
#include "planner/order/order.h"
#include "planner/pruning/pruning.h"
#include "planner/query/query.h"
#include "planner/wrong_layout.h"
#include "server.h"
#include "settings.h"

static build_simple_rel_hook_type previous_relation_hook;
static set_rel_pathlist_hook_type previous_pathlist_hook;
static create_upper_paths_hook_type previous_upper_hook;

/* The first query that we saw.  It may have loaded us only when it opened a partition. */
static const PlannerInfo *first_query;

/* The start of the last statement in which the planner met a call of ours. */
static TimestampTz statement_with_call;

/*
 * The support function of extractors, horizons and ulid's comparisons.  The planner
 * calls it while simplifying, which loads this library in time for the hooks to see
 * the same query.
 */
PG_FUNCTION_INFO_V1(ksid_timestamp_support);
Datum
ksid_timestamp_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestSimplify))
	{
		statement_with_call = GetCurrentStatementStartTimestamp();
		notice_horizon(((SupportRequestSimplify *) request)->fcall);
		notice_layout(((SupportRequestSimplify *) request)->fcall);
	}
	PG_RETURN_POINTER(uuid_class_support(request));
}

/*
 * A query on a stored generated column calls none of our functions.  But opening
 * an index calls its class's function for options, and that loads us in time.
 */
PG_FUNCTION_INFO_V1(ksid_btree_options);
Datum
ksid_btree_options(PG_FUNCTION_ARGS)
{
	/* There are no options, but the server still writes a length word for them. */
	init_local_reloptions((local_relopts *) PG_GETARG_POINTER(0), VARHDRSZ);
	PG_RETURN_VOID();
}

/* Most queries have nothing to do with us, and this spares them a search of their conditions. */
static bool
may_concern_us(const RangeTblEntry *entry)
{
	return statement_with_call == GetCurrentStatementStartTimestamp() ||
		   has_time_without_call(entry->relid);
}

static void
relation_hook(REL_HOOK_PARAMETERS)
{
	/* Others go first, so that indexes they add or hide are accounted for. */
	if (previous_relation_hook)
		previous_relation_hook(REL_HOOK_ARGUMENTS);

	if (first_query == NULL)
		first_query = root;
	watch_for_hypertable(root, rel);

	/* CREATE INDEX and CLUSTER plan with a query that has no join tree. */
	if (!setting_enable_time_rewrite || rel->rtekind != RTE_RELATION ||
		root->parse->jointree == NULL)
		return;

	if (may_concern_us(planner_rt_fetch(rel->relid, root)) && !is_queried_by_chunk(root, rel))
		edit_coming_conditions(root, rel, rewrite_conditions);
	if (rel->part_scheme != NULL)
		protect_default_partition(root, rel);
}

/*
 * Might this member have conditions on a time that we could not see in its parent?
 * A plain column of a UNION ALL can be the time of an ID in a member.
 */
static bool
may_have_missed_conditions(PlannerInfo *root, const RelOptInfo *rel)
{
	while ((rel = parent_of(root, rel)) != NULL)
	{
		if (rel->rtekind == RTE_SUBQUERY || root == first_query)
			return true;
	}
	return false;
}

/*
 * Any other scan may be the only right one, as for TABLESAMPLE, WHERE CURRENT OF
 * or an extension's compressed table.  We must not add to those.
 */
static bool
has_only_plain_scans(const RelOptInfo *rel)
{
	const ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		NodeTag scan = ((const Path *) lfirst(cell))->pathtype;

		if (scan != T_SeqScan && scan != T_IndexScan && scan != T_IndexOnlyScan &&
			scan != T_BitmapHeapScan)
			return false;
	}
	return true;
}

static void
amend_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry)
{
	bool is_scanned = !entry->inh && has_only_plain_scans(rel);
	List *orders;
	ListCell *cell;

	if (is_scanned)
	{
		if (may_have_missed_conditions(root, rel) && !awaits_its_chunks(entry))
			rewrite_late(root, rel);
		correct_row_estimate(root, rel);
	}

	discount_kept_lookups(root, rel);

	orders = wanted_orders(root, rel);
	foreach(cell, orders)
	{
		if (is_scanned)
			add_ordered_index_paths(root, rel, lfirst(cell));
		else if (entry->inh && IS_PARTITIONED_REL(rel))
			add_ordered_append_paths(root, rel, lfirst(cell));
	}
	if (is_scanned)
	{
		add_index_only_paths(root, rel);
		stop_filtering_by_decoded_lists(rel);
	}
}

static void
pathlist_hook(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *entry)
{
	/* We go first, since others may wrap or replace the paths that they find. */
	if (setting_enable_time_rewrite && entry->rtekind == RTE_RELATION &&
		(may_concern_us(entry) || has_uuid_inequality(rel->baserestrictinfo)))
		amend_paths(root, rel, entry);
	if (previous_pathlist_hook)
		previous_pathlist_hook(root, rel, rti, entry);
}

static void
upper_hook(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		   void *extra)
{
	if (stage == UPPERREL_FINAL && root->append_rel_list != NIL)
	{
		show_partitions_again(root);
		protect_routed_rows(root);
	}
	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
}

void
install_planner_hooks(void)
{
	previous_relation_hook = build_simple_rel_hook;
	build_simple_rel_hook = relation_hook;
	previous_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = pathlist_hook;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_hook;
}
