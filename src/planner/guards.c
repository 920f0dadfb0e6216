/*
 * guards.c
 *		Keeping out the values that hold no time.
 *
 * A comparison of the time is NULL for those, but they may well lie within its
 * bounds.  A guard is the condition that takes over that part of its work.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "planner/forms.h"
#include "planner/guards.h"
#include "planner/label.h"
#include "planner/lookup.h"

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
