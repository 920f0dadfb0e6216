/*
 * ranges.c
 *		Estimating the inequalities on ID columns, a whole list of them at once.
 *
 * The server treats "id >= a AND id <= b" as one range only for its own
 * estimators, and multiplies any others as if they were independent.  So each of
 * our inequalities gets the share that it leaves of the rows that passed those
 * before it.  The product is then the selectivity of the range.
 *
 * uuid's operators have the server's estimators.  Each of those gets its share of
 * all rows, and the server pairs them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"

#include "formats/kind.h"
#include "planner/estimate/estimate.h"
#include "types/btree_family.h"

/* What the inequalities so far in one AND say of a column. */
typedef struct Range
{
	bool has_lower;
	bool has_upper;
	bool guessed; /* some bound is unknown at plan time */
	bool empty;
	double from; /* the shares of the rows below the two bounds */
	double to;
} Range;

typedef struct Column
{
	const Node *expr;
	VariableStatData statistics;
	Distribution *distribution; /* NULL without statistics */
	Range range;
} Column;

typedef struct Inequality
{
	Node *condition; /* with its RestrictInfo, if it has one */
	const OpExpr *op;
	Column *column;
	const Const *value; /* NULL if it is unknown at plan time */
	bool is_upper;
	bool inclusive;
} Inequality;

static bool
is_uuid_inequality(const OpExpr *op)
{
	return op->opfuncid == F_UUID_LT || op->opfuncid == F_UUID_LE || op->opfuncid == F_UUID_GE ||
		   op->opfuncid == F_UUID_GT;
}

static bool
is_wanted_operator(const RangeRequest *request, const OpExpr *op)
{
	if (!IsA(op, OpExpr) || list_length(op->args) != 2)
		return false;
	return OidIsValid(request->estimator) ? get_oprrest(op->opno) == request->estimator
										  : is_uuid_inequality(op);
}

static bool
varies_by_row(const RangeRequest *request, Node *expr)
{
	if (request->var_relid == 0)
		return contain_var_clause(expr);
	return bms_is_member(request->var_relid, pull_varnos(request->root, expr));
}

static Column *
find_column(RangeRequest *request, Node *expr, Oid opno, int width)
{
	Column *column;
	ListCell *cell;

	foreach(cell, request->columns)
	{
		column = lfirst(cell);
		if (equal(column->expr, expr))
			return column;
	}

	column = palloc0(sizeof(Column));
	column->expr = expr;
	examine_variable(request->root, expr, request->var_relid, &column->statistics);
	if (HeapTupleIsValid(column->statistics.statsTuple) &&
		statistic_proc_security_check(&column->statistics, get_opcode(opno)))
	{
		column->distribution = palloc(sizeof(Distribution));
		distribution_load(column->distribution, request->root, &column->statistics, width);
	}
	request->columns = lappend(request->columns, column);
	return column;
}

/* NULL unless the condition compares a column with a value, by one of the wanted operators. */
static Inequality *
read_inequality(RangeRequest *request, Node *condition)
{
	const OpExpr *op =
		(OpExpr *) (IsA(condition, RestrictInfo) ? (Node *) ((RestrictInfo *) condition)->clause
												 : condition);
	Inequality *inequality;
	Oid types[2];
	int strategy;
	int side;
	Node *value;

	if (!is_wanted_operator(request, op))
		return NULL;
	side = varies_by_row(request, linitial(op->args)) ? 0 : 1;
	if (varies_by_row(request, lsecond(op->args)) != (side == 1))
		return NULL;

	/* Anyone can name our estimator for an operator of their own, on any type. */
	op_input_types(op->opno, &types[0], &types[1]);
	strategy = comparison_strategy(op->opno, types[0]);
	if (strategy == InvalidStrategy || types[0] != types[1] ||
		(OidIsValid(request->estimator) && kind_of_type(types[0]) == NULL))
		return NULL;

	value = estimate_expression_value(request->root, list_nth(op->args, 1 - side));
	inequality = palloc(sizeof(Inequality));
	*inequality = (Inequality){
		.condition = condition,
		.op = op,
		.column = find_column(request, list_nth(op->args, side), op->opno, get_typlen(types[0])),
		.value = IsA(value, Const) ? (Const *) value : NULL,
		.is_upper = (strategy < BTEqualStrategyNumber) == (side == 0),
		.inclusive =
			strategy == BTLessEqualStrategyNumber || strategy == BTGreaterEqualStrategyNumber,
	};
	return inequality;
}

static bool
can_be_placed(const Inequality *inequality)
{
	return inequality->column->distribution != NULL && inequality->value != NULL &&
		   !inequality->value->constisnull;
}

static Range
whole_range(const Column *column)
{
	return (Range){.to = column->distribution ? 1 - column->distribution->null_share : 1};
}

