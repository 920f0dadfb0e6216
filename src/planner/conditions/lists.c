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
#include "parser/parsetree.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "planner/conditions/calendar.h"
#include "planner/conditions/conditions.h"

/* So many constant ranges may be planned for one list, over all the tables that it reaches. */
#define MAX_RANGES 32

/* The same for ranges that are worked out at run time, which cost more. */
#define MAX_RUN_TIME_RANGES 8

/* However many tables there are, a query's one list gets a range for each time if it is this short. */
#define FEW_RANGES 3

/* The same where the ranges let the planner skip partitions, which pays for more of them. */
#define FEW_PRUNING_RANGES 8

/* A longer list of expressions is left alone, since each bound would hold all of them. */
#define MAX_EXPRESSIONS 8

static bool
is_partitioned_by_id(const RelOptInfo *rel, const Predicate *predicate)
{
	return rel->part_scheme != NULL && rel->part_scheme->strategy == PARTITION_STRATEGY_RANGE &&
		   equal(strip_relabels(linitial(rel->partexprs[0])), predicate->subject.column);
}

static bool
finds_second_list(Node *node, int *count)
{
	if (node != NULL && IsA(node, ScalarArrayOpExpr) &&
		is_time_type(exprType(linitial(((ScalarArrayOpExpr *) node)->args))))
		return ++*count > 1;
	return expression_tree_walker(node, AS_WALKER(finds_second_list), count);
}

static bool
has_several_lists(const PlannerInfo *root)
{
	int count = 0;

	return finds_second_list((Node *) root->parse->jointree, &count);
}

static int
most_ranges(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	/* A condition that is rewritten for one member will be for all the others. */
	int tables = count_tables(root, top_parent_of(root, rel)->relid);

	if (IsA(predicate->operand, Const) && !predicate->steps.knows_a_zone)
		return Max(MAX_RANGES / tables,
				   is_partitioned_by_id(rel, predicate) ? FEW_PRUNING_RANGES : FEW_RANGES);
	if (IsA(predicate->operand, Const) || IsA(predicate->operand, ArrayExpr))
		return Max(MAX_RUN_TIME_RANGES / tables, has_several_lists(root) ? 1 : FEW_RANGES);

	/* Any other expression would be computed again for each range. */
	if (IsA(predicate->operand, Param) || IsA(predicate->operand, Var))
		return Max(MAX_RUN_TIME_RANGES / tables, 1);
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
elements_of(ArrayType *array, Oid type)
{
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	List *elements = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
		elements = lappend(elements, element_constant(type, value, isnull));
	return elements;
}

/* The bounds hold the earliest and the latest time alone, so that the array is not copied with them. */
static List *
bound_span(const Predicate *predicate, ArrayType *array)
{
	Predicate on_times = *predicate;
	List *bounds = NIL;

	if (!is_time_type(predicate->type))
		return NIL;

	/*
	 * The last local time need not be the last instant, since one that the clocks skip
	 * is read as an hour later.  ksid_time_bound() allows for that.
	 */
	if (predicate->type != TIMESTAMPTZOID)
	{
		on_times.type = TIMESTAMPOID;
		on_times.steps.reading = "time";
	}

	for (End end = LOWER_END; end <= UPPER_END; end++)
	{
		Timestamp time = 0;
		bool isnull = !list_range_end(array, 0, 1, end == UPPER_END, &time);
		Const *operand = element_constant(on_times.type, TimestampGetDatum(time), isnull);
		List *bound;

		on_times.strategy =
			end == LOWER_END ? BTGreaterEqualStrategyNumber : BTLessEqualStrategyNumber;
		bound = bound_operand(&on_times, &on_times.steps, (Expr *) operand, true);
		if (bound == NIL)
			return NIL;
		bounds = list_concat(bounds, bound);
	}
	return bounds;
}

static Const *
integer_constant(int number)
{
	return element_constant(INT4OID, Int32GetDatum(number), false);
}

typedef struct KeyCount
{
	PlannerInfo *root;
	const Subject *subject;
	Index relid;
	int count;
} KeyCount;

static bool
finds_second_key(Node *node, KeyCount *keys)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_walker(node, AS_WALKER(finds_second_key), keys);
	return ((Var *) node)->varno == keys->relid && ((Var *) node)->varlevelsup == 0 &&
		   (equal(node, keys->subject->written) || may_be_keyed(keys->root, (Expr *) node)) &&
		   ++keys->count > 1;
}

/* Might an index serve some other condition on the relation than this one? */
static bool
has_another_key(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	KeyCount keys = {root, &predicate->subject, top_parent_of(root, rel)->relid};

	return finds_second_key((Node *) root->parse->jointree, &keys) ||
		   finds_second_key((Node *) planner_rt_fetch(keys.relid, root)->securityQuals, &keys);
}

/*
 * Only ksid_time_bound() will see how long the array is.  The planner takes each range
 * for a narrow one, though the first may span the table, and so would pass over a better index.
 */
static List *
bound_unknown_array(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate,
					int ranges)
{
	Predicate on_array = *predicate;
	List *arms = NIL;

	/* An array of a domain is another type, which ksid_time_bound() does not read. */
	on_array.type = get_array_type(predicate->type);
	if (!is_time_type(predicate->type) ||
		getBaseType(exprType((Node *) predicate->operand)) != on_array.type ||
		has_another_key(root, rel, predicate))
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

/* For a predicate of FORM_LIST. */
Translation
translate_list(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	const Const *constant = (const Const *) predicate->operand;
	const ArrayExpr *written = (const ArrayExpr *) predicate->operand;
	int ranges = most_ranges(root, rel, predicate);
	List *arms = NIL;

	if (IsA(constant, Const))
	{
		ArrayType *array;

		if (constant->constisnull)
			return (Translation){NIL};
		array = DatumGetArrayTypeP(constant->constvalue);
		if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) > ranges)
			return (Translation){bound_span(predicate, array), .loose = true};
		arms = bound_each(predicate, elements_of(array, predicate->type));
	}
	else if (!IsA(written, ArrayExpr))
		arms = bound_unknown_array(root, rel, predicate, ranges);
	else if (!written->multidims && list_length(written->elements) <= ranges)
		arms = bound_each(predicate, written->elements);
	else if (list_length(written->elements) <= MAX_EXPRESSIONS)
		arms = bound_unknown_array(root, rel, predicate, 1);

	if (arms == NIL || list_member_ptr(arms, NIL))
		return (Translation){NIL};
	return (Translation){make_ands_implicit(make_any_of(arms))};
}
