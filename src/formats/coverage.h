/*
 * coverage.h
 *		Whether a horizon covers the IDs that a column's default makes.
 */
#ifndef KSID_COVERAGE_H
#define KSID_COVERAGE_H

#include "formats/kind.h"

extern bool shares_millisecond_horizon(const IdKind *kind);
extern Oid uncovered_generator(Oid table, AttrNumber column, const IdKind *horizon);
extern bool is_subscribed(Oid table);

#endif /* KSID_COVERAGE_H */
