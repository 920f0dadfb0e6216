/*
 * rewrite.h
 *		Replacing conditions on an ID's time by conditions on the ID.
 */
#ifndef KSID_REWRITE_H
#define KSID_REWRITE_H

#include "nodes/pathnodes.h"

extern List *rewrite_conditions(PlannerInfo *root, RelOptInfo *rel, List *conditions);

#endif /* KSID_REWRITE_H */
