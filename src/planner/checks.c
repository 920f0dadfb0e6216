/*
 * checks.c
 *		The CHECK constraints that all of a relation's rows have passed.
 *
 * One that is NOT VALID says nothing of the older rows, and a parent's NO INHERIT
 * one says nothing of its children's.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/checks.h"
#include "planner/lookup.h"
#include "planner/survey.h"

/* In the form that the query's own conditions have by now, so that the two can be compared. */
static List *
simplify_check(Node *check)
{
	List *parts = make_ands_implicit((Expr *) check);
	List *checks = NIL;
	ListCell *cell;

	foreach(cell, parts)
	{
		Expr *part = (Expr *) simplify_stored(lfirst(cell));

		checks = list_concat(checks, make_ands_implicit(canonicalize_qual(part, true)));
	}
	return checks;
}

static Node *
table_checks(Oid table, const List *members, Oid inheritable_only)
{
	Relation relation = table_open(table, NoLock);
	const TupleConstr *constraints = relation->rd_att->constr;
	List *stored = NIL;
	List *checks = NIL;
	ListCell *cell;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		const ConstrCheck *check = &constraints->check[i];

		if (check->ccvalid && !(inheritable_only && check->ccnoinherit))
			stored = lappend(stored, stringToNode(check->ccbin));
	}
	table_close(relation, NoLock);

	foreach(cell, stored)
		checks = list_concat(checks, simplify_check(lfirst(cell)));
	return (Node *) checks;
}

/* Put the column in the place of VALUE. */
static Node *
fill_in_value(Node *node, void *column)
{
	if (node != NULL && IsA(node, CoerceToDomainValue))
		return (Node *) relabel_as(copyObject((Expr *) column), exprType(node));
	return expression_tree_mutator(node, AS_MUTATOR(fill_in_value), column);
}

/* The type cache has these too, but does not tell the valid ones from the rest. */
static List *
domain_checks(Oid domain, Var *column)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	List *checks = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_constraint_contypid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(domain));
	scan = systable_beginscan(catalog, ConstraintTypidIndexId, true, NULL, 1, &key);

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		const FormData_pg_constraint *constraint = (Form_pg_constraint) GETSTRUCT(tuple);
		bool isnull;
		Datum stored = heap_getattr(tuple, Anum_pg_constraint_conbin, catalog->rd_att, &isnull);

		if (constraint->contype == CONSTRAINT_CHECK && constraint->convalidated && !isnull)
			checks =
				list_concat(checks,
							simplify_check(
								fill_in_value(stringToNode(TextDatumGetCString(stored)), column)));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return checks;
}

/* The type that a domain is directly based on; InvalidOid for any other type. */
static Oid
underlying_type(Oid type)
{
	return GetSysCacheOid1(TYPEOID, Anum_pg_type_typbasetype, ObjectIdGetDatum(type));
}

/* The table's constraints, and those of the column's domain.  Each is true or NULL in every row. */
List *
passed_checks(PlannerInfo *root, const RelOptInfo *rel, Var *column)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	Oid type = column->vartype;
	Oid underlying;
	List *checks;

	if (entry->rtekind != RTE_RELATION)
		return NIL;

	checks = (List *) survey(table_checks, entry->relid, false, has_members(root, rel));
	ChangeVarNodes((Node *) checks, 1, (int) rel->relid, 0);

	for (; OidIsValid(underlying = underlying_type(type)); type = underlying)
	{
		/* Dropping a domain's constraint changes no table, but must end this plan. */
		record_plan_type_dependency(root, type);
		checks = list_concat(checks, domain_checks(type, column));
	}
	return checks;
}
