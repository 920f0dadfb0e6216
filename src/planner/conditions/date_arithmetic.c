/*
 * date_arithmetic.c
 *		Date arithmetic around the time of an ID, written as a recipe.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "planner/conditions/calendar.h"
#include "planner/conditions/conditions.h"
#include "planner/query/query.h"
#include "server.h"

typedef struct Step
{
	Oid function;
	int input;			   /* the argument that leads to the time */
	const char *words;	   /* what it does to that, last thing first */
	const char *arguments; /* the digits number the arguments that the words take */
	const char *reading;
} Step;

static const Step known_steps[] = {
	{F_DATE_TIMESTAMPTZ, 0, " day local", ""},
	{F_DATE_TIMESTAMP, 0, " day", ""},
	{F_TIMESTAMP_TIMESTAMPTZ, 0, " local", ""},
	{F_TIMESTAMP_DATE, 0, "", ""},
	{F_TIMESTAMPTZ_TIMESTAMP, 0, " utc", ""},
	{F_TIMESTAMPTZ_DATE, 0, " utc", ""},
	{F_TIMEZONE_TEXT_TIMESTAMPTZ, 1, " at_zone", "0"},
	{F_TIMEZONE_INTERVAL_TIMESTAMPTZ, 1, " at_zone", "0"},
	{F_TIMEZONE_TEXT_TIMESTAMP, 1, " from_zone", "0"},
	{F_TIMEZONE_INTERVAL_TIMESTAMP, 1, " from_zone", "0"},
	{F_DATE_TRUNC_TEXT_TIMESTAMP, 1, " trunc", "0"},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ, 1, " utc trunc local", "0"},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT, 1, " from_zone trunc at_zone", "202"},
	{F_TIMESTAMPTZ_PL_INTERVAL, 0, " plus", "1"},
	{F_TIMESTAMPTZ_MI_INTERVAL, 0, " minus", "1"},
	{F_TIMESTAMP_PL_INTERVAL, 0, " clock_plus", "1"},
	{F_TIMESTAMP_MI_INTERVAL, 0, " clock_minus", "1"},

	/* These give an interval or a number, so the operand is one too. */
	{F_TIMESTAMPTZ_MI, 0, "", "1", "after"},
	{F_TIMESTAMPTZ_MI, 1, "", "0", "before"},
	{F_EXTRACT_TEXT_TIMESTAMPTZ, 1, "", "", "epoch"},
	{F_EXTRACT_TEXT_TIMESTAMP, 1, "", "", "epoch"},
	{F_DATE_PART_TEXT_TIMESTAMPTZ, 1, "", "", "epoch"},
	{F_DATE_PART_TEXT_TIMESTAMP, 1, "", "", "epoch"},

	/* Only the epoch can lie under these. */
	{F_FLOAT8_NUMERIC, 0, "", ""},
	{F_FLOOR_NUMERIC, 0, " round", ""},
	{F_FLOOR_FLOAT8, 0, " round", ""},
	{F_INT8_NUMERIC, 0, " round", ""},
	{F_INT8_FLOAT8, 0, " round", ""},
};

static bool
reads_as(const Step *step, const char *reading)
{
	return step->reading != NULL && strcmp(step->reading, reading) == 0;
}

/* extract() can also give the hour or the weekday, which bound nothing. */
static bool
is_other_field(const Step *step, const List *args)
{
	const Const *field = linitial(args);

	return reads_as(step, "epoch") &&
		   (!IsA(field, Const) || field->constisnull ||
			pg_strcasecmp(TextDatumGetCString(field->constvalue), "epoch") != 0);
}

/* Put the step before those that lie under it. */
static void
add_outer_step(Steps *steps, const Step *step, const List *args)
{
	List *arguments = NIL;

	for (const char *digit = step->arguments; *digit != '\0'; digit++)
	{
		Expr *argument = list_nth(args, *digit - '0');

		arguments =
			lappend(arguments, relabel_as(argument, getBaseType(exprType((Node *) argument))));
	}
	steps->any = true;
	steps->arguments = list_concat(arguments, steps->arguments);
	steps->words = psprintf("%s%s", step->words, steps->words);
	steps->reverses |= reads_as(step, "before");
	steps->knows_a_zone |= step->words[0] != '\0' && strcmp(step->words, " round") != 0;
	if (step->reading != NULL)
		steps->reading = step->reading;
}

