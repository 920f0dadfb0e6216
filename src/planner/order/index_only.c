/*
 * index_only.c
 *		Working out a stored generated time from an index on the ID, without the table.
 *
 * We have the server plan for a copy of the relation in which the call stands in
 * for the column.  The rest of the plan still asks for the column, so the scan goes
 * under an Append, which matches its child's columns by position.  An Append with
 * one child is left out of the finished plan.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "planner/order/order.h"
#include "planner/query/query.h"

#define MANY_ROWS 10

typedef struct Substitution
{
	PlannerInfo *root;
	const RelOptInfo *rel;
	bool changed;
} Substitution;

static Node *
substitute_calls(Node *node, void *context)
{
	Substitution *substitution = context;
	Subject subject;

	if (node == NULL)
		return NULL;
	if (!IsA(node, Var) ||
		!match_subject(substitution->root, substitution->rel, (Expr *) node, &subject))
		return expression_tree_mutator(node, AS_MUTATOR(substitute_calls), context);
	substitution->changed = true;
	return (Node *) subject.call;
}

/* The expression with calls in place of generated columns, or NULL if it has none. */
static Node *
with_calls(PlannerInfo *root, const RelOptInfo *rel, Node *expression)
{
	Substitution substitution = {root, rel};
	Node *result = substitute_calls(expression, &substitution);

	return substitution.changed ? result : NULL;
}

static bool
can_return(const IndexOptInfo *index, AttrNumber column)
{
	for (int i = 0; i < index->ncolumns; i++)
	{
		if (index->indexkeys[i] == column && index->canreturn[i])
			return true;
	}
	return false;
}

/* A quick test, which most indexes fail: is nothing but times missing from it? */
static bool
lacks_only_times(const RelOptInfo *rel, const IndexOptInfo *index)
{
	const ListCell *cell;
	bool lacks_time = false;

	foreach(cell, rel->reltarget->exprs)
	{
		const Var *column = lfirst(cell);

		if (!IsA(column, Var) || can_return(index, column->varattno))
			continue;
		if (column->vartype != TIMESTAMPTZOID)
			return false;
		lacks_time = true;
	}

	/* A condition that was kept may read one. */
	foreach(cell, rel->baserestrictinfo)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;

		lacks_time |= is_kept(clause, 0) || is_kept(clause, 1);
	}
	return lacks_time;
}

/* The path with the relation's own columns.  It claims no order, since its time is not the column. */
static Path *
as_scan_of_columns(PlannerInfo *root, RelOptInfo *rel, Path *scan)
{
	AppendPath *append = makeNode(AppendPath);
	RelOptInfo *unconditional = memcpy(palloc(sizeof(RelOptInfo)), rel, sizeof(RelOptInfo));

	/* Given conditions, the server would try to prune this Append's partitions. */
	unconditional->baserestrictinfo = NIL;

	scan->pathkeys = NIL;
	append->path = *scan;
	append->path.type = T_AppendPath;
	append->path.pathtype = T_Append;
	append->path.parent = unconditional;
	append->path.pathtarget = rel->reltarget;
	append->path.parallel_aware = false;
	append->subpaths = list_make1(scan);
	append->first_partial_path = scan->parallel_aware ? 0 : 1;
	append->limit_tuples = -1;

	/* This costs nothing, and keeps a parent from taking the scan out of the Append. */
	return (Path *) create_projection_path(root, rel, &append->path, rel->reltarget);
}

static void
add_scans_of(PlannerInfo *root, RelOptInfo *rel, const IndexOptInfo *index)
{
	List *columns = (List *) with_calls(root, rel, (Node *) rel->reltarget->exprs);
	List *restrictions = NIL;
	bool changed = columns != NIL;
	RelOptInfo *alone;
	IndexOptInfo *copy;
	ListCell *cell;

	foreach(cell, index->indrestrictinfo)
	{
		RestrictInfo *restriction = lfirst(cell);
		Expr *clause = (Expr *) with_calls(root, rel, (Node *) restriction->clause);

		if (clause != NULL)
			restriction = make_restriction_at(root, clause, restriction->security_level);
		restrictions = lappend(restrictions, restriction);
		changed |= clause != NULL;
	}
	if (!changed)
		return;

	alone = relation_with_one_index(rel, index);
	copy = linitial(alone->indexlist);
	copy->indrestrictinfo = restrictions;
	if (columns != NIL)
	{
		alone->reltarget = copy_pathtarget(rel->reltarget);
		alone->reltarget->exprs = columns;
	}
	create_index_paths(root, alone);

	foreach(cell, alone->pathlist)
	{
		if (((Path *) lfirst(cell))->pathtype == T_IndexOnlyScan)
			add_path(rel, as_scan_of_columns(root, rel, lfirst(cell)));
	}
	foreach(cell, alone->partial_pathlist)
	{
		if (((Path *) lfirst(cell))->pathtype == T_IndexOnlyScan)
			add_partial_path(rel, as_scan_of_columns(root, rel, lfirst(cell)));
	}
}

/* TimescaleDB puts a node of its own above its chunks, and that knows only plain scans. */
static bool
is_inheritance_child(PlannerInfo *root, const RelOptInfo *rel)
{
	const RelOptInfo *parent = parent_of(root, rel);

	return parent != NULL && parent->rtekind == RTE_RELATION && parent->part_scheme == NULL;
}

void
add_index_only_paths(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	/*
	 * Planning the scan is worth while only for many rows, on pages that are all visible.
	 * min(), max() and ORDER BY with a LIMIT read few, and need an order that it cannot give.
	 */
	if (rel->allvisfrac == 0 || rel->rows < MANY_ROWS || has_min_max_plan(root) ||
		(root->limit_tuples > 0 && root->query_pathkeys != NIL))
		return;
	if (!bms_is_empty(rel->lateral_relids) || is_inheritance_child(root, rel))
		return;

	foreach(cell, rel->indexlist)
	{
		if (lacks_only_times(rel, lfirst(cell)))
			add_scans_of(root, rel, lfirst(cell));
	}
}
