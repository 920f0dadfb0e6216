/*
 * pruning.h
 *		Keeping conditions on IDs clear of bugs in the skipping of partitions.
 */
#ifndef KSID_PRUNING_H
#define KSID_PRUNING_H

#include "nodes/pathnodes.h"

#include "planner/query/query.h"

/* default_partition.c */

extern bool loses_default_by_null_test(void);
extern void hide_key_column(RelOptInfo *rel, int column);
extern void protect_default_partition(PlannerInfo *root, RelOptInfo *rel);
extern bool has_added_bound(PlannerInfo *root, const RelOptInfo *rel, const List *conditions);

/* moved_rows.c */

extern void protect_routed_rows(PlannerInfo *root);

/* timescaledb.c */

extern bool is_queried_by_chunk(PlannerInfo *root, const RelOptInfo *rel);
extern bool awaits_its_chunks(const RangeTblEntry *entry);
extern void watch_for_hypertable(PlannerInfo *root, const RelOptInfo *rel);

#endif /* KSID_PRUNING_H */
