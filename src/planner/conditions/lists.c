/*
 * lists.c
 *		The bounds for "t IN (...)" and "t = ANY (array)".
 *
 * A short list gets a range for each time, and a long one a single range from its
 * earliest time to its latest.  The server copies every range for every partition,
 * so the more partitions there are, the shorter a short list is.  The condition
 * itself is always kept, and the server can hash it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "planner/conditions/calendar.h"
#include "planner/conditions/conditions.h"

/* So many constant ranges may be planned for one list, over all the tables that it reaches. */
#define MAX_RANGES 64

/* So many times are always short, and so many if the planner can skip the other partitions. */
#define FEW_RANGES 3
#define FEW_PRUNING_RANGES 8

/* A range that is worked out at run time costs as much as this many constant ones. */
#define RUN_TIME_COST 8

static bool
is_partitioned_by_id(const RelOptInfo *rel, const Predicate *predicate)
{
	return rel->part_scheme != NULL && rel->part_scheme->strategy == PARTITION_STRATEGY_RANGE &&
		   equal(strip_relabels(linitial(rel->partexprs[0])), predicate->subject.column);
}

static int
most_ranges(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	const RelOptInfo *top = rel;
	int ranges;

	/* A condition that is rewritten for one member will be for all the others. */
	while (parent_of(root, top) != NULL)
		top = parent_of(root, top);
	ranges = MAX_RANGES / count_tables(root, top->relid);

	if (IsA(predicate->operand, Const) && !predicate->steps.knows_a_zone)
		return Max(ranges, is_partitioned_by_id(rel, predicate) ? FEW_PRUNING_RANGES : FEW_RANGES);
	if (IsA(predicate->operand, Const) || IsA(predicate->operand, ArrayExpr))
		return Max(ranges / RUN_TIME_COST, FEW_RANGES);

	/* Any other expression would be computed again for each range. */
	if (IsA(predicate->operand, Param) || IsA(predicate->operand, Var))
		return Max(ranges / RUN_TIME_COST, 1);
	return 1;
}

/* A range for each of these expressions, as the arms of an OR. */
static List *
bound_each(const Predicate *predicate, const List *elements)
{
	List *arms = NIL;
	const ListCell *cell;

	foreach(cell, elements)
		arms = lappend(arms, bound_operand(predicate, &predicate->steps, lfirst(cell), true));
	return arms;
}

static Const *
element_constant(Oid type, Datum value, bool isnull)
{
	return makeConst(type, -1, InvalidOid, get_typlen(type), value, isnull, get_typbyval(type));
}

static List *
bound_constant_array(const Predicate *predicate, ArrayType *array, int ranges)
{
	Predicate on_times = *predicate;
	List *list = NIL;
	Datum value;
	bool isnull;

	if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) <= ranges)
	{
		ArrayIterator iterator = array_create_iterator(array, 0, NULL);

		while (array_iterate(iterator, &value, &isnull))
			list = lappend(list, element_constant(predicate->type, value, isnull));
		return bound_each(predicate, list);
	}
	if (!is_time_type(predicate->type))
		return NIL;

	/* The bounds hold the two times alone, so that the array is not copied with them. */
	on_times.type = predicate->type == DATEOID ? TIMESTAMPOID : predicate->type;
	for (End end = LOWER_END; end <= UPPER_END; end++)
	{
		Timestamp time = 0;
		List *bound;

		isnull = !list_range_end(array, 0, 1, end == UPPER_END, &time);
		on_times.strategy =
			end == LOWER_END ? BTGreaterEqualStrategyNumber : BTLessEqualStrategyNumber;
		bound =
			bound_operand(&on_times, &predicate->steps,
						  (Expr *) element_constant(on_times.type, TimestampGetDatum(time), isnull),
						  true);
		if (bound == NIL)
			return NIL;
		list = list_concat(list, bound);
	}
	return list_make1(list);
}

static Const *
integer_constant(int number)
{
	return element_constant(INT4OID, Int32GetDatum(number), false);
}

/* Only ksid_time_bound() will see how long the array is. */
static List *
bound_unknown_array(const Predicate *predicate, int ranges)
{
	Predicate on_array = *predicate;
	List *arms = NIL;

	/* An array of a domain is another type, which ksid_time_bound() does not read. */
	on_array.type = get_array_type(predicate->type);
	if (!is_time_type(predicate->type) ||
		getBaseType(exprType((Node *) predicate->operand)) != on_array.type)
		return NIL;

	for (int i = 0; i < ranges; i++)
	{
		Steps steps = predicate->steps;

		steps.reading = "list";
		steps.arguments =
			list_concat(list_make2(integer_constant(i), integer_constant(ranges)), steps.arguments);
		arms = lappend(arms, bound_operand(&on_array, &steps, predicate->operand, true));
	}
	return arms;
}

/* Conditions on the ID that follow from a predicate of FORM_LIST; NIL if there are none. */
List *
bound_list(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	const Const *constant = (const Const *) predicate->operand;
	const ArrayExpr *written = (const ArrayExpr *) predicate->operand;
	int ranges = most_ranges(root, rel, predicate);
	List *arms = NIL;

	if (IsA(constant, Const))
	{
		if (!constant->constisnull)
			arms =
				bound_constant_array(predicate, DatumGetArrayTypeP(constant->constvalue), ranges);
	}
	else if (!IsA(written, ArrayExpr))
		arms = bound_unknown_array(predicate, ranges);
	else if (!written->multidims && list_length(written->elements) <= ranges)
		arms = bound_each(predicate, written->elements);

	/* A long list of expressions is left alone, since each bound would hold all of them. */
	else if (list_length(written->elements) <= MAX_RANGES / RUN_TIME_COST)
		arms = bound_unknown_array(predicate, 1);

	if (arms == NIL || list_member_ptr(arms, NIL))
		return NIL;
	return make_ands_implicit(make_any_of(arms));
}
