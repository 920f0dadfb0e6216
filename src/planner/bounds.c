/*
 * bounds.c
 *		Conditions on an ID column that stand for times.
 *
 * A bound is NULL when no ID can qualify; clamping it to the nearest ID would
 * let that ID through.  So these conditions are right only where NULL counts as
 * false.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "planner/bounds.h"
#include "planner/label.h"
#include "planner/lookup.h"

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
Expr *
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
Expr *
last_id_towards(const Subject *subject, End end)
{
	return constant_id(subject, end, end == LOWER_END ? DT_NOBEGIN : DT_NOEND, true);
}

/* "key >= id" or "key <= id". */
Expr *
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
