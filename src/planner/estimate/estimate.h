/*
 * estimate.h
 *		Row estimates for ranges of IDs.
 */
#ifndef KSID_ESTIMATE_H
#define KSID_ESTIMATE_H

#include "nodes/pathnodes.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/format.h"

/* distribution.c */

typedef struct Distribution
{
	PlannerInfo *root;
	const VariableStatData *column;
	int width;
	double null_share;
	double common_share; /* of the most common values together */
	double value_share;	 /* of each of the others */
	AttStatsSlot common;
	AttStatsSlot histogram;

	/* The "tail" is the rows newer than the statistics, from the histogram's end to "newest". */
	bool tail_is_weighed;
	double tail_buckets;
	uint8 newest[ID_MAX_WIDTH];
} Distribution;

extern void distribution_load(Distribution *distribution, PlannerInfo *root,
							  VariableStatData *column, int width);
extern void distribution_prepare(Distribution *distribution, const uint8 *id);
extern double distribution_below(const Distribution *distribution, const uint8 *id, bool inclusive);
extern void distribution_free(Distribution *distribution);
extern double counted_rows(Oid table);

/* ranges.c */

typedef struct RangeRequest
{
	PlannerInfo *root;
	int var_relid; /* as for any estimator: if not 0, other relations' columns are parameters */
	Oid estimator; /* of the operators to estimate; InvalidOid for uuid's */
	bool remember; /* go into ORs too, and leave each estimate in its RestrictInfo */

	const List *asked; /* the arguments of the operator that the planner asked about */
	double answer;	   /* its selectivity; negative until it is found */

	List *columns; /* private */
} RangeRequest;

extern bool estimate_ranges(RangeRequest *request, const List *conditions);
extern bool has_uuid_inequality(const List *conditions);
extern bool estimate_uuid_ranges(PlannerInfo *root, const RelOptInfo *rel);

/* row_count.c */

extern void correct_row_estimate(PlannerInfo *root, RelOptInfo *rel);
extern void estimate_again(PlannerInfo *root, RelOptInfo *rel);

#endif /* KSID_ESTIMATE_H */
