/*
 * lookups.h
 *		Finding a row by a spelling of its ID.
 */
#ifndef KSID_LOOKUPS_H
#define KSID_LOOKUPS_H

#include "planner/query/query.h"

extern bool may_be_lookup(Node *clause);
extern List *rewrite_lookup(const Place *place, Node *clause);
extern void stop_filtering_by_decoded_lists(RelOptInfo *rel);
extern void discount_kept_lookups(PlannerInfo *root, const RelOptInfo *rel);

#endif /* KSID_LOOKUPS_H */
