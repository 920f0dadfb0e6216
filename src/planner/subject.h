/*
 * subject.h
 *		Recognising an expression that is the time of an ID column.
 */
#ifndef KSID_SUBJECT_H
#define KSID_SUBJECT_H

#include "nodes/pathnodes.h"

#include "formats/kind.h"

typedef struct Subject
{
	Expr *written;	/* as the query has it: "call", or a generated column that stores it */
	FuncExpr *call; /* of the extractor */
	Var *column;	/* that holds the IDs */
	Expr *key;		/* the column, as the type in which it is compared */
	const IdKind *kind;
	IdFormat format;
	Oid schema; /* where the extension's functions are */
} Subject;

extern bool may_be_subject(PlannerInfo *root, const Expr *expr);
extern bool match_subject(PlannerInfo *root, const RelOptInfo *rel, Expr *expr, Subject *subject);

#endif /* KSID_SUBJECT_H */
