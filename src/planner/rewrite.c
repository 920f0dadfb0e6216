/*
 * rewrite.c
 *		Replacing conditions on an ID's time by conditions on the ID.
 *
 * We descend through AND and OR only, since there NULL and false are alike.
 * The original is dropped where possible: kept, it would be counted twice in the
 * row estimate.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "planner/keys.h"
#include "planner/predicate.h"
#include "planner/rewrite.h"
#include "planner/usage.h"

typedef enum Treatment
{
	LEAVE_ALONE,
	ADD_BOUNDS,
	REPLACE
} Treatment;

static bool
has_candidate(const List *conditions)
{
	const ListCell *cell;

	foreach(cell, conditions)
	{
		const Node *clause = lfirst(cell);

		if (is_orclause(clause) || is_andclause(clause)
				? has_candidate(((const BoolExpr *) clause)->args)
				: may_be_time_predicate(clause))
			return true;
	}
	return false;
}

static bool
has_constant_false(const List *conditions)
{
	const ListCell *cell;

	foreach(cell, conditions)
	{
		const Const *constant = lfirst(cell);

		if (IsA(constant, Const) && (constant->constisnull || !DatumGetBool(constant->constvalue)))
			return true;
	}
	return false;
}

/* Returns the conditions to be ANDed in place of the OR. */
static List *
rewrite_or(const RewriteContext *context, BoolExpr *clause)
{
	List *arms = NIL;
	ListCell *cell;

	foreach(cell, clause->args)
	{
		List *arm = rewrite_conditions(context, make_ands_implicit(lfirst(cell)));
		Expr *joined = make_ands_explicit(arm);

		/* A false arm would stand in the way of a bitmap OR. */
		if (has_constant_false(arm))
			continue;
		arms = is_orclause(joined) ? list_concat(arms, ((BoolExpr *) joined)->args)
								   : lappend(arms, joined);
	}

	if (arms == NIL)
		return list_make1(makeBoolConst(false, false));
	if (equal(arms, clause->args))
		return list_make1(clause);
	return list_length(arms) == 1 ? make_ands_implicit(linitial(arms))
								  : list_make1(make_orclause(arms));
}

static Treatment
choose_treatment(const RewriteContext *context, const TimePredicate *predicate)
{
	PlannerInfo *root = context->root;
	ExtractorUsage usage = extractor_usage(root, context->rel, predicate->call);
	bool needed = usage != USAGE_NONE;

	if (usage == USAGE_SUFFICIENT)
		return LEAVE_ALONE;

	if (predicate->is_join && predicate->strategy == BTEqualStrategyNumber)
	{
		/*
		 * The equality must stay, to be hashed.  Bounds beside it only slow a join
		 * of many rows, and would keep a semijoin from being turned around.
		 */
		if (context->in_semijoin || is_from_large_table(root, predicate->operand))
			return LEAVE_ALONE;
		needed = true;
	}
	else if (predicate->is_join)
		needed |= may_be_keyed(root, predicate->operand);

	if (!needed)
		return REPLACE;
	return may_be_keyed(root, predicate->key) ? ADD_BOUNDS : LEAVE_ALONE;
}

/* NIL unless every side of the predicate can be bounded. */
static List *
make_bounds(const TimePredicate *predicate)
{
	List *bounds = NIL;

	for (BoundSide side = LOWER_SIDE; side <= UPPER_SIDE; side++)
	{
		if (!predicate_has_side(predicate, side))
			continue;
		bounds = lappend(bounds, predicate_bound(predicate, side));
		if (llast(bounds) == NULL)
			return NIL;
	}
	return bounds;
}

static bool
side_is_bounded(const List *predicates, const FuncExpr *call, BoundSide side)
{
	const ListCell *cell;

	foreach(cell, predicates)
	{
		const TimePredicate *predicate = lfirst(cell);

		if (predicate_has_side(predicate, side) && equal(predicate->call, call))
			return true;
	}
	return false;
}

/* The predicates that were dropped also kept out values that hold no time. */
static List *
add_guards(List *conditions, const List *dropped)
{
	const ListCell *cell;

	foreach(cell, dropped)
	{
		const TimePredicate *predicate = lfirst(cell);

		for (BoundSide side = LOWER_SIDE; side <= UPPER_SIDE; side++)
		{
			Expr *guard =
				predicate_guard(predicate, side, side_is_bounded(dropped, predicate->call, side));

			if (guard != NULL)
				conditions = list_append_unique(conditions, guard);
		}
	}
	return conditions;
}

/*
 * Rewrite, in a list of ANDed conditions, those on the time of an ID column.
 * The list and its members are not modified.
 */
List *
rewrite_conditions(const RewriteContext *context, List *conditions)
{
	List *result = NIL;
	List *dropped = NIL;
	ListCell *cell;

	if (!has_candidate(conditions))
		return conditions;

	foreach(cell, conditions)
	{
		Node *clause = lfirst(cell);
		TimePredicate *predicate;
		Treatment treatment;
		List *bounds;

		if (is_orclause(clause))
		{
			result = list_concat(result, rewrite_or(context, (BoolExpr *) clause));
			continue;
		}

		predicate = match_time_predicate(context->root, context->rel, clause);
		treatment = predicate ? choose_treatment(context, predicate) : LEAVE_ALONE;
		bounds = treatment != LEAVE_ALONE ? make_bounds(predicate) : NIL;

		if (bounds == NIL || treatment == ADD_BOUNDS)
			result = lappend(result, clause);
		else
			dropped = lappend(dropped, predicate);
		result = list_concat_unique(result, list_difference(bounds, conditions));
	}
	return add_guards(result, dropped);
}
