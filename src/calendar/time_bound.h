/*
 * time_bound.h
 *		ksid_time_bound(), which solves a condition on date arithmetic for the time in it.
 */
#ifndef KSID_TIME_BOUND_H
#define KSID_TIME_BOUND_H

#include "fmgr.h"

extern PGDLLEXPORT Datum ksid_time_bound(PG_FUNCTION_ARGS);

#endif /* KSID_TIME_BOUND_H */
