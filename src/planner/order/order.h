/*
 * order.h
 *		Scans in the order of an ID, offered as scans in the order of its time.
 */
#ifndef KSID_ORDER_H
#define KSID_ORDER_H

#include "planner/query/query.h"

/* A time by which the query sorts, groups or joins. */
typedef struct WantedOrder
{
	Subject subject;
	const EquivalenceClass *class;
} WantedOrder;

/* wanted.c */
extern List *wanted_orders(PlannerInfo *root, const RelOptInfo *rel);
extern bool id_order_is_time_order(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject,
								   Oid family, bool nulls_are_high);
extern bool has_wanted_order(const List *pathkeys, const WantedOrder *order);

/* index_scans.c */
extern RelOptInfo *relation_with_one_index(const RelOptInfo *rel, const IndexOptInfo *index);
extern void add_ordered_index_paths(PlannerInfo *root, RelOptInfo *rel, const WantedOrder *order);

/* index_only.c */
extern void add_index_only_paths(PlannerInfo *root, RelOptInfo *rel);

/* partitions.c */
extern void add_ordered_append_paths(PlannerInfo *root, RelOptInfo *rel, const WantedOrder *order);
extern void show_partitions_again(PlannerInfo *root);

/* A copy of an array's first "position" + 1 elements, with "value" put before the last. */
#define WITH_INSERTED(array, position, type, value) \
	((type *) with_inserted(array, position, &(type){value}, sizeof(type)))

static inline void *
with_inserted(const void *array, int position, const void *value, size_t size)
{
	char *copy = palloc((position + 2) * size);

	memcpy(copy, array, position * size);
	memcpy(copy + position * size, value, size);
	memcpy(copy + (position + 1) * size, (const char *) array + position * size, size);
	return copy;
}

#endif /* KSID_ORDER_H */
