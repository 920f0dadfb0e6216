/*
 * where_clauses.c
 *		The places in which the planner keeps a relation's conditions.
 *
 * When a base relation is opened they are still in the query.  By the time that
 * the members of a UNION ALL or the partitions of a table are opened, they have
 * been handed to the parent as RestrictInfos.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

#include "planner/query/query.h"
#include "server.h"

/* The relation of which this one is a member, or NULL. */
RelOptInfo *
parent_of(PlannerInfo *root, const RelOptInfo *rel)
{
	const AppendRelInfo *member =
		root->append_rel_array ? root->append_rel_array[rel->relid] : NULL;

	return member ? root->simple_rel_array[member->parent_relid] : NULL;
}

/* The relation that the query names, which may be this one. */
const RelOptInfo *
top_parent_of(PlannerInfo *root, const RelOptInfo *rel)
{
	while (parent_of(root, rel) != NULL)
		rel = parent_of(root, rel);
	return rel;
}

/* An edit that the caller would not be allowed to run is dropped. */
static bool
edit_list(const Place *place, Editor editor, Node **conditions)
{
	Node *edited = (Node *) editor(place, (List *) *conditions);

	if (edited == *conditions || !plan_may_evaluate(place->root, edited))
		return false;
	*conditions = edited;
	return true;
}

/* Returns whether there is an antijoin at or below the node. */
static bool
edit_jointree(Place place, Editor editor, Node *node, bool *changed)
{
	bool has_antijoin = false;

	check_stack_depth();
	if (IsA(node, FromExpr))
	{
		FromExpr *from = (FromExpr *) node;
		ListCell *cell;

		foreach(cell, from->fromlist)
			has_antijoin |= edit_jointree(place, editor, lfirst(cell), changed);
		place.above_antijoin = has_antijoin;
		*changed |= edit_list(&place, editor, &from->quals);
	}
	else if (IsA(node, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) node;

		has_antijoin |= edit_jointree(place, editor, join->larg, changed);
		has_antijoin |= edit_jointree(place, editor, join->rarg, changed);
		place.above_antijoin = has_antijoin;
		place.in_semijoin = join->jointype == JOIN_SEMI;
		has_antijoin |= join->jointype == JOIN_ANTI;

		/* A full join reads all of both sides, and may refuse further clauses. */
		if (join->jointype != JOIN_FULL)
			*changed |= edit_list(&place, editor, &join->quals);
	}
	return has_antijoin;
}

/* Edit rel's row security conditions, and for a base relation WHERE and ON.  True if any changed. */
bool
edit_query_conditions(PlannerInfo *root, RelOptInfo *rel, Editor editor)
{
	Place place = {.root = root, .rel = rel};
	bool changed = false;
	ListCell *cell;

	foreach(cell, planner_rt_fetch(rel->relid, root)->securityQuals)
		changed |= edit_list(&place, editor, (Node **) &lfirst(cell));
	if (rel->reloptkind == RELOPT_BASEREL)
		edit_jointree(place, editor, (Node *) root->parse->jointree, &changed);
	return changed;
}

/* The security level must reach the arms of an OR, or an index could test them before a policy. */
static List *
make_restrictions(PlannerInfo *root, const RestrictInfo *original, const List *clauses)
{
	List *restrictions = NIL;
	const ListCell *cell;

	foreach(cell, clauses)
		restrictions = lappend(restrictions,
							   make_restriction_at(root, lfirst(cell), original->security_level));
	return restrictions;
}

/* Edit the conditions that rel has been handed.  True if any changed. */
bool
edit_restrictions(PlannerInfo *root, RelOptInfo *rel, Editor editor)
{
	Place place = {.root = root, .rel = rel};
	List *restrictions = NIL;
	bool changed = false;
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *original = lfirst_node(RestrictInfo, cell);
		Node *clauses = (Node *) list_make1(original->clause);

		if (edit_list(&place, editor, &clauses))
		{
			restrictions =
				list_concat(restrictions, make_restrictions(root, original, (List *) clauses));
			changed = true;
		}
		else
			restrictions = lappend(restrictions, original);
	}
	rel->baserestrictinfo = restrictions;
	return changed;
}

/* Edit the conditions that a table which has just been opened will be handed. */
void
edit_coming_conditions(PlannerInfo *root, RelOptInfo *rel, Editor editor)
{
	RelOptInfo *parent = parent_of(root, rel);

	edit_query_conditions(root, rel, editor);

	/* A flattened UNION ALL is no table, so we see only its members.  Each copies its conditions. */
	if (parent != NULL && parent->rtekind == RTE_SUBQUERY)
		edit_restrictions(root, parent, editor);
}
