/*
 * predicate.h
 *		Recognising "F_timestamp(column) op time", and its bounds on the column.
 */
#ifndef KSID_PREDICATE_H
#define KSID_PREDICATE_H

#include "access/stratnum.h"
#include "nodes/pathnodes.h"

#include "kinds/kind.h"

typedef struct TimePredicate
{
	FuncExpr *call; /* the extractor */
	const IdKind *kind;
	IdFormat format;

	Expr *key;				 /* the column, as the type in which it is compared */
	StrategyNumber strategy; /* with the extractor on the left */
	Expr *time;				 /* as timestamptz */
	Expr *operand;			 /* the same, as written */
	bool is_join;			 /* the time comes from another relation */
} TimePredicate;

typedef enum BoundSide
{
	LOWER_SIDE,
	UPPER_SIDE
} BoundSide;

extern bool may_be_time_predicate(const Node *clause);
extern TimePredicate *match_time_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause);
extern bool predicate_has_side(const TimePredicate *predicate, BoundSide side);
extern Expr *predicate_bound(const TimePredicate *predicate, BoundSide side);
extern Expr *predicate_guard(const TimePredicate *predicate, BoundSide side, bool bounded);

#endif /* KSID_PREDICATE_H */
