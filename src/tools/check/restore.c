/*
 * restore.c
 *		The check for views and other definitions that a dump will not restore.
 *
 * A dump is restored with an empty search path, so it names the schema of each
 * operator.  Some syntax has no place for that: USING, IS DISTINCT FROM, NULLIF and
 * CASE imply "=", and a comparison of rows has one name for all its operators.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "tools/check/check.h"

typedef struct Search
{
	Oid extension;
	const char *detail; /* of the fault that ended the search */
} Search;

static bool
is_ours(const Search *search, Oid opno)
{
	return getExtensionOfObject(OperatorRelationId, opno) == search->extension;
}

static Oid
operator_schema(Oid opno)
{
	HeapTuple tuple = SearchSysCache1(OPEROID, ObjectIdGetDatum(opno));
	Oid schema = InvalidOid;

	if (HeapTupleIsValid(tuple))
	{
		schema = ((Form_pg_operator) GETSTRUCT(tuple))->oprnamespace;
		ReleaseSysCache(tuple);
	}
	return schema;
}

/* Is this one of ours that a restore will not find by its name alone? */
static bool
is_hidden(const Search *search, Oid opno)
{
	return is_ours(search, opno) && operator_schema(opno) != PG_CATALOG_NAMESPACE;
}

/* The same, except that uuid's operators stand in for ulid's. */
static bool
is_lost(const Search *search, Oid opno)
{
	Oid left;
	Oid right;

	if (!is_hidden(search, opno))
		return false;
	op_input_types(opno, &left, &right);
	return !IsBinaryCoercible(left, UUIDOID);
}

/* The operators of one comparison, of several under AND or OR, or of a comparison of rows. */
static List *
operators_of(const Node *node)
{
	List *operators = NIL;
	ListCell *cell;

	if (node == NULL)
		return NIL;
	if (IsA(node, OpExpr))
		return list_make1_oid(((const OpExpr *) node)->opno);
	if (IsA(node, RowCompareExpr))
		return ((const RowCompareExpr *) node)->opnos;
	if (IsA(node, BoolExpr))
	{
		foreach(cell, ((const BoolExpr *) node)->args)
			operators = list_concat(operators, operators_of(lfirst(cell)));
	}
	return operators;
}

static bool
any_is_lost(const Search *search, const Node *comparisons)
{
	ListCell *cell;

	foreach(cell, operators_of(comparisons))
	{
		if (is_lost(search, lfirst_oid(cell)))
			return true;
	}
	return false;
}

/* A dump names the first operator, and the restore seeks all the others in its schema. */
static bool
row_comparison_fails(const Search *search, const Node *comparison)
{
	List *operators = operators_of(comparison);
	ListCell *cell;

	foreach(cell, operators)
	{
		Oid first = linitial_oid(operators);
		Oid opno = lfirst_oid(cell);

		if (operator_schema(opno) == operator_schema(first))
			continue;
		if (operator_schema(first) == PG_CATALOG_NAMESPACE
				? is_lost(search, opno)
				: is_ours(search, first) || is_ours(search, opno))
			return true;
	}
	return false;
}

static bool
simple_case_fails(const Search *search, const CaseExpr *expr)
{
	ListCell *cell;

	if (expr->arg == NULL)
		return false;
	foreach(cell, expr->args)
	{
		if (any_is_lost(search, (Node *) lfirst_node(CaseWhen, cell)->expr))
			return true;
	}
	return false;
}

/* What is wrong with this node itself, or NULL. */
static const char *
fault_of(const Search *search, const Node *node)
{
	if (IsA(node, JoinExpr) && ((const JoinExpr *) node)->usingClause != NIL &&
		any_is_lost(search, ((const JoinExpr *) node)->quals))
		return "It joins on an ID with USING or NATURAL. Write ON a.id = b.id instead.";

	if (IsA(node, DistinctExpr) && is_lost(search, ((const DistinctExpr *) node)->opno))
		return "It compares IDs with IS DISTINCT FROM. Cast both to bytea there.";

	/* uuid's operator is no substitute here, since the result would become a uuid. */
	if (IsA(node, NullIfExpr) && is_hidden(search, ((const NullIfExpr *) node)->opno))
		return "It uses NULLIF on an ID. Write CASE WHEN a = b THEN NULL ELSE a END instead.";

	if (IsA(node, CaseExpr) && simple_case_fails(search, (const CaseExpr *) node))
		return "It uses CASE id WHEN. Write CASE WHEN id = ... instead.";

	if ((IsA(node, RowCompareExpr) && row_comparison_fails(search, node)) ||
		(IsA(node, SubLink) && row_comparison_fails(search, ((const SubLink *) node)->testexpr)))
		return "It compares rows that hold an ID and another type. Compare each column by itself.";
	return NULL;
}

static bool
find_fault(Node *node, Search *search)
{
	if (node == NULL)
		return false;
	search->detail = fault_of(search, node);
	if (search->detail != NULL)
		return true;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, AS_WALKER(find_fault), search, 0);
	return expression_tree_walker(node, AS_WALKER(find_fault), search);
}

/* Why a dump will not restore this stored tree, or NULL. */
const char *
find_unrestorable(const Checker *checker, Node *definition)
{
	Search search = {.extension = checker->extension};

	return find_fault(definition, &search) ? search.detail : NULL;
}
