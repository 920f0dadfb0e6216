/*
 * selectivity.c
 *		The restriction estimator of <, <=, >= and > on ulid, ksuid and flake.
 *
 * The server treats "id >= a AND id <= b" as one range only for its own
 * estimators, and would multiply ours as if they were independent.  So we find
 * the conditions that come before ours in the same AND, and answer with the share
 * of their rows that ours leaves.  The product is then the range's selectivity.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "ksid.h"
#include "estimate/distribution.h"
#include "planner/lookup.h"

/* The conditions on one column, so far. */
typedef struct IdRange
{
	PlannerInfo *root;
	int var_relid;
	Oid type;
	const Node *column;
	const Distribution *distribution; /* NULL without statistics */

	bool has_lower;
	bool has_upper;
	bool guessed; /* some bound is unknown at plan time */
	bool empty;
	double from; /* shares of the rows below the two bounds */
	double to;
} IdRange;

static void
range_add(IdRange *range, Oid opno, const Node *value, bool column_on_left)
{
	int strategy = comparison_strategy(opno, range->type);
	bool upper = (strategy < BTEqualStrategyNumber) == column_on_left;
	bool inclusive =
		strategy == BTLessEqualStrategyNumber || strategy == BTGreaterEqualStrategyNumber;
	const Const *constant = (const Const *) value;

	range->has_upper |= upper;
	range->has_lower |= !upper;

	if (IsA(value, Const) && constant->constisnull)
		range->empty = true;
	else if (!IsA(value, Const) || range->distribution == NULL)
		range->guessed = true;
	else
	{
		double below =
			distribution_below(range->distribution, DatumGetIdBytes(constant->constvalue),
							   inclusive == upper);

		if (upper)
			range->to = Min(range->to, below);
		else
			range->from = Max(range->from, below);
	}
}

/* Add another condition, if it is one of our inequalities on the same column. */
static void
range_add_sibling(IdRange *range, const OpExpr *op, Oid estimator)
{
	if (!IsA(op, OpExpr) || list_length(op->args) != 2 || get_oprrest(op->opno) != estimator ||
		comparison_strategy(op->opno, range->type) == InvalidStrategy)
		return;

	for (int side = 0; side < 2; side++)
	{
		Node *value = list_nth(op->args, 1 - side);

		if (equal(list_nth(op->args, side), range->column) &&
			(range->var_relid != 0
				 ? !bms_is_member(range->var_relid, pull_varnos(range->root, value))
				 : !contain_var_clause(value)))
			range_add(range, op->opno, estimate_expression_value(range->root, value), side == 0);
	}
}

/* The guesses are those that the server makes for its own types. */
static double
range_selectivity(const IdRange *range)
{
	if (range->empty)
		return 0;
	if (range->guessed)
		return range->has_lower && range->has_upper ? DEFAULT_RANGE_INEQ_SEL : DEFAULT_INEQ_SEL;
	if (!range->has_lower && !range->has_upper)
		return 1;

	/* A narrow range is usually asked for because some value is in it. */
	return Max(range->to - range->from,
			   Min(range->distribution->value_share, DEFAULT_RANGE_INEQ_SEL));
}

static Node *
bare_clause(Node *clause)
{
	return IsA(clause, RestrictInfo) ? (Node *) ((RestrictInfo *) clause)->clause : clause;
}

/* The ANDed list that holds the operator with these arguments, or NIL. */
static List *
find_conjunction(List *clauses, bool is_and, const List *args)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		Node *clause = bare_clause(lfirst(cell));
		List *found = NIL;

		if (is_and && IsA(clause, OpExpr) && ((OpExpr *) clause)->args == args)
			found = clauses;
		else if (is_andclause(clause) || is_orclause(clause))
			found = find_conjunction(((BoolExpr *) clause)->args, is_andclause(clause), args);
		if (found != NIL)
			return found;
	}
	return NIL;
}

static void
range_add_earlier(IdRange *range, const RelOptInfo *rel, const List *args, Oid estimator)
{
	List *conjunction = find_conjunction(rel->baserestrictinfo, true, args);
	ListCell *cell;

	if (conjunction == NIL)
		conjunction = find_conjunction(rel->joininfo, true, args);

	foreach(cell, conjunction)
	{
		const OpExpr *op = (const OpExpr *) bare_clause(lfirst(cell));

		if (IsA(op, OpExpr) && op->args == args)
			break;
		range_add_sibling(range, op, estimator);
	}
}

/* Anyone can name this estimator for an operator on values of any other kind. */
static bool
is_id_inequality(Oid opno, Oid *type)
{
	Oid right;

	op_input_types(opno, type, &right);
	return *type == right && kind_of_type(*type) != NULL &&
		   comparison_strategy(opno, *type) != InvalidStrategy;
}

PG_FUNCTION_INFO_V1(ksid_range_selectivity);
Datum
ksid_range_selectivity(PG_FUNCTION_ARGS)
{
	IdRange range = {.root = (PlannerInfo *) PG_GETARG_POINTER(0),
					 .var_relid = PG_GETARG_INT32(3),
					 .to = 1};
	Oid opno = PG_GETARG_OID(1);
	List *args = (List *) PG_GETARG_POINTER(2);
	Distribution distribution;
	VariableStatData column;
	Node *value;
	bool column_on_left;
	double earlier;
	double selectivity;

	if (!is_id_inequality(opno, &range.type) ||
		!get_restriction_variable(range.root, args, range.var_relid, &column, &value,
								  &column_on_left))
		PG_RETURN_FLOAT8(DEFAULT_INEQ_SEL);
	range.column = list_nth(args, column_on_left ? 0 : 1);

	if (HeapTupleIsValid(column.statsTuple) &&
		statistic_proc_security_check(&column, get_opcode(opno)))
	{
		distribution_load(&distribution, range.root, &column, get_typlen(range.type));
		range.distribution = &distribution;
		range.to = 1 - distribution.null_share;
	}

	range_add_earlier(&range, column.rel, args, fcinfo->flinfo->fn_oid);
	earlier = range_selectivity(&range);
	range_add(&range, opno, value, column_on_left);
	selectivity = earlier > 0 ? range_selectivity(&range) / earlier : 1;

	if (range.distribution != NULL)
		distribution_free(&distribution);
	ReleaseVariableStats(column);

	CLAMP_PROBABILITY(selectivity);
	PG_RETURN_FLOAT8(selectivity);
}
