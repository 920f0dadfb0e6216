/*
 * recognize.c
 *		Recognising a condition on the time of an ID.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"

#include "planner/conditions/calendar.h"
#include "planner/conditions/conditions.h"
#include "planner/query/query.h"
#include "types/btree_family.h"

/* One side of a condition, or the first column of that side; NULL if it has none. */
static Expr *
side_of(const Node *clause, int side)
{
	const OpExpr *op = (const OpExpr *) clause;
	const RowCompareExpr *rows = (const RowCompareExpr *) clause;

	switch (nodeTag(clause))
	{
		case T_OpExpr:
			return list_length(op->args) == 2 ? list_nth(op->args, side) : NULL;
		case T_ScalarArrayOpExpr:
			return list_nth(((const ScalarArrayOpExpr *) clause)->args, side);
		case T_RowCompareExpr:
			return linitial(side == 0 ? rows->largs : rows->rargs);
		case T_NullTest:
			return side == 0 ? ((const NullTest *) clause)->arg : NULL;
		default:
			return NULL;
	}
}

static Expr *
find_time(PlannerInfo *root, const RelOptInfo *rel, Node *clause, int side, Steps *steps)
{
	Expr *expr = side_of(clause, side);

	if (expr == NULL || is_kept(clause, side))
		return NULL;
	return find_time_under_steps(root, rel, expr, steps);
}

/* A quick test, which most conditions fail. */
bool
may_be_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause)
{
	Steps steps;

	return find_time(root, rel, clause, 0, &steps) || find_time(root, rel, clause, 1, &steps);
}

/* Accept one of the server's own comparisons of times, numbers or intervals. */
static bool
match_operator(Predicate *predicate, Oid opno)
{
	Steps *steps = &predicate->steps;
	Oid types[2];
	Oid own_type;

	op_input_types(opno, &types[0], &types[1]);
	own_type = types[predicate->side];
	predicate->type = types[1 - predicate->side];
	if (opno >= FirstNormalObjectId ||
		!(is_time_type(predicate->type) || is_number_type(predicate->type) ||
		  predicate->type == INTERVALOID))
		return false;

	predicate->strategy = comparison_strategy(opno, own_type);
	if (predicate->strategy == InvalidStrategy)
		return false;
	if ((predicate->side == 1) != steps->reverses)
		predicate->strategy = BTCommuteStrategyNumber(predicate->strategy);

	/* Where a local time meets an instant, the operator converts it in the session's zone. */
	if (is_time_type(own_type) &&
		(own_type == TIMESTAMPTZOID) != (predicate->type == TIMESTAMPTZOID))
	{
		steps->words =
			psprintf(" %s%s", own_type == TIMESTAMPTZOID ? "local" : "utc", steps->words);
		steps->knows_a_zone = true;
	}
	return true;
}

static bool
match_range(Predicate *predicate, const OpExpr *op)
{
	Oid function = op->opfuncid;

	predicate->type = getBaseType(exprType((Node *) predicate->operand));
	if (!OidIsValid(time_range_element(predicate->type)))
		return false;
	if (predicate->side == 0)
		return function == F_ELEM_CONTAINED_BY_RANGE || function == F_ELEM_CONTAINED_BY_MULTIRANGE;
	return function == F_RANGE_CONTAINS_ELEM || function == F_MULTIRANGE_CONTAINS_ELEM;
}

/* An index scan evaluates its bounds once, and before it has a row. */
static bool
can_be_bound(PlannerInfo *root, const RelOptInfo *rel, Node *expr, bool *is_join)
{
	Relids sources = pull_varnos(root, expr);

	if (bms_is_member((int) rel->relid, sources) || contain_volatile_functions(expr) ||
		contain_subplans(expr))
		return false;
	*is_join |= !bms_is_empty(sources);
	return true;
}

/* If the row goes on with the ID itself, in the order of its bytes, take its operand too. */
static void
match_id_operand(PlannerInfo *root, const RelOptInfo *rel, Predicate *predicate)
{
	const RowCompareExpr *rows = (RowCompareExpr *) predicate->clause;
	const Subject *subject = &predicate->subject;
	Expr *pair[2] = {lsecond(rows->largs), lsecond(rows->rargs)};
	Expr *operand = pair[1 - predicate->side];
	Oid key_type = exprType((Node *) subject->key);
	Oid opno = lsecond_oid(rows->opnos);
	Oid types[2];

	op_input_types(opno, &types[0], &types[1]);
	if (!predicate->steps.any && equal(strip_relabels(pair[predicate->side]), subject->column) &&
		types[0] == types[1] &&
		(types[0] == key_type || types[0] == UUIDOID || kind_of_type(types[0]) != NULL) &&
		comparison_strategy(opno, types[0]) != InvalidStrategy &&
		can_be_bound(root, rel, (Node *) operand, &predicate->is_join))
		predicate->id_operand = relabel_as(operand, key_type);
}

static bool
match_form(PlannerInfo *root, const RelOptInfo *rel, Predicate *predicate)
{
	Node *clause = predicate->clause;

	switch (nodeTag(clause))
	{
		case T_OpExpr:
			predicate->form =
				match_range(predicate, (OpExpr *) clause) ? FORM_RANGE : FORM_COMPARISON;
			return predicate->form == FORM_RANGE ||
				   match_operator(predicate, ((OpExpr *) clause)->opno);
		case T_ScalarArrayOpExpr:
			predicate->form = FORM_LIST;
			return predicate->side == 0 && ((ScalarArrayOpExpr *) clause)->useOr &&
				   match_operator(predicate, ((ScalarArrayOpExpr *) clause)->opno) &&
				   predicate->strategy == BTEqualStrategyNumber;
		case T_RowCompareExpr:
			predicate->form = FORM_KEYSET;
			match_id_operand(root, rel, predicate);
			return match_operator(predicate, linitial_oid(((RowCompareExpr *) clause)->opnos));
		default:
			predicate->form =
				((NullTest *) clause)->nulltesttype == IS_NULL ? FORM_IS_NULL : FORM_IS_NOT_NULL;
			return !predicate->steps.any;
	}
}

/* NULL unless the clause tests the time of one of rel's columns in a way that we can bound. */
Predicate *
match_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause)
{
	for (int side = 0; side < 2; side++)
	{
		Steps steps;
		Expr *time = find_time(root, rel, clause, side, &steps);
		Predicate *predicate;

		if (time == NULL)
			continue;

		predicate = palloc(sizeof(Predicate));
		*predicate = (Predicate){.clause = clause,
								 .side = side,
								 .steps = steps,
								 .operand = side_of(clause, 1 - side)};
		if (match_subject(root, rel, time, &predicate->subject) &&
			can_be_bound(root, rel, (Node *) predicate->operand, &predicate->is_join) &&
			can_be_bound(root, rel, (Node *) steps.arguments, &predicate->is_join) &&
			match_form(root, rel, predicate))
			return predicate;
	}
	return NULL;
}
