/*
 * scans.h
 *		Amending the scans of a table, after the planner has made its own.
 */
#ifndef KSID_SCANS_H
#define KSID_SCANS_H

#include "nodes/pathnodes.h"

extern bool has_only_plain_scans(const RelOptInfo *rel);
extern void correct_row_estimate(PlannerInfo *root, RelOptInfo *rel);
extern void rewrite_late(PlannerInfo *root, RelOptInfo *rel);

#endif /* KSID_SCANS_H */