static bool
is_read_from(const RelOptInfo *rel, const Expr *time)
{
	if (IsA(time, FuncExpr))
		time = strip_relabels(linitial(((const FuncExpr *) time)->args));
	return IsA(time, Var) && ((const Var *) time)->varno == rel->relid;
}

/* What may be the time of one of rel's IDs under any steps, or NULL.  This fills in "steps". */
Expr *
find_time_under_steps(PlannerInfo *root, const RelOptInfo *rel, Expr *expr, Steps *steps)
{
	Oid function;
	List *args;

	/* This spares the columns of other relations a look in the catalog. */
	if (IsA(expr, Var) && !is_read_from(rel, expr))
		return NULL;

	if (may_be_subject(root, expr))
	{
		*steps = (Steps){.words = ""};
		return is_read_from(rel, expr) ? expr : NULL;
	}
	if (!IsA(expr, FuncExpr) && !IsA(expr, OpExpr))
		return NULL;

	check_stack_depth();
	function = IsA(expr, OpExpr) ? ((OpExpr *) expr)->opfuncid : ((FuncExpr *) expr)->funcid;
	args = IsA(expr, OpExpr) ? ((OpExpr *) expr)->args : ((FuncExpr *) expr)->args;
	if (args == NIL)
		return NULL;

	for (const Step *step = known_steps; step < known_steps + lengthof(known_steps); step++)
	{
		Expr *time = step->function == function
						 ? find_time_under_steps(root, rel, list_nth(args, step->input), steps)
						 : NULL;

		if (time != NULL && !is_other_field(step, args))
		{
			add_outer_step(steps, step, args);
			return time;
		}
	}
	return NULL;
}

/*
 * An expression for the earliest or the latest time that can meet "steps(time) op
 * operand", with "op" turned round already if the steps reverse.  NULL if the
 * database does not have ksid_time_bound(), or if the steps are too many for one call.
 */
Expr *
make_time_bound(Oid schema, const Steps *steps, int strategy, Expr *operand)
{
	static const char *const comparisons[] = {
		[BTLessStrategyNumber] = "<",
		[BTLessEqualStrategyNumber] = "<=",
		[BTGreaterEqualStrategyNumber] = ">=",
		[BTGreaterStrategyNumber] = ">",
	};
	static const Oid signature[] = {TEXTOID, ANYOID};
	char *recipe = psprintf("%s %s%s", comparisons[strategy],
							steps->reading ? steps->reading : "time", steps->words);
	List *args = list_make2(makeConst(TEXTOID, -1, InvalidOid, -1, CStringGetTextDatum(recipe),
									  false, false),
							operand);
	Expr *call;
	ListCell *cell;

	args = copyObject(list_concat(args, steps->arguments));
	if (list_length(args) > FUNC_MAX_ARGS)
		return NULL;
	call = make_call_as(schema, "ksid_time_bound", ksid_time_bound,
						buildoidvector(signature, lengthof(signature)), args);
	if (call == NULL || steps->knows_a_zone)
		return call;

	/* A constant lets the planner prune partitions before it plans for each. */
	foreach(cell, args)
	{
		if (!IsA(lfirst(cell), Const))
			return call;
	}
	return evaluate_expr(call, TIMESTAMPTZOID, -1, InvalidOid);
}

/*
 * A date or a local time as the instant that comparisons take it for.
 *
 * The cast to timestamptz will not do, since it can overflow where comparing
 * does not.  These give an infinity instead, which compares in the same way with
 * every time that an ID can hold.
 */

#define INSTANT_FUNCTION "ksid_instant"

SQL_FUNCTION(ksid_instant_from_date, TimestampTzGetDatum(date_to_instant(PG_GETARG_DATEADT(0))));
SQL_FUNCTION(ksid_instant_from_timestamp,
			 TimestampTzGetDatum(timestamp_to_instant(PG_GETARG_TIMESTAMP(0))));

/* An operand of the given type as timestamptz, or NULL if it cannot be. */
Expr *
make_instant(Oid schema, Expr *time, Oid type)
{
	time = relabel_as(time, type);
	switch (type)
	{
		case TIMESTAMPTZOID:
			return time;
		case TIMESTAMPOID:
			return make_call(schema, INSTANT_FUNCTION, ksid_instant_from_timestamp,
							 list_make1(time));
		case DATEOID:
			return make_call(schema, INSTANT_FUNCTION, ksid_instant_from_date, list_make1(time));
		default:
			return NULL;
	}
}
