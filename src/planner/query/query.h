/*
 * query.h
 *		Reading a query and its tables, and building expressions.
 */
#ifndef KSID_QUERY_H
#define KSID_QUERY_H

#include "nodes/pathnodes.h"
#include "nodes/primnodes.h"

#include "formats/kind.h"

/* expressions.c */

extern bool plan_may_call(PlannerInfo *root, Oid function);
extern bool plan_may_evaluate(PlannerInfo *root, Node *expression);
extern const IdKind *extractor_kind(Oid function);
extern bool is_function_at(Oid function, PGFunction address);
extern Expr *make_call(Oid schema, const char *name, PGFunction address, List *args);
extern Node *simplify_stored(Node *expression);
extern Expr *make_call_as(Oid schema, const char *name, PGFunction address,
						  const oidvector *signature, List *args);
extern Expr *make_comparison(Expr *left, int strategy, Expr *right);
extern Expr *relabel_as(Expr *expr, Oid type);
extern Expr *make_null_test(Expr *argument, NullTestType type);

static inline Expr *
strip_relabels(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

/*
 * The label is kept in a node's "location".  Copying and translating a condition
 * for a partition keep that field, equal() ignores it, and any negative value
 * means "unknown" to the server.  Losing a label can cost speed, and the protection
 * of pruning/, but never makes a condition wrong.
 */

/* A condition on the ID that the rewrite made. */
#define LABEL_ADDED (-2)

/* A condition that was kept beside the bounds for its left (0) or right (1) side, or both. */
#define LABEL_KEPT(side) (-3 - (side))
#define LABEL_KEPT_BOTH (-5)

/* A list that was kept, and that selects far fewer rows than its bounds do. */
#define LABEL_KEPT_TIGHTER (-6)

/* An added condition that only indexes need, since an equivalent one was kept beside it. */
#define LABEL_ADDED_FOR_INDEXES (-7)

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

	return place != NULL && (*place == LABEL_ADDED || *place == LABEL_ADDED_FOR_INDEXES);
}

static inline bool
is_kept(Node *condition, int side)
{
	const int *place = label_place(condition, side);

	return place != NULL && (*place == LABEL_KEPT(side) || *place == LABEL_KEPT_BOTH ||
							 *place == LABEL_KEPT_TIGHTER);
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

/* where_clauses.c */

/* Where a list of conditions stands. */
typedef struct Place
{
	PlannerInfo *root;
	RelOptInfo *rel; /* only conditions on its columns are to be edited */
	bool in_semijoin;
	bool above_antijoin;
	int or_arms; /* of the longest OR that they stand in, or 0 */
} Place;

/* Takes ANDed conditions, and returns others in their place or the very same list. */
typedef List *(*Editor)(const Place *place, List *conditions);

extern RelOptInfo *parent_of(PlannerInfo *root, const RelOptInfo *rel);
extern const RelOptInfo *top_parent_of(PlannerInfo *root, const RelOptInfo *rel);
extern bool edit_query_conditions(PlannerInfo *root, RelOptInfo *rel, Editor editor);
extern bool edit_restrictions(PlannerInfo *root, RelOptInfo *rel, Editor editor);
extern void edit_coming_conditions(PlannerInfo *root, RelOptInfo *rel, Editor editor);

/* table_cache.c */

/* "members" holds the OIDs of the tables asked about, with "table" first. */
typedef Node *(*Question)(Oid table, const List *members, Oid topic);

extern bool has_members(PlannerInfo *root, const RelOptInfo *rel);
extern Node *survey(Question question, Oid table, bool with_members, Oid topic);
extern void survey_depends_on_role(void);
extern bool has_time_without_call(Oid table);
extern int count_tables(PlannerInfo *root, Index rti);

/* time_of_id.c */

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

/* timeless_values.c */

extern int timeless_places(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject,
						   int of_interest);
extern bool has_no_other_version(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject);

/* min_max.c */

extern bool is_min_max_query(const PlannerInfo *root);
extern bool has_min_max_plan(const PlannerInfo *root);
extern bool serves_min_max_of_time(PlannerInfo *root);

#endif /* KSID_QUERY_H */
