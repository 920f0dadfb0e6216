/*
 * forms.c
 *		The bounds for each form of condition on the time.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "calendar/operand.h"
#include "planner/forms.h"
#include "planner/instant.h"
#include "planner/label.h"
#include "planner/lookup.h"
#include "planner/timeless.h"

/* A longer list is searched in runs, since planning a range for each time would take longer. */
#define MAX_LISTED_TIMES 2000

bool
predicate_has_end(const Predicate *predicate, End end)
{
	if (predicate->form == FORM_RANGE)
		return true;
	return end == LOWER_END ? predicate->strategy >= BTEqualStrategyNumber
							: predicate->strategy <= BTEqualStrategyNumber;
}

static bool
is_inclusive(StrategyNumber strategy)
{
	return strategy != BTLessStrategyNumber && strategy != BTGreaterStrategyNumber;
}

/* Is the time itself compared with one time? */
static bool
is_plain(const Steps *steps)
{
	return !steps->any && steps->reading == NULL;
}

/* The last ID towards one end that can meet "steps(t) op operand"; NULL if we cannot say. */
static Expr *
end_id(const Predicate *predicate, const Steps *steps, Expr *operand, End end, bool inclusive)
{
	const Subject *subject = &predicate->subject;
	Expr *time;

	if (is_plain(steps))
		time = make_instant(subject->schema, operand, predicate->type);
	else if (end == LOWER_END)
		time = make_time_bound(subject->schema, steps,
							   inclusive ? BTGreaterEqualStrategyNumber : BTGreaterStrategyNumber,
							   operand);
	else
		time =
			make_time_bound(subject->schema, steps,
							inclusive ? BTLessEqualStrategyNumber : BTLessStrategyNumber, operand);
	return time ? id_at_time(subject, end, time, inclusive || !is_plain(steps)) : NULL;
}

/* The bound at each end that the predicate has; NIL if one cannot be made. */
static List *
bound_ends(const Predicate *predicate, const Steps *steps, Expr *operand, bool inclusive)
{
	List *bounds = NIL;

	for (End end = LOWER_END; end <= UPPER_END; end++)
	{
		Expr *id;

		if (!predicate_has_end(predicate, end))
			continue;
		id = end_id(predicate, steps, operand, end, inclusive);
		if (id == NULL)
			return NIL;
		bounds = lappend(bounds, bound_key(&predicate->subject, end, id));
	}
	return bounds;
}

static List *
bound_operand(const Predicate *predicate, const Steps *steps, Expr *operand, bool inclusive)
{
	return bound_ends(predicate, steps, relabel_as(operand, predicate->type), inclusive);
}

static Translation
translate_range(const Predicate *predicate)
{
	Steps steps = predicate->steps;

	steps.reading = "range";
	return (Translation){bound_operand(predicate, &steps, predicate->operand, true)};
}

/* Returns false unless the planner can see each element of the array, and there are few enough. */
static bool
list_elements(const Predicate *predicate, List **elements)
{
	const ArrayExpr *written = (const ArrayExpr *) predicate->operand;
	const Const *constant = (const Const *) predicate->operand;
	ArrayType *array;
	ArrayIterator iterator;
	int16 length;
	bool by_value;
	Datum value;
	bool isnull;

	*elements = IsA(written, ArrayExpr) ? written->elements : NIL;
	if (IsA(written, ArrayExpr))
		return !written->multidims && list_length(*elements) <= MAX_LISTED_TIMES;
	if (!IsA(constant, Const) || constant->constisnull)
		return false;

	array = DatumGetArrayTypeP(constant->constvalue);
	if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) > MAX_LISTED_TIMES)
		return false;

	get_typlenbyval(predicate->type, &length, &by_value);
	iterator = array_create_iterator(array, 0, NULL);
	while (array_iterate(iterator, &value, &isnull))
		*elements = lappend(*elements, makeConst(predicate->type, -1, InvalidOid, length, value,
												 isnull, by_value));
	return true;
}

static List *
bound_run(const Predicate *predicate, int run)
{
	Steps steps = predicate->steps;
	Oid type = get_array_type(predicate->type);

	/* An array of a domain is another type, which ksid_time_bound() does not read. */
	if (!is_time_type(predicate->type) ||
		getBaseType(exprType((Node *) predicate->operand)) != type)
		return NIL;

	steps.reading = "run";
	steps.arguments =
		lcons(makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(run), false, true),
			  list_copy(steps.arguments));
	return bound_ends(predicate, &steps, relabel_as(predicate->operand, type), true);
}

/* A range for each time in the list, or else for each run of them. */
static Translation
translate_list(const Predicate *predicate)
{
	List *elements;
	bool is_listed = list_elements(predicate, &elements);
	List *arms = NIL;

	for (int i = 0; i < (is_listed ? list_length(elements) : ARRAY_RUNS); i++)
	{
		CHECK_FOR_INTERRUPTS();
		arms = lappend(arms, is_listed ? bound_operand(predicate, &predicate->steps,
													   list_nth(elements, i), true)
									   : bound_run(predicate, i));
		if (llast(arms) == NIL)
			return (Translation){NIL};
	}
	return (Translation){make_ands_implicit(make_any_of(arms)),
						 .exact = is_listed && is_plain(&predicate->steps)};
}

