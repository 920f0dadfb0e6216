/*
 * distribution.h
 *		What share of a column's IDs lie below a given one.
 */
#ifndef KSID_DISTRIBUTION_H
#define KSID_DISTRIBUTION_H

#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/format.h"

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

#endif /* KSID_DISTRIBUTION_H */
