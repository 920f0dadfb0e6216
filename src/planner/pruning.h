/*
 * pruning.h
 *		Keeping our bounds away from two bugs in the server's partition pruning.
 */
#ifndef KSID_PRUNING_H
#define KSID_PRUNING_H

#include "planner/conditions.h"
#include "planner/subject.h"

extern List *replace_not_null_tests(const Place *place, List *conditions);
extern bool guard_is_safe(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);
extern void hide_key_column(RelOptInfo *rel, int column);
extern void hide_keys_that_hold_no_id(RelOptInfo *rel);
extern void protect_default_partition(PlannerInfo *root, RelOptInfo *rel);
extern bool has_added_bound(PlannerInfo *root, const RelOptInfo *rel, const List *conditions);
extern bool will_have_bounds(PlannerInfo *root, RelOptInfo *rel);

#endif /* KSID_PRUNING_H */
