/*
 * guards.h
 *		Keeping out the values that hold no time.
 */
#ifndef KSID_GUARDS_H
#define KSID_GUARDS_H

#include "nodes/pg_list.h"

extern List *make_guards(const List *predicates);

#endif /* KSID_GUARDS_H */
