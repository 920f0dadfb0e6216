/*
 * keys.c
 *		What the planner could use a condition for, if it had that condition.
 *
 * The other side of a join may not have been opened by the planner yet, so this
 * reads the catalog.  A wrong answer can cost speed, but never a row.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "estimate/distribution.h"
#include "planner/keys.h"
#include "planner/lookup.h"

#define LARGE_TABLE_ROWS 10000

/* The one relation that the expression reads, or NULL. */
static const RangeTblEntry *
source_of(PlannerInfo *root, Expr *expr)
{
	int rti;

	if (!bms_get_singleton_member(pull_varnos(root, (Node *) expr), &rti))
		return NULL;
	return planner_rt_fetch(rti, root);
}

static bool
index_has_key(Oid index, AttrNumber column)
{
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	const FormData_pg_index *form;
	bool found = false;

	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_index) GETSTRUCT(tuple);
	for (int i = 0; i < form->indnkeyatts; i++)
		found |= form->indkey.values[i] == column;
	ReleaseSysCache(tuple);
	return found;
}

/* In an index, column 0 stands for any expression. */
static bool
table_has_key(Relation table, AttrNumber column)
{
	const List *indexes = RelationGetIndexList(table);
	const ListCell *cell;

	/* Children and remote tables have indexes that cannot be seen from here. */
	if (table->rd_rel->relhassubclass || table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
		return true;

	foreach(cell, indexes)
	{
		if (index_has_key(lfirst_oid(cell), column))
			return true;
	}
	return false;
}

/* Might a condition on this expression use an index or prune partitions? */
bool
may_be_keyed(PlannerInfo *root, Expr *expr)
{
	const RangeTblEntry *source = source_of(root, expr);
	const Var *column = (const Var *) strip_relabels(expr);
	Relation table;
	bool keyed;

	if (source == NULL || source->rtekind != RTE_RELATION)
		return source != NULL && source->inh; /* a UNION ALL */

	table = table_open(source->relid, NoLock);
	keyed = table_has_key(table, IsA(column, Var) ? column->varattno : InvalidAttrNumber);
	table_close(table, NoLock);
	return keyed;
}

bool
is_from_large_table(PlannerInfo *root, Expr *expr)
{
	const RangeTblEntry *source = source_of(root, expr);

	return source != NULL && source->rtekind == RTE_RELATION &&
		   counted_rows(source->relid) > LARGE_TABLE_ROWS;
}
