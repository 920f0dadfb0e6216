/*
 * rewrite.c
 *		Turning conditions on an ID's time into conditions on the ID.
 *
 * We descend through AND and OR only, since there NULL and false are alike.  A
 * condition is replaced where its bounds are exact and nothing has a use for it.
 * Otherwise it is kept beside them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "planner/conditions/conditions.h"
#include "planner/conditions/lookups.h"
#include "planner/estimate/estimate.h"
#include "planner/pruning/pruning.h"
#include "planner/query/query.h"

static bool
has_candidate(const Place *place, const List *conditions)
{
	const ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	foreach(cell, conditions)
	{
		Node *clause = lfirst(cell);

		if (is_orclause(clause) || is_andclause(clause)
				? has_candidate(place, ((const BoolExpr *) clause)->args)
				: may_be_predicate(place->root, place->rel, clause) || may_be_lookup(clause))
			return true;
	}
	return false;
}

/*
 * An OR with an arm that does not read the relation can use none of its keys.
 * It is often a guard, too: in "$1 = '' OR t >= $1::timestamptz", pruning by a
 * bound would evaluate the cast that the first arm is there to avoid.
 */
static bool
all_arms_read_relation(const Place *place, const BoolExpr *clause)
{
	const ListCell *cell;

	foreach(cell, clause->args)
	{
		if (!bms_is_member((int) place->rel->relid, pull_varnos(place->root, lfirst(cell))))
			return false;
	}
	return true;
}

/*
 * Dropping an arm that cannot be true lets the others prune.  pruning/ must know
 * that this was our doing, and can tell only by a bound on the table to be pruned.
 */
static bool
drops_an_arm_unseen(const Place *place, const BoolExpr *clause, const List *arms, Expr *rest)
{
	const ListCell *cell;

	if (is_constant_false(rest))
		return false;
	foreach(cell, arms)
	{
		if (has_constant_false(lfirst(cell)))
			return bms_membership(pull_varnos(place->root, (Node *) clause)) == BMS_MULTIPLE ||
				   !has_added_bound(place->root, place->rel, list_make1(rest));
	}
	return false;
}

/* Returns the conditions to be ANDed in place of the OR, or NIL to leave it. */
static List *
rewrite_or(const Place *place, const BoolExpr *clause)
{
	Place in_arm = *place;
	List *arms = NIL;
	bool changed = false;
	Expr *result;
	const ListCell *cell;

	if (!all_arms_read_relation(place, clause))
		return NIL;

	in_arm.or_arms = Max(place->or_arms, list_length(clause->args));
	foreach(cell, clause->args)
	{
		List *arm = make_ands_implicit(lfirst(cell));

		arms = lappend(arms, rewrite_conditions(&in_arm, arm));
		changed |= llast(arms) != arm;
	}
	if (!changed)
		return NIL;
	result = make_any_of(arms);
	return drops_an_arm_unseen(place, clause, arms, result) ? NIL : make_ands_implicit(result);
}

static bool
is_join_by_equality(const Predicate *predicate)
{
	return predicate->is_join && predicate->form == FORM_COMPARISON &&
		   predicate->strategy == BTEqualStrategyNumber;
}

/* Might the time be a partition key, on a server where "t IS NOT NULL" can prune too much? */
static bool
time_may_lose_default(const Place *place, const Subject *subject)
{
	Subject as_call = *subject;

	as_call.written = (Expr *) subject->call;
	return loses_default_by_null_test() && has_members(place->root, place->rel) &&
		   schema_uses_subject(place->root, place->rel, &as_call);
}

static bool
is_better_left_alone(const Place *place, const Predicate *predicate)
{
	/* The planner may have made an antijoin out of this very test, and looks for it again. */
	if (predicate->form == FORM_IS_NULL)
		return place->above_antijoin;

	/* A join by the key prunes while it runs, which could lose a DEFAULT partition. */
	if (predicate->is_join &&
		(is_costly_to_join(place) || time_may_lose_default(place, &predicate->subject)))
		return true;

	/* Bounds only slow a hash join of many rows, and would keep a semijoin from being turned round. */
	return is_join_by_equality(predicate) &&
		   (place->in_semijoin || is_from_large_table(place->root, predicate->operand));
}

/* Can the planner do something with the condition as written: hash it, or use another key? */
static bool
has_a_use(const Place *place, const Predicate *predicate)
{
	return is_join_by_equality(predicate) ||
		   (predicate->is_join && may_be_keyed(place->root, predicate->operand)) ||
		   schema_uses_subject(place->root, place->rel, &predicate->subject);
}

/* A guard can be "t IS NOT NULL", and t a partition key; see pruning/default_partition.c. */
static bool
guard_is_safe(const Place *place, const Subject *subject)
{
	return format_timeless_places(&subject->format) == 0 || !time_may_lose_default(place, subject);
}

/*
 * Returns the conditions to be ANDed in place of the predicate, or NIL to leave it.
 * If they need a guard, the predicate is added to "unguarded".
 */
static List *
rewrite_predicate(const Place *place, Predicate *predicate, List **unguarded)
{
	Translation translation;
	bool may_guard;
	bool replace;
	Node *kept;

	if (is_better_left_alone(place, predicate))
		return NIL;
	translation = translate_predicate(place->root, place->rel, predicate);
	if (translation.bounds == NIL)
		return NIL;

	may_guard = guard_is_safe(place, &predicate->subject);
	replace = translation.exact && may_guard && !has_a_use(place, predicate);
	if (!replace && !may_be_keyed(place->root, predicate->subject.key))
		return NIL;

	/* A keyset that is kept needs no guard, but one lets us prove the order later. */
	if (replace ? predicate->form != FORM_IS_NULL : predicate->form == FORM_KEYSET && may_guard)
		*unguarded = lappend(*unguarded, predicate);
	if (replace)
		return translation.bounds;

	kept = label_kept(copyObject(predicate->clause), predicate->side);
	if (translation.loose)
		*label_place(kept, 0) = LABEL_KEPT_TIGHTER;
	return lcons(kept, translation.bounds);
}

/* An Editor.  The list and its members are not modified. */
List *
rewrite_conditions(const Place *place, List *conditions)
{
	List *result = NIL;
	List *unguarded = NIL;
	bool changed = false;
	ListCell *cell;

	if (!has_candidate(place, conditions))
		return conditions;

	foreach(cell, conditions)
	{
		Node *clause = lfirst(cell);
		Predicate *predicate = match_predicate(place->root, place->rel, clause);
		List *rewritten = NIL;

		CHECK_FOR_INTERRUPTS();
		if (predicate != NULL)
			rewritten = rewrite_predicate(place, predicate, &unguarded);
		else if (is_orclause(clause))
			rewritten = rewrite_or(place, (BoolExpr *) clause);
		else
			rewritten = rewrite_lookup(place, clause);

		result = rewritten != NIL ? list_concat(result, rewritten) : lappend(result, clause);
		changed |= rewritten != NIL;
	}
	return changed ? list_concat(result, make_guards(unguarded)) : conditions;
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
