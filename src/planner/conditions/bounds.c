/*
 * bounds.c
 *		Conditions on an ID column that stand for times.
 *
 * A bound is NULL when no ID can qualify; clamping it to the nearest ID would
 * let that ID through.  So these conditions are right only where NULL counts as
 * false.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "planner/conditions/conditions.h"
#include "planner/query/query.h"

static Expr *
constant_id(const Subject *subject, End end, IdTime time, bool inclusive)
{
	const IdFormat *format = &subject->format;
	Oid type = exprType((Node *) subject->key);
	uint8 id[ID_MAX_WIDTH];

	if (!(end == LOWER_END ? format_lower_bound : format_upper_bound)(format, time, inclusive, id))
		return (Expr *) makeNullConst(type, -1, InvalidOid);
	return (Expr *) makeConst(type, -1, InvalidOid, format->width, id_to_datum(format, id), false,
							  get_typbyval(type));
}

/*
 * An expression for the first ID after the time, or for the last one before it.
 * NULL if the function that it takes cannot be called.
 */
static Expr *
id_at_time(const Subject *subject, End end, Expr *time, bool inclusive)
{
	const IdKind *kind = subject->kind;
	const Const *constant = (const Const *) time;
	char name[NAMEDATALEN];
	List *args;
	Expr *id;

	if (IsA(time, Const) && constant->constisnull)
		return (Expr *) makeNullConst(exprType((Node *) subject->key), -1, InvalidOid);
	if (IsA(time, Const))
		return constant_id(subject, end, DatumGetTimestampTz(constant->constvalue), inclusive);

	args = list_make2(copyObject(time), makeBoolConst(inclusive, false));
	if (kind->configure != NULL)
		args = lappend(args, copyObject((Const *) llast(subject->call->args)));

	snprintf(name, sizeof(name), "%s_%s_bound", kind->name, end == LOWER_END ? "lower" : "upper");
	id = make_call(subject->schema, name, end == LOWER_END ? kind->lower_bound : kind->upper_bound,
				   args);
	return id ? relabel_as(id, exprType((Node *) subject->key)) : NULL;
}

/* The smallest or the largest ID that holds a time. */
static Expr *
last_id_towards(const Subject *subject, End end)
{
	return constant_id(subject, end, end == LOWER_END ? DT_NOBEGIN : DT_NOEND, true);
}

/* "key >= id" or "key <= id". */
static Expr *
bound_key(const Subject *subject, End end, Expr *id)
{
	if (IsA(id, Const) && ((Const *) id)->constisnull)
		return (Expr *) makeBoolConst(false, false);
	return label_added(
		make_comparison(copyObject(subject->key),
						end == LOWER_END ? BTGreaterEqualStrategyNumber : BTLessEqualStrategyNumber,
						id));
}

bool
is_constant_false(const Expr *condition)
{
	const Const *constant = (const Const *) condition;

	return IsA(condition, Const) && (constant->constisnull || !DatumGetBool(constant->constvalue));
}

bool
has_constant_false(const List *conditions)
{
	const ListCell *cell;

	foreach(cell, conditions)
	{
		if (is_constant_false(lfirst(cell)))
			return true;
	}
	return false;
}

/* The OR of lists of ANDed conditions, flat as the planner requires. */
Expr *
make_any_of(const List *arms)
{
	List *possible = NIL;
	const ListCell *cell;

	foreach(cell, arms)
	{
		List *arm = lfirst(cell);
		Expr *joined = make_ands_explicit(arm);

		/* A false arm would stand in the way of a bitmap OR. */
		if (!has_constant_false(arm))
			possible = is_orclause(joined) ? list_concat(possible, ((BoolExpr *) joined)->args)
										   : lappend(possible, joined);
	}

	if (possible == NIL)
		return (Expr *) makeBoolConst(false, false);
	return list_length(possible) == 1 ? linitial(possible) : make_orclause(possible);
}

/*
 * The bounds for each form of condition on the time.
 */

