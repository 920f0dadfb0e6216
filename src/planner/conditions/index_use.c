/*
 * index_use.c
 *		Does the schema give the planner a use for a condition as it is written?
 *
 * An index, partition key or constraint on F_timestamp(id), or on a generated
 * column, is matched against the condition as written, and would fall out of use
 * if that were replaced.  A wrong "yes" can cost speed, but never a row.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/index.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/conditions/conditions.h"
#include "planner/estimate/estimate.h"
#include "planner/query/query.h"

static bool
is_column(const Expr *expr, const Var *column)
{
	return IsA(expr, Var) && ((const Var *) expr)->varattno == column->varattno;
}

/* Not by equal(), since an outer join marks the query's Var and not the index's. */
static bool
contains_subject(Node *node, void *context)
{
	const Subject *subject = context;
	const FuncExpr *call = (const FuncExpr *) node;

	if (node == NULL)
		return false;
	if (IsA(subject->written, Var)
			? is_column((Expr *) node, (Var *) subject->written)
			: IsA(node, FuncExpr) && call->funcid == subject->call->funcid &&
				  (is_column(strip_relabels(linitial(call->args)), subject->column) ||
				   is_column(strip_relabels(llast(call->args)), subject->column)))
		return true;
	return expression_tree_walker(node, AS_WALKER(contains_subject), context);
}

static bool
used_by_indexes(const RelOptInfo *rel, const Subject *subject)
{
	const ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		if (contains_subject((Node *) index->indextlist, (void *) subject) ||
			contains_subject((Node *) index->indpred, (void *) subject))
			return true;
	}
	return false;
}

/* The table of a CHECK constraint that could tell it from its siblings. */
static Oid
checked_table(Oid constraint)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
	Form_pg_constraint form;
	Oid table = InvalidOid;

	if (!HeapTupleIsValid(tuple))
		return InvalidOid;
	form = (Form_pg_constraint) GETSTRUCT(tuple);
	if (form->contype == CONSTRAINT_CHECK && form->coninhcount == 0 &&
		get_rel_relkind(form->conrelid) != RELKIND_PARTITIONED_TABLE)
		table = form->conrelid;
	ReleaseSysCache(tuple);
	return table;
}

/* The table whose index, partition key or constraint this is, if any. */
static Oid
dependent_table(const FormData_pg_depend *dependency)
{
	if (dependency->classid == ConstraintRelationId)
		return checked_table(dependency->objid);
	if (dependency->classid != RelationRelationId || dependency->objsubid != 0)
		return InvalidOid;
	if (get_rel_relkind(dependency->objid) == RELKIND_PARTITIONED_TABLE)
		return dependency->objid;
	return IndexGetRelation(dependency->objid, true);
}

/* The tables whose indexes, partition keys or constraints depend on an object. */
static List *
dependent_tables(Oid class, Oid object, int32 column)
{
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	List *tables = NIL;
	ScanKeyData keys[3];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(class));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(object));
	ScanKeyInit(&keys[2], Anum_pg_depend_refobjsubid, BTEqualStrategyNumber, F_INT4EQ,
				Int32GetDatum(column));
	scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL, lengthof(keys), keys);

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Oid table = dependent_table((Form_pg_depend) GETSTRUCT(tuple));

		CHECK_FOR_INTERRUPTS();
		if (OidIsValid(table))
			tables = lappend_oid(tables, table);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return tables;
}

/* The questions below answer yes with any node, and no with NULL. */
static Node *
answer(bool yes)
{
	return yes ? (Node *) makeInteger(1) : NULL;
}

static int
compare_oid_cells(const void *left, const void *right)
{
	return list_oid_cmp(left, right);
}

static Node *
members_use_function(Oid table, const List *members, Oid function)
{
	List *users = dependent_tables(ProcedureRelationId, function, 0);
	const ListCell *cell;

	list_sort(users, list_oid_cmp);
	foreach(cell, members)
	{
		if (users != NIL && bsearch(cell, list_head(users), list_length(users), sizeof(ListCell),
									compare_oid_cells))
			return answer(true);
	}
	return answer(false);
}

static Node *
members_use_column(Oid table, const List *members, Oid column)
{
	const char *name = get_attname(table, (AttrNumber) column, false);
	const ListCell *cell;

	foreach(cell, members)
	{
		Oid member = lfirst_oid(cell);

		if (dependent_tables(RelationRelationId, member, get_attnum(member, name)) != NIL)
			return answer(true);
	}
	return answer(false);
}

static bool
used_by_members(PlannerInfo *root, Index rti, const Subject *subject)
{
	const RangeTblEntry *entry = planner_rt_fetch(rti, root);
	const ListCell *cell;

	if (entry->rtekind == RTE_RELATION && IsA(subject->written, Var))
		return survey(members_use_column, entry->relid, true,
					  (Oid) ((Var *) subject->written)->varattno) != NULL;

	/* The catalog records no dependency on the server's own functions. */
	if (subject->call->funcid < FirstNormalObjectId)
		return true;
	if (entry->rtekind == RTE_RELATION)
		return survey(members_use_function, entry->relid, true, subject->call->funcid) != NULL;

	/* A UNION ALL. */
	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == rti && used_by_members(root, member->child_relid, subject))
			return true;
	}
	return false;
}

bool
schema_uses_subject(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject)
{
	return has_members(root, rel) ? used_by_members(root, rel->relid, subject)
								  : used_by_indexes(rel, subject);
}

/*
 * What the planner could use a condition for, if it had that condition.
 *
 * The other side of a join may not have been opened by the planner yet, so this
 * reads the catalog.  A wrong answer can cost speed, but never a row.
 */

#define LARGE_TABLE_ROWS 10000
#define MAX_JOINING_ARMS 8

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

/*
 * A join by an OR, such as "t IN (x.a, x.b)", takes up to 100 kB to plan for each
 * arm and each partition, once an index can serve it.
 */
bool
is_costly_to_join(const Place *place)
{
	return place->or_arms > 0 &&
		   count_tables(place->root, top_parent_of(place->root, place->rel)->relid) >
			   MAX_JOINING_ARMS / place->or_arms;
}
