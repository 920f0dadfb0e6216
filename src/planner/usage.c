/*
 * usage.c
 *		Does the schema give the planner a use for the extractor call itself?
 *
 * An index, partition key or constraint on F_timestamp(id) is matched against
 * the condition as written, and would fall out of use if that were replaced.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "planner/lookup.h"
#include "planner/usage.h"

static AttrNumber
argument_column(const FuncExpr *call)
{
	const Expr *argument = strip_relabels(linitial(call->args));

	return IsA(argument, Var) ? ((const Var *) argument)->varattno : InvalidAttrNumber;
}

/* Not equal(), since an outer join marks the query's Var and not the index's. */
static bool
same_call(const Node *node, const FuncExpr *call)
{
	const FuncExpr *other = (const FuncExpr *) node;

	return IsA(node, FuncExpr) && other->funcid == call->funcid &&
		   argument_column(other) == argument_column(call) &&
		   (list_length(call->args) == 1 || equal(lsecond(other->args), lsecond(call->args)));
}

static bool
contains_call(Node *node, void *call)
{
	return node != NULL &&
		   (same_call(node, call) || expression_tree_walker(node, AS_WALKER(contains_call), call));
}

static ExtractorUsage
usage_by_indexes(const RelOptInfo *rel, FuncExpr *call)
{
	ExtractorUsage usage = USAGE_NONE;
	const ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		if (index->relam == BTREE_AM_OID && index->indexkeys[0] == 0 && index->indpred == NIL &&
			same_call(linitial(index->indexprs), call))
			return USAGE_SUFFICIENT;
		if (contains_call((Node *) index->indexprs, call) ||
			contains_call((Node *) index->indpred, call))
			usage = USAGE_POSSIBLE;
	}
	return usage;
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

/* The tables that a scan of this range table entry reads. */
static List *
member_tables(PlannerInfo *root, Index rti)
{
	const RangeTblEntry *entry = planner_rt_fetch(rti, root);
	List *tables = NIL;
	const ListCell *cell;

	if (entry->rtekind == RTE_RELATION)
		return find_all_inheritors(entry->relid, NoLock, NULL);

	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == rti)
			tables = list_concat(tables, member_tables(root, member->child_relid));
	}
	return tables;
}

/*
 * A parent's members have not been opened yet, and there may be thousands.
 * Start from the other end: there is usually nothing that uses the extractor.
 */
static bool
used_by_members(PlannerInfo *root, const RelOptInfo *rel, Oid function)
{
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	List *members = NIL;
	bool used = false;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(ProcedureRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(function));
	scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL, lengthof(keys), keys);

	while (!used && HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Oid table = dependent_table((Form_pg_depend) GETSTRUCT(tuple));

		if (!OidIsValid(table))
			continue;
		if (members == NIL)
			members = member_tables(root, rel->relid);
		used = list_member_oid(members, table);
	}

	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return used;
}

ExtractorUsage
extractor_usage(PlannerInfo *root, const RelOptInfo *rel, FuncExpr *call)
{
	if (!planner_rt_fetch(rel->relid, root)->inh)
		return usage_by_indexes(rel, call);
	return used_by_members(root, rel, call->funcid) ? USAGE_POSSIBLE : USAGE_NONE;
}
