/*
 * keys.h
 *		What the planner could use a condition for, if it had that condition.
 */
#ifndef KSID_KEYS_H
#define KSID_KEYS_H

#include "nodes/pathnodes.h"

extern bool may_be_keyed(PlannerInfo *root, Expr *expr);
extern bool is_from_large_table(PlannerInfo *root, Expr *expr);

#endif /* KSID_KEYS_H */
