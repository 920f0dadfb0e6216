/*
 * newest.h
 *		The largest ID that a column holds now.
 */
#ifndef KSID_NEWEST_H
#define KSID_NEWEST_H

#include "nodes/pathnodes.h"

extern bool find_newest(PlannerInfo *root, const RelOptInfo *rel, AttrNumber column, uint8 *id,
						int width);

#endif /* KSID_NEWEST_H */
