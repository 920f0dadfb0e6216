/*
 * operators.c
 *		The restriction estimator of <, <=, >= and > on ulid, ksuid and flake.
 *
 * An inequality is estimated together with the others in its AND; see ranges.c.
 * The planner hands us only its arguments, so we must find that AND.  Searching
 * once for each of thousands of conditions would take quadratic time.  So the
 * first call estimates all of a relation's restrictions, and leaves the answers
 * in their RestrictInfos, where the planner looks before it calls again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/selfuncs.h"

#include "planner/estimate/estimate.h"
#include "server.h"

/* The planner remembers no estimate of a join condition, so the search among those is cut short. */
#define MAX_JOIN_CONDITIONS 100

/* The ANDed list that holds the operator with these arguments, or NIL. */
static const List *
find_and(const List *conditions, bool is_and, const List *args, int *budget)
{
	const ListCell *cell;

	check_stack_depth();
	foreach(cell, conditions)
	{
		const Node *clause = lfirst(cell);
		const List *found = NIL;

		if (--*budget < 0)
			break;
		if (IsA(clause, RestrictInfo))
			clause = (Node *) ((const RestrictInfo *) clause)->clause;

		if (is_and && IsA(clause, OpExpr) && ((const OpExpr *) clause)->args == args)
			found = conditions;
		else if (is_andclause(clause) || is_orclause(clause))
			found = find_and(((const BoolExpr *) clause)->args, is_andclause(clause), args, budget);
		if (found != NIL)
			return found;
	}
	return NIL;
}

static bool
has_unestimated(const List *restrictions)
{
	const ListCell *cell;

	foreach(cell, restrictions)
	{
		const RestrictInfo *restriction = lfirst(cell);

		if (restriction->norm_selec < 0 && !restriction->pseudoconstant)
			return true;
	}
	return false;
}

static void
estimate_among_conditions(RangeRequest *request, const RelOptInfo *rel)
{
	int budget = MAX_JOIN_CONDITIONS;
	const List *joined;

	if (has_unestimated(rel->baserestrictinfo))
	{
		request->remember = true;
		estimate_ranges(request, rel->baserestrictinfo);
		request->remember = false;
	}
	if (request->answer >= 0)
		return;

	joined = find_and(rel->joininfo, true, request->asked, &budget);
	if (list_length(joined) <= MAX_JOIN_CONDITIONS)
		estimate_ranges(request, joined);
}

PG_FUNCTION_INFO_V1(ksid_range_selectivity);
Datum
ksid_range_selectivity(PG_FUNCTION_ARGS)
{
	List *args = (List *) PG_GETARG_POINTER(2);
	RangeRequest request = {
		.root = (PlannerInfo *) PG_GETARG_POINTER(0),
		.var_relid = PG_GETARG_INT32(3),
		.estimator = fcinfo->flinfo->fn_oid,
		.asked = args,
		.answer = -1,
	};
	OpExpr alone = {.xpr.type = T_OpExpr, .opno = PG_GETARG_OID(1), .args = args};
	VariableStatData column;
	Node *value;
	bool column_on_left;

	if (!get_restriction_variable(request.root, args, request.var_relid, &column, &value,
								  &column_on_left))
		PG_RETURN_FLOAT8(DEFAULT_INEQ_SEL);
	ReleaseVariableStats(column);

	estimate_among_conditions(&request, column.rel);
	if (request.answer < 0)
		estimate_ranges(&request, list_make1(&alone));
	PG_RETURN_FLOAT8(request.answer >= 0 ? request.answer : DEFAULT_INEQ_SEL);
}
