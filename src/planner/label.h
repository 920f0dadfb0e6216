/*
 * label.h
 *		Recognising the rewrite's own work when we meet it again.
 *
 * The label is kept in a node's "location".  Copying and translating a condition
 * for a partition keep that field, equal() ignores it, and any negative value
 * means "unknown" to the server.  Losing a label can cost speed, and the protection
 * of pruning.c and routing.c, but never makes a condition wrong.
 */
#ifndef KSID_LABEL_H
#define KSID_LABEL_H

#include "nodes/primnodes.h"

/* A condition on the ID that the rewrite made. */
#define LABEL_ADDED (-2)

/* A condition that was kept beside the bounds for its left (0) or right (1) side, or both. */
#define LABEL_KEPT(side) (-3 - (side))
#define LABEL_KEPT_BOTH (-5)

/* A row comparison has no location, so that of its first column on that side stands in. */
static inline int *
label_place(Node *node, int side)
{
	if (IsA(node, RowCompareExpr))
		node = linitial(side == 0 ? ((RowCompareExpr *) node)->largs
								  : ((RowCompareExpr *) node)->rargs);

	switch (nodeTag(node))
	{
		case T_OpExpr:
			return &((OpExpr *) node)->location;
		case T_ScalarArrayOpExpr:
			return &((ScalarArrayOpExpr *) node)->location;
		case T_NullTest:
			return &((NullTest *) node)->location;
		case T_FuncExpr:
			return &((FuncExpr *) node)->location;
		case T_Var:
			return &((Var *) node)->location;
		default:
			return NULL;
	}
}

static inline Expr *
label_added(Expr *condition)
{
	*label_place((Node *) condition, 0) = LABEL_ADDED;
	return condition;
}

static inline bool
is_added(Node *condition)
{
	const int *place = label_place(condition, 0);

	return place != NULL && *place == LABEL_ADDED;
}

static inline bool
is_kept(Node *condition, int side)
{
	const int *place = label_place(condition, side);

	return place != NULL && (*place == LABEL_KEPT(side) || *place == LABEL_KEPT_BOTH);
}

/* Changes the condition in place. */
static inline Node *
label_kept(Node *condition, int side)
{
	int *place = label_place(condition, side);

	if (place != NULL)
		*place = *place == LABEL_KEPT(1 - side) ? LABEL_KEPT_BOTH : LABEL_KEPT(side);
	return condition;
}

#endif /* KSID_LABEL_H */
