/*
 * scans.c
 *		Amending the scans of a table, after the planner has made its own.
 *
 * No hook runs between handing a table its conditions and estimating them, so
 * what we could not do before that has to be corrected afterwards.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "estimate/ranges.h"
#include "planner/label.h"
#include "planner/rewrite.h"
#include "planner/scans.h"

/*
 * Any other scan may be the only right one, as for TABLESAMPLE, WHERE CURRENT OF
 * or an extension's compressed table.  We must not add to those.
 */
bool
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

/* A kept condition selects the same rows as its bounds, and must not be counted again. */
static bool
discount_kept(const List *restrictions)
{
	bool found = false;
	const ListCell *cell;

	check_stack_depth();
	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Node *clause = IsA(restriction, RestrictInfo) ? (Node *) restriction->clause : NULL;

		if (clause == NULL)
			found |= discount_kept(((BoolExpr *) restriction)->args); /* an AND within an OR */
		else if (restriction->orclause && discount_kept(((BoolExpr *) restriction->orclause)->args))
		{
			restriction->norm_selec = -1;
			found = true;
		}
		else if (is_kept(clause, 0) || is_kept(clause, 1))
		{
			restriction->norm_selec = 1;
			found = true;
		}
	}
	return found;
}

static void
estimate_again(PlannerInfo *root, RelOptInfo *rel)
{
	double before = rel->rows;
	ListCell *cell;

	set_baserel_size_estimates(root, rel);
	for (RelOptInfo *parent = parent_of(root, rel); parent; parent = parent_of(root, parent))
		parent->rows = clamp_row_est(parent->rows + rel->rows - before);

	foreach(cell, rel->ppilist)
	{
		ParamPathInfo *parameterized = lfirst(cell);

		parameterized->ppi_rows =
			get_parameterized_baserel_size(root, rel, parameterized->ppi_clauses);
	}
	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		path->rows = path->param_info ? path->param_info->ppi_rows : rel->rows;
	}
	foreach(cell, rel->partial_pathlist)
	{
		Path *path = lfirst(cell);

		path->rows = clamp_row_est(path->rows * rel->rows / before);
	}
}

void
correct_row_estimate(PlannerInfo *root, RelOptInfo *rel)
{
	bool has_kept = discount_kept(rel->baserestrictinfo);

	if (estimate_uuid_ranges(root, rel) || has_kept)
		estimate_again(root, rel);
}

static List *
without_index_only_scans(List *paths)
{
	ListCell *cell;

	foreach(cell, paths)
	{
		if (((Path *) lfirst(cell))->pathtype == T_IndexOnlyScan)
			paths = foreach_delete_current(paths, cell);
	}
	return paths;
}

/* Rewrite the conditions that a member was handed, and plan its scans again. */
void
rewrite_late(PlannerInfo *root, RelOptInfo *rel)
{
	if (rel->indexlist == NIL || !edit_restrictions(root, rel, rewrite_conditions))
		return;

	/* The new conditions may read a column that such a scan's index does not have. */
	rel->pathlist = without_index_only_scans(rel->pathlist);
	rel->partial_pathlist = without_index_only_scans(rel->partial_pathlist);

	check_index_predicates(root, rel);
	estimate_again(root, rel);
	add_path(rel, create_seqscan_path(root, rel, rel->lateral_relids, 0));
	create_index_paths(root, rel);
}
