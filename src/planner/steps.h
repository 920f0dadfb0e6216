/*
 * steps.h
 *		Date arithmetic around the time of an ID, written as a recipe.
 */
#ifndef KSID_STEPS_H
#define KSID_STEPS_H

#include "nodes/pathnodes.h"

/* The steps between a comparison and the time, from the outermost in; see calendar/time_bound.c. */
typedef struct Steps
{
	bool any;			 /* false if the time is compared as it is */
	const char *reading; /* how the operand is read, if not as a time */
	const char *words;	 /* each after a space */
	List *arguments;
	bool reverses;	   /* the result falls as the time rises */
	bool knows_a_zone; /* so the bounds cannot be worked out at plan time */
} Steps;

extern Expr *find_time_under_steps(PlannerInfo *root, const RelOptInfo *rel, Expr *expr,
								   Steps *steps);
extern Expr *make_time_bound(Oid schema, const Steps *steps, int strategy, Expr *operand);

#endif /* KSID_STEPS_H */
