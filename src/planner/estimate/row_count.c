/*
 * row_count.c
 *		Correcting a table's row estimate, after the planner has made its scans.
 *
 * No hook runs between handing a table its conditions and estimating them, so
 * what we could not do before that has to be corrected afterwards.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "planner/estimate/estimate.h"
#include "planner/query/query.h"

static bool
is_tighter(Node *kept)
{
	return IsA(kept, ScalarArrayOpExpr) && *label_place(kept, 0) == LABEL_KEPT_TIGHTER;
}

/* The share that a kept list selects of the rows within the bounds beside it. */
static Selectivity
share_within_bounds(PlannerInfo *root, RestrictInfo *kept, const List *restrictions)
{
	Selectivity of_all = clause_selectivity(root, (Node *) kept, 0, JOIN_INNER, NULL);
	Selectivity within;
	List *bounds = NIL;
	const ListCell *cell;

	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);

		if (IsA(restriction, RestrictInfo) && is_added((Node *) restriction->clause))
			bounds = lappend(bounds, restriction);
	}
	within = clauselist_selectivity(root, bounds, 0, JOIN_INNER, NULL);
	return of_all < within ? of_all / within : 1;
}

/* A kept condition mostly selects the same rows as its bounds, and must not be counted again. */
static bool
discount_kept(PlannerInfo *root, const List *restrictions)
{
	bool found = false;
	const ListCell *cell;

	check_stack_depth();
	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Node *clause = IsA(restriction, RestrictInfo) ? (Node *) restriction->clause : NULL;

		if (clause == NULL)
			found |=
				discount_kept(root, ((BoolExpr *) restriction)->args); /* an AND within an OR */
		else if (restriction->orclause &&
				 discount_kept(root, ((BoolExpr *) restriction->orclause)->args))
		{
			restriction->norm_selec = -1;
			found = true;
		}
		else if (is_kept(clause, 0) || is_kept(clause, 1))
		{
			restriction->norm_selec =
				is_tighter(clause) ? share_within_bounds(root, restriction, restrictions) : 1;
			found = true;
		}
	}
	return found;
}

void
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
	bool has_uuid_ranges = estimate_uuid_ranges(root, rel);

	if (discount_kept(root, rel->baserestrictinfo) || has_uuid_ranges)
		estimate_again(root, rel);
}
