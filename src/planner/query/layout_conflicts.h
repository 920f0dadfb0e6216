/*
 * layout_conflicts.h
 *		Finding a call whose layout, epoch or format contradicts a column's default.
 */
#ifndef KSID_LAYOUT_CONFLICTS_H
#define KSID_LAYOUT_CONFLICTS_H

#include "access/transam.h"

#include "formats/column_default.h"
#include "planner/query/origins.h"

typedef struct LayoutSearch
{
	const Scope *scope;
	List *bounds;	 /* calls that the planner has replaced by their values */
	List *values;	 /* a Const for each of those */
	bool incomplete; /* set if simplifying the query may reveal more */

	/* The conflict that ended the search. */
	Oid table;
	AttrNumber column;
	GeneratorCall made; /* the column's default */
	GeneratorCall used;
} LayoutSearch;

extern void watch_column_defaults(void);
extern bool read_known_call(Node *node, GeneratorCall *call);
extern bool find_layout_conflict(const Scope *scope, LayoutSearch *search);
extern bool find_stored_layout_conflict(Node *definition, Oid table, LayoutSearch *search);

/* Is this a call of a function that is not built in? */
static inline bool
is_users_call(const Node *node)
{
	return IsA(node, FuncExpr) && ((const FuncExpr *) node)->funcid >= FirstNormalObjectId;
}

#endif /* KSID_LAYOUT_CONFLICTS_H */
