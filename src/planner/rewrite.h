/*
 * rewrite.h
 *		Turning conditions on an ID's time into conditions on the ID.
 */
#ifndef KSID_REWRITE_H
#define KSID_REWRITE_H

#include "planner/conditions.h"

extern List *rewrite_conditions(const Place *place, List *conditions);

#endif /* KSID_REWRITE_H */
