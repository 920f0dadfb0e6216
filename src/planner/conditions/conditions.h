/*
 * conditions.h
 *		Turning conditions on an ID's time into conditions on the ID.
 */
#ifndef KSID_CONDITIONS_H
#define KSID_CONDITIONS_H

#include "access/stratnum.h"
#include "nodes/pathnodes.h"
#include "nodes/pg_list.h"
#include "nodes/primnodes.h"

#include "planner/query/query.h"

/* date_arithmetic.c */

/* The steps between a comparison and the time, from the outermost in; see time_bound.c. */
typedef struct Steps
{
	bool any;			 /* false if the time is compared as it is */
	const char *reading; /* how the operand is read, if not as a time */
	const char *words;	 /* each after a space */
	List *arguments;
	bool reverses;	   /* the result falls as the time rises */
	bool knows_a_zone; /* so the bounds cannot be worked out at plan time */
} Steps;

extern Expr *find_time_under_steps(PlannerInfo *root, const RelOptInfo *rel, Expr *expr,
								   Steps *steps);
extern Expr *make_time_bound(Oid schema, const Steps *steps, int strategy, Expr *operand);

extern Expr *make_instant(Oid schema, Expr *time, Oid type);

/* recognize.c */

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

/* bounds.c */

typedef enum End
{
	LOWER_END,
	UPPER_END
} End;

typedef struct Translation
{
	List *bounds; /* conditions on the ID that follow from the predicate; NIL if there are none */
	bool exact;	  /* among values that hold a time, the predicate also follows from them */
	bool loose;	  /* they may let in far more rows than the predicate */
} Translation;

extern bool is_constant_false(const Expr *condition);
extern bool has_constant_false(const List *conditions);
extern Expr *make_any_of(const List *arms);
extern List *bound_operand(const Predicate *predicate, const Steps *steps, Expr *operand,
						   bool inclusive);
extern Translation translate_predicate(PlannerInfo *root, const RelOptInfo *rel,
									   const Predicate *predicate);
extern List *make_guards(const List *predicates);

/* lists.c */

extern Translation translate_list(PlannerInfo *root, const RelOptInfo *rel,
								  const Predicate *predicate);

/* index_use.c */

extern bool schema_uses_subject(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);

extern bool may_be_keyed(PlannerInfo *root, Expr *expr);
extern bool is_from_large_table(PlannerInfo *root, Expr *expr);
extern bool is_costly_to_join(const Place *place);

/* rewrite.c */

extern List *rewrite_conditions(const Place *place, List *conditions);
extern void rewrite_late(PlannerInfo *root, RelOptInfo *rel);

#endif /* KSID_CONDITIONS_H */
