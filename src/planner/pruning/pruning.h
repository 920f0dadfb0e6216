/*
 * pruning.h
 *		Keeping conditions on IDs clear of bugs in the skipping of partitions.
 */
#ifndef KSID_PRUNING_H
#define KSID_PRUNING_H

#include "nodes/pathnodes.h"

#include "planner/query/query.h"

/* default_partition.c */

extern List *replace_not_null_tests(const Place *place, List *conditions);
extern void hide_key_column(RelOptInfo *rel, int column);
extern void hide_keys_that_hold_no_id(RelOptInfo *rel);
extern void protect_default_partition(PlannerInfo *root, RelOptInfo *rel);
extern bool has_added_bound(PlannerInfo *root, const RelOptInfo *rel, const List *conditions);
extern bool will_have_bounds(PlannerInfo *root, RelOptInfo *rel);

/* moved_rows.c */

extern void protect_routed_rows(PlannerInfo *root);

#endif /* KSID_PRUNING_H */
