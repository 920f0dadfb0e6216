/*
 * bounds.h
 *		Conditions on an ID column that stand for times.
 */
#ifndef KSID_BOUNDS_H
#define KSID_BOUNDS_H

#include "planner/subject.h"

typedef enum End
{
	LOWER_END,
	UPPER_END
} End;

extern Expr *id_at_time(const Subject *subject, End end, Expr *time, bool inclusive);
extern Expr *last_id_towards(const Subject *subject, End end);
extern Expr *bound_key(const Subject *subject, End end, Expr *id);
extern bool is_constant_false(const Expr *condition);
extern bool has_constant_false(const List *conditions);
extern Expr *make_any_of(const List *arms);

#endif /* KSID_BOUNDS_H */
