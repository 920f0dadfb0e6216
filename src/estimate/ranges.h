/*
 * ranges.h
 *		Estimating the inequalities on ID columns, a whole list of them at once.
 */
#ifndef KSID_RANGES_H
#define KSID_RANGES_H

#include "nodes/pathnodes.h"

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
extern bool estimate_uuid_ranges(PlannerInfo *root, const RelOptInfo *rel);

#endif /* KSID_RANGES_H */
