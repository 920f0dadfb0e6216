/*
 * forms.h
 *		The bounds for each form of condition on the time.
 */
#ifndef KSID_FORMS_H
#define KSID_FORMS_H

#include "planner/bounds.h"
#include "planner/predicate.h"

typedef struct Translation
{
	List *bounds; /* conditions on the ID that follow from the predicate; NIL if there are none */
	bool exact;	  /* among values that hold a time, the predicate also follows from them */
} Translation;

extern bool predicate_has_end(const Predicate *predicate, End end);
extern Translation translate(PlannerInfo *root, const RelOptInfo *rel, const Predicate *predicate);

#endif /* KSID_FORMS_H */