static bool
is_value(const Expr *expr)
{
	return IsA(expr, Const) && !((const Const *) expr)->constisnull;
}

/* Returns false if the ID holds no time. */
static bool
time_of_constant(const IdFormat *format, const Const *id, IdTime *time)
{
	uint8 buffer[ID_MAX_WIDTH];

	return format_time(format, id_from_datum(format, id->constvalue, buffer), time);
}

/*
 * The IDs on one side of a constant.  We never write "id < y": TimescaleDB takes
 * that for "t < the time of y", and can skip the chunk that holds y's tick.
 */
static List *
bound_by_id(const Predicate *predicate, End end)
{
	const Subject *subject = &predicate->subject;
	List *bounds = list_make1(bound_key(subject, end, predicate->id_operand));

	if (is_inclusive(predicate->strategy))
		return bounds;
	return lappend(bounds, negate_clause((Node *) make_comparison(copyObject(subject->key),
																  BTEqualStrategyNumber,
																  predicate->id_operand)));
}

/*
 * "(t, id) < (x, y)" holds for the IDs before x's tick, and for those within it
 * that are below y.  One tick can hold a whole bulk load, so bounding by x is not
 * enough, and y need not lie in that tick, so bounding by y would be wrong.  The
 * greater of y and the last ID before the tick is right whatever y is, even NULL.
 */
static Translation
translate_keyset(const Predicate *predicate)
{
	const Subject *subject = &predicate->subject;
	End end = predicate_has_end(predicate, LOWER_END) ? LOWER_END : UPPER_END;
	Expr *id = predicate->id_operand;
	List *bounds;
	MinMaxExpr *farther;
	IdTime held;

	if (id != NULL && is_value(id))
	{
		/* TimescaleDB raises an error for a bound that holds no time. */
		if (!time_of_constant(&subject->format, (Const *) id, &held))
			id = NULL;

		/* Usually x and y come from one row, and then y says it all. */
		else if (predicate->type == TIMESTAMPTZOID && is_value(predicate->operand) &&
				 held == DatumGetTimestampTz(((Const *) predicate->operand)->constvalue) &&
				 list_length(((RowCompareExpr *) predicate->clause)->opnos) == 2)
			return (Translation){bound_by_id(predicate, end), .exact = true};
	}

	bounds = bound_operand(predicate, &predicate->steps, predicate->operand, true);
	if (bounds == NIL || id == NULL)
		return (Translation){bounds};

	farther = makeNode(MinMaxExpr);
	farther->minmaxtype = exprType((Node *) subject->key);
	farther->op = end == UPPER_END ? IS_GREATEST : IS_LEAST;
	farther->args = list_make2(end_id(predicate, &predicate->steps, predicate->operand, end, false),
							   copyObject(id));
	farther->location = -1;
	return (Translation){lappend(bounds, bound_key(subject, end, (Expr *) farther))};
}

static Expr *
beyond_the_ids(const Subject *subject, End end)
{
	return label_added(
		make_comparison(copyObject(subject->key),
						end == LOWER_END ? BTLessStrategyNumber : BTGreaterStrategyNumber,
						last_id_towards(subject, end)));
}

static Translation
translate_is_null(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject)
{
	int places = timeless_places(root, rel, subject, ~0);
	List *arms =
		list_make1(list_make1(label_added(make_null_test((Expr *) subject->column, IS_NULL))));

	if (places & TIMELESS_AMONG)
		return (Translation){NIL};
	if (places & TIMELESS_BELOW)
		arms = lappend(arms, list_make1(beyond_the_ids(subject, LOWER_END)));
	if (places & TIMELESS_ABOVE)
		arms = lappend(arms, list_make1(beyond_the_ids(subject, UPPER_END)));
	return (Translation){list_make1(make_any_of(arms)), .exact = true};
}

static bool
is_declared_not_null(const RangeTblEntry *entry, const Var *column)
{
	HeapTuple tuple = SearchSysCacheAttNum(entry->relid, column->varattno);
	bool not_null;

	if (!HeapTupleIsValid(tuple))
		return false;
	not_null = ((Form_pg_attribute) GETSTRUCT(tuple))->attnotnull;
	ReleaseSysCache(tuple);
	return not_null;
}

/* The planner adds this for max(t), which must not have to read past every NULL in the index. */
static Translation
translate_is_not_null(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject)
{
	if (is_declared_not_null(planner_rt_fetch(rel->relid, root), subject->column))
		return (Translation){NIL};
	return (Translation){
		list_make1(label_added(make_null_test((Expr *) subject->column, IS_NOT_NULL)))};
}

Translation
translate(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
{
	switch (predicate->form)
	{
		case FORM_COMPARISON:
			return (Translation){bound_operand(predicate, &predicate->steps, predicate->operand,
											   is_inclusive(predicate->strategy)),
								 .exact = is_plain(&predicate->steps)};
		case FORM_RANGE:
			return translate_range(predicate);
		case FORM_LIST:
			return translate_list(predicate);
		case FORM_KEYSET:
			return translate_keyset(predicate);
		case FORM_IS_NULL:
			return translate_is_null(root, rel, &predicate->subject);
		case FORM_IS_NOT_NULL:
			return translate_is_not_null(root, rel, &predicate->subject);
	}
	pg_unreachable();
}
