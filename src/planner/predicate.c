/*
 * predicate.c
 *		Recognising "F_timestamp(column) op time", and its bounds on the column.
 *
 * A bound is NULL when no ID can qualify; clamping it to the nearest ID would
 * let that ID through.  So these conditions are right only where NULL counts as
 * false.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "planner/instant.h"
#include "planner/lookup.h"
#include "planner/predicate.h"

static inline bool
may_be_extractor(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return IsA(node, FuncExpr) && call->funcresulttype == TIMESTAMPTZOID &&
		   call->funcid >= FirstNormalObjectId && call->args != NIL;
}

/* Every condition of every query comes here, so this reads no catalog. */
bool
may_be_time_predicate(const Node *clause)
{
	const OpExpr *op = (const OpExpr *) clause;

	return IsA(clause, OpExpr) && list_length(op->args) == 2 &&
		   (may_be_extractor(linitial(op->args)) || may_be_extractor(lsecond(op->args)));
}

/* The extractor's argument as it is to be compared, if it is rel's column. */
static Expr *
match_key(const RelOptInfo *rel, Expr *argument)
{
	Expr *column = strip_relabels(argument);

	if (!IsA(column, Var) || ((Var *) column)->varno != rel->relid ||
		((Var *) column)->varlevelsup != 0)
		return NULL;

	/* The index of a uuid column that holds ULIDs knows only uuid's operators. */
	if (getBaseType(((Var *) column)->vartype) == UUIDOID)
		return relabel_as(column, UUIDOID);
	return argument;
}

static bool
match_format(TimePredicate *predicate)
{
	const Const *option = llast(predicate->call->args);

	if (predicate->kind->configure == NULL)
	{
		predicate->format = *predicate->kind->format;
		return true;
	}
	return IsA(option, Const) && !option->constisnull &&
		   predicate->kind->configure(option->constvalue, &predicate->format);
}

/* Try "op" with the extractor as its argument number "side". */
static bool
match_side(PlannerInfo *root, const RelOptInfo *rel, const OpExpr *op, int side,
		   TimePredicate *predicate)
{
	Node *time = list_nth(op->args, 1 - side);
	Oid types[2];
	Relids sources;

	predicate->call = list_nth(op->args, side);
	if (!may_be_extractor((Node *) predicate->call))
		return false;

	predicate->key = match_key(rel, linitial(predicate->call->args));
	predicate->kind = predicate->key ? extractor_kind(predicate->call->funcid) : NULL;
	if (predicate->kind == NULL || !match_format(predicate))
		return false;

	predicate->strategy = comparison_strategy(op->opno, TIMESTAMPTZOID);
	if (predicate->strategy == InvalidStrategy)
		return false;
	if (side == 1)
		predicate->strategy = BTCommuteStrategyNumber(predicate->strategy);

	/* An index scan evaluates the time once, and before it has a row. */
	if (contain_volatile_functions(time) || contain_subplans(time))
		return false;
	sources = pull_varnos(root, time);
	if (bms_is_member((int) rel->relid, sources))
		return false;
	predicate->is_join = !bms_is_empty(sources);

	predicate->operand = (Expr *) time;
	op_input_types(op->opno, &types[0], &types[1]);
	predicate->time = make_instant(predicate->call->funcid, (Expr *) time, types[1 - side]);
	return predicate->time != NULL;
}

/* NULL unless the clause compares the time of one of rel's columns. */
TimePredicate *
match_time_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause)
{
	TimePredicate *predicate;

	if (!may_be_time_predicate(clause))
		return NULL;

	predicate = palloc(sizeof(TimePredicate));
	if (match_side(root, rel, (OpExpr *) clause, 0, predicate) ||
		match_side(root, rel, (OpExpr *) clause, 1, predicate))
		return predicate;
	return NULL;
}

