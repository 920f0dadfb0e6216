/*
 * index_scans.c
 *		Index scans in the order of an ID's time.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "planner/order/order.h"
#include "types/btree_family.h"

/* The index as if the time came just before the ID.  It serves only to work out pathkeys. */
static IndexOptInfo
index_with_time(const IndexOptInfo *index, int position, const Subject *subject)
{
	IndexOptInfo copy = *index;
	Oid family = default_btree_family(TIMESTAMPTZOID);

	copy.ncolumns = copy.nkeycolumns = position + 2;
	copy.indextlist = list_insert_nth(list_copy(index->indextlist), position,
									  makeTargetEntry(subject->written, 0, NULL, false));
	copy.opfamily = WITH_INSERTED(index->opfamily, position, Oid, family);
	copy.sortopfamily = WITH_INSERTED(index->sortopfamily, position, Oid, family);
	copy.opcintype = WITH_INSERTED(index->opcintype, position, Oid, TIMESTAMPTZOID);
	copy.indexcollations = WITH_INSERTED(index->indexcollations, position, Oid, InvalidOid);
	copy.reverse_sort =
		WITH_INSERTED(index->reverse_sort, position, bool, index->reverse_sort[position]);
	copy.nulls_first =
		WITH_INSERTED(index->nulls_first, position, bool, index->nulls_first[position]);
	return copy;
}

/* How the server would scan the index, if it cared for no order. */
typedef struct IndexUse
{
	List *clauses;
	bool index_only;
} IndexUse;

static List *
order_keeping_clauses(const List *clauses)
{
	List *kept = NIL;
	const ListCell *cell;

	foreach(cell, clauses)
	{
		IndexClause *clause = lfirst(cell);

		if (BTREE_ARRAYS_KEEP_ORDER || clause->indexcol == 0 ||
			!IsA(clause->rinfo->clause, ScalarArrayOpExpr))
			kept = lappend(kept, clause);
	}
	return kept;
}

/*
 * Matching conditions to an index is private to the server.  So we have it plan for
 * this copy of the relation, which has the index alone, joins nothing, and has no use
 * for bitmaps or an order.  It makes no path without a condition or an index-only scan.
 */
RelOptInfo *
relation_with_one_index(const RelOptInfo *rel, const IndexOptInfo *index)
{
	RelOptInfo *alone = memcpy(palloc(sizeof(RelOptInfo)), rel, sizeof(RelOptInfo));
	IndexOptInfo *copy = memcpy(palloc(sizeof(IndexOptInfo)), index, sizeof(IndexOptInfo));

	copy->rel = alone;
	copy->amhasgetbitmap = false;
	copy->sortopfamily = NULL;
	alone->indexlist = list_make1(copy);
	alone->pathlist = alone->partial_pathlist = alone->joininfo = NIL;
	alone->has_eclass_joins = false;
	return alone;
}

static IndexUse
find_index_use(PlannerInfo *root, const RelOptInfo *rel, const IndexOptInfo *index)
{
	RelOptInfo *alone = relation_with_one_index(rel, index);
	const IndexPath *path;

	alone->consider_parallel = false;
	create_index_paths(root, alone);

	if (alone->pathlist == NIL)
		return (IndexUse){NIL};
	path = linitial_node(IndexPath, alone->pathlist);
	return (IndexUse){order_keeping_clauses(path->indexclauses),
					  path->path.pathtype == T_IndexOnlyScan};
}

static void
add_scan(PlannerInfo *root, RelOptInfo *rel, IndexOptInfo *index, List *pathkeys,
		 ScanDirection direction)
{
	IndexUse use = find_index_use(root, rel, index);
	IndexPath *path = create_index_path(root, index, use.clauses, NIL, NIL, pathkeys, direction,
										use.index_only, NULL, 1, false);

	add_path(rel, &path->path);
	if (index->amcanparallel && rel->consider_parallel)
	{
		path = create_index_path(root, index, use.clauses, NIL, NIL, pathkeys, direction,
								 use.index_only, NULL, 1, true);
		if (path->path.parallel_workers > 0)
			add_partial_path(rel, &path->path);
	}
}

static void
add_scans_of(PlannerInfo *root, RelOptInfo *rel, IndexOptInfo *index, int position,
			 const WantedOrder *order)
{
	static const ScanDirection directions[] = {ForwardScanDirection, BackwardScanDirection};
	IndexOptInfo with_time = index_with_time(index, position, &order->subject);

	for (size_t i = 0; i < lengthof(directions); i++)
	{
		List *pathkeys =
			truncate_useless_pathkeys(root, rel,
									  build_index_pathkeys(root, &with_time, directions[i]));

		if (has_wanted_order(pathkeys, order) &&
			id_order_is_time_order(root, rel, &order->subject, index->sortopfamily[position],
								   index->nulls_first[position] == index->reverse_sort[position]))
			add_scan(root, rel, index, pathkeys, directions[i]);
	}
}

void
add_ordered_index_paths(PlannerInfo *root, RelOptInfo *rel, const WantedOrder *order)
{
	ListCell *cell;

	/* The scans of such a relation must be parameterized, and then their order is of no use. */
	if (!bms_is_empty(rel->lateral_relids))
		return;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (index->sortopfamily == NULL || !index->amhasgettuple || !index->amoptionalkey ||
			(index->indpred != NIL && !index->predOK))
			continue;
		for (int position = 0; position < index->nkeycolumns; position++)
		{
			if (index->indexkeys[position] == order->subject.column->varattno)
				add_scans_of(root, rel, index, position, order);
		}
	}
}
