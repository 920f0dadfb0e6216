/*
 * min_max.h
 *		Recognising the subqueries that the server plans for min() and max().
 */
#ifndef KSID_MIN_MAX_H
#define KSID_MIN_MAX_H

#include "nodes/pathnodes.h"

extern bool is_min_max_query(const PlannerInfo *root);
extern bool serves_min_max_of_time(PlannerInfo *root);

#endif /* KSID_MIN_MAX_H */