static void
narrow_range(Range *range, const Inequality *inequality)
{
	range->has_upper |= inequality->is_upper;
	range->has_lower |= !inequality->is_upper;

	if (can_be_placed(inequality))
	{
		double below = distribution_below(inequality->column->distribution,
										  DatumGetIdBytes(inequality->value->constvalue),
										  inequality->inclusive == inequality->is_upper);

		if (inequality->is_upper)
			range->to = Min(range->to, below);
		else
			range->from = Max(range->from, below);
	}
	else if (inequality->value != NULL && inequality->value->constisnull)
		range->empty = true;
	else
		range->guessed = true;
}

/* The guesses are those that the server makes for its own types. */
static double
range_selectivity(const Range *range, const Column *column)
{
	if (range->empty)
		return 0;
	if (range->guessed)
		return range->has_lower && range->has_upper ? DEFAULT_RANGE_INEQ_SEL : DEFAULT_INEQ_SEL;
	if (!range->has_lower && !range->has_upper)
		return 1;

	/* A narrow range is usually asked for because some value is in it. */
	return Max(range->to - range->from,
			   Min(column->distribution->value_share, DEFAULT_RANGE_INEQ_SEL));
}

static void
estimate_inequality(RangeRequest *request, const Inequality *inequality)
{
	Column *column = inequality->column;
	double earlier;
	double selectivity;

	if (!OidIsValid(request->estimator))
		column->range = whole_range(column);
	earlier = range_selectivity(&column->range, column);
	narrow_range(&column->range, inequality);
	selectivity = earlier > 0 ? range_selectivity(&column->range, column) / earlier : 1;
	CLAMP_PROBABILITY(selectivity);

	if (inequality->op->args == request->asked)
		request->answer = selectivity;
	if (request->remember && IsA(inequality->condition, RestrictInfo))
		((RestrictInfo *) inequality->condition)->norm_selec = selectivity;
}

static bool estimate_and(RangeRequest *request, const List *conditions);

static bool
estimate_or(RangeRequest *request, RestrictInfo *restriction)
{
	bool found = false;
	ListCell *cell;

	foreach(cell, ((BoolExpr *) restriction->orclause)->args)
		found |= estimate_and(request, make_ands_implicit(lfirst(cell)));
	if (found)
		restriction->norm_selec = -1;
	return found;
}

static bool
estimate_and(RangeRequest *request, const List *conditions)
{
	bool is_uuid = !OidIsValid(request->estimator);
	List *inequalities = NIL;
	bool found = false;
	const ListCell *cell;

	check_stack_depth();
	foreach(cell, conditions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Inequality *inequality;

		CHECK_FOR_INTERRUPTS();
		if (request->remember && IsA(restriction, RestrictInfo) && restriction->orclause != NULL)
			found |= estimate_or(request, restriction);

		/* Where we could only guess at a uuid, the server's own guess stands. */
		inequality = read_inequality(request, lfirst(cell));
		if (inequality != NULL && (!is_uuid || can_be_placed(inequality)))
			inequalities = lappend(inequalities, inequality);
	}

	foreach(cell, inequalities)
	{
		const Inequality *inequality = lfirst(cell);

		inequality->column->range = whole_range(inequality->column);
		if (can_be_placed(inequality))
			distribution_prepare(inequality->column->distribution,
								 DatumGetIdBytes(inequality->value->constvalue));
	}
	foreach(cell, inequalities)
		estimate_inequality(request, lfirst(cell));
	return found || inequalities != NIL;
}

/* Estimate the inequalities among ANDed conditions.  Returns whether there were any. */
bool
estimate_ranges(RangeRequest *request, const List *conditions)
{
	bool found = estimate_and(request, conditions);
	ListCell *cell;

	foreach(cell, request->columns)
	{
		Column *column = lfirst(cell);

		if (column->distribution != NULL)
			distribution_free(column->distribution);
		ReleaseVariableStats(column->statistics);
	}
	request->columns = NIL;
	return found;
}

/* A quick test of whether estimate_uuid_ranges() has anything to do. */
bool
has_uuid_inequality(const List *conditions)
{
	const ListCell *cell;

	foreach(cell, conditions)
	{
		const Node *clause = lfirst(cell);

		if (IsA(clause, RestrictInfo))
			clause = (const Node *) ((const RestrictInfo *) clause)->clause;
		if (IsA(clause, OpExpr) && is_uuid_inequality((const OpExpr *) clause))
			return true;
		if (IsA(clause, BoolExpr))
		{
			check_stack_depth();
			if (has_uuid_inequality(((const BoolExpr *) clause)->args))
				return true;
		}
	}
	return false;
}

/* Put better estimates in the RestrictInfos of rel's inequalities on uuid columns. */
bool
estimate_uuid_ranges(PlannerInfo *root, const RelOptInfo *rel)
{
	RangeRequest request = {.root = root, .remember = true};

	return estimate_ranges(&request, rel->baserestrictinfo);
}
