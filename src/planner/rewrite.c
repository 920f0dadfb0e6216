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

#include "planner/predicate.h"
#include "planner/rewrite.h"
#include "planner/usage.h"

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
rewrite_or(PlannerInfo *root, RelOptInfo *rel, BoolExpr *clause)
{
	List *arms = NIL;
	ListCell *cell;

	foreach(cell, clause->args)
	{
		List *arm = rewrite_conditions(root, rel, make_ands_implicit(lfirst(cell)));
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

		/* UUIDs of other versions lie among the IDs, not to one side. */
		if (predicate->format.uuid_version != 0)
		{
			NullTest *test = makeNode(NullTest);

			test->arg = (Expr *) predicate->call;
			test->nulltesttype = IS_NOT_NULL;
			test->location = -1;
			conditions = list_append_unique(conditions, test);
			continue;
		}

		for (BoundSide side = LOWER_SIDE; side <= UPPER_SIDE; side++)
		{
			Expr *guard = side_is_bounded(dropped, predicate->call, side)
							  ? NULL
							  : predicate_guard(predicate, side);

			if (guard != NULL)
				conditions = list_append_unique(conditions, guard);
		}
	}
	return conditions;
}

/*
 * Rewrite, in a list of ANDed conditions, those on the time of rel's columns.
 * The list and its members are not modified.
 */
List *
rewrite_conditions(PlannerInfo *root, RelOptInfo *rel, List *conditions)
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
		ExtractorUsage usage;
		List *bounds;

		if (is_orclause(clause))
		{
			result = list_concat(result, rewrite_or(root, rel, (BoolExpr *) clause));
			continue;
		}

		predicate = match_time_predicate(root, rel, clause);
		usage = predicate ? extractor_usage(root, rel, predicate->call) : USAGE_NONE;
		bounds = predicate && usage != USAGE_SUFFICIENT ? make_bounds(predicate) : NIL;

		/* A join clause may be hashed, or drive an index on the other side. */
		if (bounds == NIL || usage != USAGE_NONE || predicate->is_join)
			result = lappend(result, clause);
		else
			dropped = lappend(dropped, predicate);
		result = list_concat_unique(result, list_difference(bounds, conditions));
	}
	return add_guards(result, dropped);
}
