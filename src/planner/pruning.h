/*
 * pruning.h
 *		Keeping our bounds away from three bugs in the server's partition pruning.
 */
#ifndef KSID_PRUNING_H
#define KSID_PRUNING_H

#include "planner/conditions.h"
#include "planner/subject.h"

extern List *replace_not_null_tests(const Place *place, List *conditions);
extern bool guard_is_safe(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);
extern void protect_min_max_query(PlannerInfo *root, RelOptInfo *rel);
extern void protect_default_partition(PlannerInfo *root, RelOptInfo *rel);
extern void protect_routed_rows(PlannerInfo *root);
extern bool will_have_bounds(PlannerInfo *root, RelOptInfo *rel);

#endif /* KSID_PRUNING_H */
