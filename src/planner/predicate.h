/*
 * predicate.h
 *		Recognising a condition on the time of an ID.
 */
#ifndef KSID_PREDICATE_H
#define KSID_PREDICATE_H

#include "access/stratnum.h"

#include "planner/steps.h"
#include "planner/subject.h"

typedef enum PredicateForm
{
	FORM_COMPARISON, /* t op x */
	FORM_RANGE,		 /* t <@ x */
	FORM_LIST,		 /* t = ANY (x) */
	FORM_KEYSET,	 /* (t, ...) op (x, ...) */
	FORM_IS_NULL,
	FORM_IS_NOT_NULL
} PredicateForm;

typedef struct Predicate
{
	PredicateForm form;
	Node *clause;
	int side; /* 0 if the subject is on the left */
	Subject subject;
	Steps steps;

	StrategyNumber strategy; /* as if the bare time were on the left */
	Expr *operand;			 /* x */
	Oid type;				 /* as which the operator takes x, or each element of a list */
	Expr *id_operand;		 /* y of "(t, id) op (x, y)", as the key's type; else NULL */
	bool is_join;			 /* x or a step takes something from another relation */
} Predicate;

extern bool may_be_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause);
extern Predicate *match_predicate(PlannerInfo *root, const RelOptInfo *rel, Node *clause);

#endif /* KSID_PREDICATE_H */
