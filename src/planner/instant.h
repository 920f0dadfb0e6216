/*
 * instant.h
 *		A date or a local time as the instant that comparisons take it for.
 */
#ifndef KSID_INSTANT_H
#define KSID_INSTANT_H

#include "nodes/primnodes.h"

extern Expr *make_instant(Oid schema, Expr *time, Oid type);

#endif /* KSID_INSTANT_H */
