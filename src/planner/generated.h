/*
 * generated.h
 *		Stored generated columns that hold the time of an ID.
 */
#ifndef KSID_GENERATED_H
#define KSID_GENERATED_H

#include "nodes/pathnodes.h"

extern bool is_stored_generated(PlannerInfo *root, const Var *column);
extern FuncExpr *generating_call(PlannerInfo *root, const RelOptInfo *rel, const Var *column);

#endif /* KSID_GENERATED_H */