static bool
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
List *
bound_operand(const Predicate *predicate, const Steps *steps, Expr *operand, bool inclusive)
{
	List *bounds = NIL;

	operand = relabel_as(operand, predicate->type);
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

static Translation
translate_range(const Predicate *predicate)
{
	Steps steps = predicate->steps;

	steps.reading = "range";
	return (Translation){bound_operand(predicate, &steps, predicate->operand, true)};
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

	/* Usually x and y come from one row, and then y says it all. */
	if (id != NULL && is_value(id) && time_of_constant(&subject->format, (Const *) id, &held) &&
		predicate->type == TIMESTAMPTZOID && is_value(predicate->operand) &&
		held == DatumGetTimestampTz(((Const *) predicate->operand)->constvalue) &&
		list_length(((RowCompareExpr *) predicate->clause)->opnos) == 2)
		return (Translation){list_make1(label_added(make_comparison(copyObject(subject->key),
																	predicate->strategy, id))),
							 .exact = true};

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
translate_predicate(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate)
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
			return translate_list(root, rel, predicate);
		case FORM_KEYSET:
			return translate_keyset(predicate);
		case FORM_IS_NULL:
			return translate_is_null(root, rel, &predicate->subject);
		case FORM_IS_NOT_NULL:
			return translate_is_not_null(root, rel, &predicate->subject);
	}
	pg_unreachable();
}

/*
 * Keeping out the values that hold no time.
 *
 * A comparison of the time is NULL for those, but they may well lie within its
 * bounds.  A guard is the condition that takes over that part of its work.
 */

/* What some ANDed predicates on one subject leave to be done. */
typedef struct Watch
{
	const Subject *subject;
	int places; /* the TIMELESS_ flags that no bound excludes */
	bool all_constant;
} Watch;

static Watch *
watch_for(List **watches, const Subject *subject)
{
	Watch *watch;
	ListCell *cell;

	foreach(cell, *watches)
	{
		watch = lfirst(cell);
		if (equal(watch->subject->call, subject->call))
			return watch;
	}
	watch = palloc(sizeof(Watch));
	*watch = (Watch){subject, format_timeless_places(&subject->format), .all_constant = true};
	*watches = lappend(*watches, watch);
	return watch;
}

static List *
guards_of(const Watch *watch)
{
	const Subject *subject = watch->subject;
	List *guards = NIL;

	if (watch->places == 0)
		return NIL;

	/*
	 * No bound keeps out UUIDs of other versions.  Nor do we add a constant bound
	 * beside one that is unknown: the planner would take the two for a narrow range.
	 */
	if ((watch->places & TIMELESS_AMONG) || !watch->all_constant)
		return list_make1(
			label_kept((Node *) make_null_test((Expr *) subject->call, IS_NOT_NULL), 0));

	if (watch->places & TIMELESS_BELOW)
		guards =
			lappend(guards, bound_key(subject, LOWER_END, last_id_towards(subject, LOWER_END)));
	if (watch->places & TIMELESS_ABOVE)
		guards =
			lappend(guards, bound_key(subject, UPPER_END, last_id_towards(subject, UPPER_END)));
	return guards;
}

/* The guards for ANDed predicates whose bounds have been added. */
List *
make_guards(const List *predicates)
{
	List *watches = NIL;
	List *guards = NIL;
	const ListCell *cell;

	foreach(cell, predicates)
	{
		const Predicate *predicate = lfirst(cell);
		Watch *watch = watch_for(&watches, &predicate->subject);

		CHECK_FOR_INTERRUPTS();
		if (predicate_has_end(predicate, LOWER_END))
			watch->places &= ~TIMELESS_BELOW;
		if (predicate_has_end(predicate, UPPER_END))
			watch->places &= ~TIMELESS_ABOVE;
		watch->all_constant &= IsA(predicate->operand, Const) && predicate->type == TIMESTAMPTZOID;
	}

	foreach(cell, watches)
		guards = list_concat(guards, guards_of(lfirst(cell)));
	return guards;
}
