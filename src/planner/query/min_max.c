/*
 * min_max.c
 *		Recognising the subqueries that the server plans for min() and max().
 *
 * The server tries min(x) as "SELECT x WHERE x IS NOT NULL ORDER BY x LIMIT 1",
 * and our hooks see that query like any other.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "planner/query/query.h"

/* The planner's subquery for min() or max(), which is known only by the name of its column. */
bool
is_min_max_query(const PlannerInfo *root)
{
	const TargetEntry *target = root->processed_tlist ? linitial(root->processed_tlist) : NULL;

	return target != NULL && target->resname != NULL && strcmp(target->resname, "agg_target") == 0;
}

/* Ask this while scans are planned: until then only such subqueries give the aggregates a path. */
bool
has_min_max_plan(const PlannerInfo *root)
{
	return root->upper_rels[UPPERREL_GROUP_AGG] != NIL;
}

/* Also looks into a column of a UNION ALL, which can be anything in its members. */
static bool
may_be_time_of_id(PlannerInfo *root, const Expr *expr)
{
	const Var *column = (const Var *) expr;
	const ListCell *cell;

	check_stack_depth();
	if (may_be_subject(root, expr))
		return true;
	if (!IsA(expr, Var) || column->vartype != TIMESTAMPTZOID)
		return false;

	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == column->varno && !OidIsValid(member->parent_reloid) &&
			may_be_time_of_id(root, list_nth(member->translated_vars, column->varattno - 1)))
			return true;
	}
	return false;
}

static bool
aggregates_a_time(PlannerInfo *root)
{
	const ListCell *cell;

	foreach(cell, root->agginfos)
	{
		const List *args = agginfo_call((AggInfo *) lfirst(cell))->args;

		if (args != NIL && may_be_time_of_id(root, linitial_node(TargetEntry, args)->expr))
			return true;
	}
	return false;
}

/*
 * Is this the subquery for a min() or max(), or part of one, in a query that asks for
 * those of a time?  The server uses such subqueries for all the aggregates or for none.
 */
bool
serves_min_max_of_time(PlannerInfo *root)
{
	for (; root->parent_root != NULL; root = root->parent_root)
	{
		if (is_min_max_query(root) && aggregates_a_time(root->parent_root))
			return true;
	}
	return false;
}
