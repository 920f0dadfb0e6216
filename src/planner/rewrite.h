/*
 * rewrite.h
 *		Replacing conditions on an ID's time by conditions on the ID.
 */
#ifndef KSID_REWRITE_H
#define KSID_REWRITE_H

#include "nodes/pathnodes.h"

typedef struct RewriteContext
{
	PlannerInfo *root;
	RelOptInfo *rel; /* only conditions on its columns are rewritten */
	bool in_semijoin;
} RewriteContext;

extern List *rewrite_conditions(const RewriteContext *context, List *conditions);

#endif /* KSID_REWRITE_H */
