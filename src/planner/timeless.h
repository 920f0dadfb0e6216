/*
 * timeless.h
 *		Proving that a column holds no values without a time.
 */
#ifndef KSID_TIMELESS_H
#define KSID_TIMELESS_H

#include "planner/subject.h"

extern int timeless_places(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject,
						   int of_interest);
extern bool has_no_other_version(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);

#endif /* KSID_TIMELESS_H */