bool
predicate_has_side(const TimePredicate *predicate, BoundSide side)
{
	return side == LOWER_SIDE ? predicate->strategy >= BTEqualStrategyNumber
							  : predicate->strategy <= BTEqualStrategyNumber;
}

static Expr *
compare_key(const TimePredicate *predicate, BoundSide side, Expr *bound)
{
	return make_comparison(copyObject(predicate->key),
						   side == LOWER_SIDE ? BTGreaterEqualStrategyNumber
											  : BTLessEqualStrategyNumber,
						   bound);
}

static Expr *
compare_key_with_id(const TimePredicate *predicate, BoundSide side, const uint8 *id)
{
	Oid type = exprType((Node *) predicate->key);
	Const *bound = makeConst(type, -1, InvalidOid, predicate->format.width,
							 id_to_datum(&predicate->format, id), false, get_typbyval(type));

	return compare_key(predicate, side, (Expr *) bound);
}

static bool
compute_bound(const IdFormat *format, BoundSide side, IdTime time, bool inclusive, uint8 *id)
{
	return (side == LOWER_SIDE ? format_lower_bound : format_upper_bound)(format, time, inclusive,
																		  id);
}

/* The condition for one side of the predicate, or NULL if none can be made. */
Expr *
predicate_bound(const TimePredicate *predicate, BoundSide side)
{
	const IdKind *kind = predicate->kind;
	const Const *constant = (const Const *) predicate->time;
	bool inclusive = predicate->strategy != BTLessStrategyNumber &&
					 predicate->strategy != BTGreaterStrategyNumber;
	char name[NAMEDATALEN];
	List *args;
	Expr *bound;

	if (IsA(constant, Const))
	{
		uint8 id[ID_MAX_WIDTH];

		if (constant->constisnull ||
			!compute_bound(&predicate->format, side, DatumGetTimestampTz(constant->constvalue),
						   inclusive, id))
			return (Expr *) makeBoolConst(false, false);
		return compare_key_with_id(predicate, side, id);
	}

	args = list_make2(copyObject(predicate->time), makeBoolConst(inclusive, false));
	if (kind->configure != NULL)
		args = lappend(args, copyObject((Const *) llast(predicate->call->args)));

	snprintf(name, sizeof(name), "%s_%s_bound", kind->name, side == LOWER_SIDE ? "lower" : "upper");
	bound = make_sibling_call(predicate->call->funcid, name,
							  side == LOWER_SIDE ? kind->lower_bound : kind->upper_bound, args);
	return bound ? compare_key(predicate, side, bound) : NULL;
}

static Expr *
has_time(const TimePredicate *predicate)
{
	NullTest *test = makeNode(NullTest);

	test->arg = (Expr *) copyObject(predicate->call);
	test->nulltesttype = IS_NOT_NULL;
	test->location = -1;
	return (Expr *) test;
}

/*
 * A condition that keeps out the values with no time on one side of the IDs,
 * such as negative bigints below them, given whether that side has a bound
 * already.  NULL if none is needed.
 */
Expr *
predicate_guard(const TimePredicate *predicate, BoundSide side, bool bounded)
{
	const IdFormat *format = &predicate->format;
	uint8 id[ID_MAX_WIDTH];
	uint8 extreme[ID_MAX_WIDTH];

	/* UUIDs of other versions lie among the IDs, where no bound keeps them out. */
	if (format->uuid_version != 0)
		return has_time(predicate);
	if (bounded)
		return NULL;

	memset(extreme, side == LOWER_SIDE ? 0x00 : 0xFF, sizeof(extreme));
	if (format_is_integer(format))
		extreme[0] ^= 0x80;
	compute_bound(format, side, side == LOWER_SIDE ? DT_NOBEGIN : DT_NOEND, true, id);
	if (memcmp(id, extreme, format->width) == 0)
		return NULL;

	/* Paired with an unknown bound, a second would be estimated as a narrow range. */
	return IsA(predicate->time, Const) ? compare_key_with_id(predicate, side, id)
									   : has_time(predicate);
}
