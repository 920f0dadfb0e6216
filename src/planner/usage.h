/*
 * usage.h
 *		Does the schema give the planner a use for a condition as it is written?
 */
#ifndef KSID_USAGE_H
#define KSID_USAGE_H

#include "planner/subject.h"

extern bool schema_uses_subject(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);

#endif /* KSID_USAGE_H */
