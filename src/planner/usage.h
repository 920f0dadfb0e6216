/*
 * usage.h
 *		Does the schema give the planner a use for the extractor call itself?
 */
#ifndef KSID_USAGE_H
#define KSID_USAGE_H

#include "nodes/pathnodes.h"

typedef enum ExtractorUsage
{
	USAGE_NONE,		 /* bounds can replace the condition */
	USAGE_POSSIBLE,	 /* the condition must stay beside the bounds */
	USAGE_SUFFICIENT /* an index serves the condition, so bounds add nothing */
} ExtractorUsage;

extern ExtractorUsage extractor_usage(PlannerInfo *root, const RelOptInfo *rel, FuncExpr *call);

#endif /* KSID_USAGE_H */
