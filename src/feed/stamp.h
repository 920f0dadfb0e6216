/*
 * stamp.h
 *		ksid_stamp(): a trigger that gives a row a new ID at each change.
 */
#ifndef KSID_STAMP_H
#define KSID_STAMP_H

#include "utils/reltrigger.h"

extern const Trigger *stamp_of_column(Relation table, AttrNumber column);

#endif /* KSID_STAMP_H */
