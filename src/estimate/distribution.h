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
	int width;
	double null_share;
	double common_share; /* of the most common values together */
	double value_share;	 /* of each of the others */
	AttStatsSlot common;
	AttStatsSlot histogram;

	/* Rows newer than the statistics, from the histogram's end to "newest". */
	double tail_buckets;
	uint8 newest[ID_MAX_WIDTH];
} Distribution;

extern void distribution_load(Distribution *distribution, PlannerInfo *root,
							  VariableStatData *column, int width);
extern double distribution_below(const Distribution *distribution, const uint8 *id, bool inclusive);
extern void distribution_free(Distribution *distribution);

#endif /* KSID_DISTRIBUTION_H */
