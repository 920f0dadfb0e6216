/*
 * hook.c
 *		Where the time rewrite enters the planner.
 *
 * get_relation_info_hook runs after conditions have been simplified and NOT has
 * been pushed down, but before they are distributed and partitions are pruned.
 * A support function alone cannot do the job: when simplifying, it cannot see a
 * NOT above it, and an index condition would prune nothing.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

#include "index/uuid_class.h"
#include "ksid.h"
#include "planner/hook.h"
#include "planner/rewrite.h"
#include "settings.h"

static build_simple_rel_hook_type previous_hook;

/*
 * The extractors' support function.  The planner calls it while simplifying,
 * which loads this library in time for the hook to see the same query.
 *
 * ulid's comparisons share this symbol.  A session that loaded ksid 1.0.0 keeps
 * that library after the update, and a new symbol would fail all its lookups.
 */
SQL_FUNCTION(ksid_timestamp_support,
			 PointerGetDatum(uuid_class_support((Node *) PG_GETARG_POINTER(0))));

static void
rewrite_jointree(PlannerInfo *root, RelOptInfo *rel, Node *node)
{
	RewriteContext context = {.root = root, .rel = rel};

	if (IsA(node, FromExpr))
	{
		FromExpr *from = (FromExpr *) node;
		ListCell *cell;

		foreach(cell, from->fromlist)
			rewrite_jointree(root, rel, lfirst(cell));
		from->quals = (Node *) rewrite_conditions(&context, (List *) from->quals);
	}
	else if (IsA(node, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) node;

		context.in_semijoin = join->jointype == JOIN_SEMI;
		rewrite_jointree(root, rel, join->larg);
		rewrite_jointree(root, rel, join->rarg);

		/* A full join reads all of both sides, and may refuse further clauses. */
		if (join->jointype != JOIN_FULL)
			join->quals = (Node *) rewrite_conditions(&context, (List *) join->quals);
	}
}

static bool
is_enforced(const List *restrictions, const Expr *clause, Index security_level)
{
	const ListCell *cell;

	foreach(cell, restrictions)
	{
		const RestrictInfo *restriction = lfirst(cell);

		if (restriction->security_level <= security_level && equal(restriction->clause, clause))
			return true;
	}
	return false;
}

/*
 * A flattened UNION ALL is no table, so the hook sees only its members.  By then
 * its conditions have been distributed, but the member has yet to copy them.
 * This runs again for each member, and must then add nothing.
 */
static void
rewrite_union(PlannerInfo *root, RelOptInfo *parent)
{
	RewriteContext context = {.root = root, .rel = parent};
	List *restrictions = NIL;
	ListCell *cell;

	foreach(cell, parent->baserestrictinfo)
	{
		RestrictInfo *original = lfirst_node(RestrictInfo, cell);
		List *clauses = rewrite_conditions(&context, list_make1(original->clause));
		ListCell *clause_cell;

		foreach(clause_cell, clauses)
		{
			Expr *clause = lfirst(clause_cell);

			if (clause == original->clause)
				restrictions = lappend(restrictions, original);
			else if (!is_enforced(parent->baserestrictinfo, clause, original->security_level))
			{
				RestrictInfo *added = make_simple_restrictinfo(root, clause);

				added->security_level = original->security_level;
				added->leakproof = !contain_leaked_vars((Node *) clause);
				restrictions = lappend(restrictions, added);
			}
		}
	}
	parent->baserestrictinfo = restrictions;
}

static void
rewrite_for_relation(PlannerInfo *root, RelOptInfo *rel)
{
	RewriteContext context = {.root = root, .rel = rel};
	ListCell *cell;

	foreach(cell, planner_rt_fetch(rel->relid, root)->securityQuals)
		lfirst(cell) = rewrite_conditions(&context, lfirst(cell));

	if (rel->reloptkind == RELOPT_BASEREL)
		rewrite_jointree(root, rel, (Node *) root->parse->jointree);
	else if (root->append_rel_array != NULL && root->append_rel_array[rel->relid] != NULL)
	{
		RelOptInfo *parent =
			root->simple_rel_array[root->append_rel_array[rel->relid]->parent_relid];

		/* Partitions need nothing: they copy what their parent was given. */
		if (parent != NULL && parent->rtekind == RTE_SUBQUERY)
			rewrite_union(root, parent);
	}
}

static void
rewrite_hook(REL_HOOK_PARAMETERS)
{
	/* Others go first, so that indexes they add or hide are accounted for. */
	if (previous_hook)
		previous_hook(REL_HOOK_ARGUMENTS);

	/* CREATE INDEX and CLUSTER plan with a query that has no join tree. */
	if (setting_enable_time_rewrite && rel->rtekind == RTE_RELATION &&
		root->parse->jointree != NULL)
		rewrite_for_relation(root, rel);
}

void
install_rewrite_hook(void)
{
	previous_hook = build_simple_rel_hook;
	build_simple_rel_hook = rewrite_hook;
}
