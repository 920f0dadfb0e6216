/*
 * layout_conflicts.h
 *		Finding a call whose layout, epoch or format contradicts a column's default.
 */
#ifndef KSID_LAYOUT_CONFLICTS_H
#define KSID_LAYOUT_CONFLICTS_H

#include "formats/column_default.h"
#include "planner/query/origins.h"

/* A call that the planner has replaced by its value. */
typedef struct FoldedBound
{
	Node *call;
	Datum value;
	int width;
} FoldedBound;

typedef struct LayoutSearch
{
	const Scope *scope;
	const List *folded;

	/* The conflict that ended the search. */
	Oid table;
	AttrNumber column;
	GeneratorCall made; /* the column's default */
	GeneratorCall used;
} LayoutSearch;

extern void watch_column_defaults(void);
extern bool find_layout_conflict(const Scope *scope, LayoutSearch *search);
extern bool find_stored_layout_conflict(Node *definition, Oid table, LayoutSearch *search);

#endif /* KSID_LAYOUT_CONFLICTS_H */
