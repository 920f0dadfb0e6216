/*
 * checks.h
 *		The CHECK constraints that all of a relation's rows have passed.
 */
#ifndef KSID_CHECKS_H
#define KSID_CHECKS_H

#include "nodes/pathnodes.h"

extern List *passed_checks(PlannerInfo *root, const RelOptInfo *rel, Var *column);

#endif /* KSID_CHECKS_H */
