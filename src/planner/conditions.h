/*
 * conditions.h
 *		The places in which the planner keeps a relation's conditions.
 */
#ifndef KSID_CONDITIONS_H
#define KSID_CONDITIONS_H

#include "nodes/pathnodes.h"

/* Where a list of conditions stands. */
typedef struct Place
{
	PlannerInfo *root;
	RelOptInfo *rel; /* only conditions on its columns are to be edited */
	bool in_semijoin;
	bool above_antijoin;
} Place;

/* Takes ANDed conditions, and returns others in their place or the very same list. */
typedef List *(*Editor)(const Place *place, List *conditions);

extern RelOptInfo *parent_of(PlannerInfo *root, const RelOptInfo *rel);
extern bool edit_query_conditions(PlannerInfo *root, RelOptInfo *rel, Editor editor);
extern bool edit_restrictions(PlannerInfo *root, RelOptInfo *rel, Editor editor);

#endif /* KSID_CONDITIONS_H */
