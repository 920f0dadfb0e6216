/*
 * origins.h
 *		Where the value of an expression comes from.
 */
#ifndef KSID_ORIGINS_H
#define KSID_ORIGINS_H

#include "nodes/pathnodes.h"

/* The query in which an expression stands, and those around it. */
typedef struct Scope
{
	const Query *query;
	const PlannerInfo *root; /* NULL unless the planner has begun to change the query */
	const struct Scope *outer;
} Scope;

typedef struct Origins
{
	List *tables;	   /* OIDs */
	List *columns;	   /* the number of a column for each of those */
	List *expressions; /* calls and constants */
	List *visited;
} Origins;

extern Origins find_origins(Node *expression, const Scope *scope);
extern bool add_origin(Origins *origins, Oid table, AttrNumber column);
extern void add_referenced_origins(Origins *origins, Oid table, AttrNumber column);

#endif /* KSID_ORIGINS_H */
