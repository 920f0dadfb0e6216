/*
 * expressions.c
 *		Finding our functions in the catalog, and building expressions.
 *
 * Whoever installed the extension may own its schema, and may have put functions
 * with our names there.  So nothing here consults the search path or trusts a
 * name.  Nor does an OID stay ours, since the extension can be made anew.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog_function.h"
#include "planner/query/query.h"
#include "types/btree_family.h"

static bool
is_open_to_all(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	bool is_default;
	Datum acl;
	bool is_open;

	if (!HeapTupleIsValid(tuple))
		return false;
	acl = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_proacl, &is_default);
	is_open = is_default ||
			  aclmask(DatumGetAclP(acl), ACL_ID_PUBLIC, ((Form_pg_proc) GETSTRUCT(tuple))->proowner,
					  ACL_EXECUTE, ACLMASK_ANY) != 0;
	ReleaseSysCache(tuple);
	return is_open;
}

static bool
may_execute(Oid function)
{
	return function_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
}

/* May the caller execute the function?  If another role might not, the plan is for this role alone. */
bool
plan_may_call(PlannerInfo *root, Oid function)
{
	if (is_open_to_all(function))
		return true;
	root->glob->dependsOnRole = true;
	return may_execute(function);
}

/* We add none of the server's own functions but those that compare and tell the time. */
static bool
is_forbidden(Oid function, void *root)
{
	return function >= FirstNormalObjectId && !plan_may_call(root, function);
}

static bool
calls_forbidden(Node *node, void *root)
{
	return node != NULL && (check_functions_in_node(node, is_forbidden, root) ||
							expression_tree_walker(node, AS_WALKER(calls_forbidden), root));
}

/* The same for all the functions in an expression, with those of its operators. */
bool
plan_may_evaluate(PlannerInfo *root, Node *expression)
{
	return !calls_forbidden(expression, root);
}

static const IdKind *
find_extractor_kind(Oid function)
{
	PGFunction address;

	/* Asking for the address of just any function could load its library. */
	if (!OidIsValid(get_func_support(function)))
		return NULL;

	address = function_address(function);
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if ((*kind)->timestamp == address)
			return *kind;
	}
	return NULL;
}

static void
forget_function(Datum function, SysCacheIdentifier cache, uint32 hash)
{
	*(Oid *) DatumGetPointer(function) = InvalidOid;
}

/* The format of which this function is F_timestamp, or NULL.  A query asks this several times. */
const IdKind *
extractor_kind(Oid function)
{
	static bool is_watching;
	static Oid last_function;
	static const IdKind *last_kind;

	if (!is_watching)
	{
		CacheRegisterSyscacheCallback(PROCOID, forget_function, PointerGetDatum(&last_function));
		is_watching = true;
	}
	if (function != last_function)
	{
		last_kind = find_extractor_kind(function);
		last_function = function;
	}
	return last_kind;
}

static Oid
language_of(Oid function)
{
	return GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(function));
}

/* Is this the C function at "address"? */
bool
is_function_at(Oid function, PGFunction address)
{
	return language_of(function) == ClanguageId && function_address(function) == address;
}

static bool
is_unsafe_function(Oid function, void *unused)
{
	Oid language = language_of(function);

	if (language != INTERNALlanguageId && language != ClanguageId)
		return true;
	if (is_open_to_all(function))
		return false;
	survey_depends_on_role();
	return !may_execute(function);
}

static bool
calls_unsafe_function(Node *node, void *unused)
{
	return node != NULL && (check_functions_in_node(node, is_unsafe_function, NULL) ||
							expression_tree_walker(node, AS_WALKER(calls_unsafe_function), NULL));
}

/*
 * Simplify an expression from the catalog, as the query's own have been.  NULL if
 * that could run a function that the caller may not, or rely on the body of one
 * that its owner can replace without any plan noticing.
 */
Node *
simplify_stored(Node *expression)
{
	return calls_unsafe_function(expression, NULL) ? NULL
												   : eval_const_expressions(NULL, expression);
}

/*
 * A call to the function of that name and signature in the schema.  NULL if it is
 * not there, as before ALTER EXTENSION UPDATE, if it is not the C function at
 * "address", or if the caller may not run it.
 */
Expr *
make_call_as(Oid schema, const char *name, PGFunction address, const oidvector *signature,
			 List *args)
{
	Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
								   PointerGetDatum(signature), ObjectIdGetDatum(schema));

	if (!is_function_at(function, address) || !may_execute(function))
		return NULL;
	return (Expr *) makeFuncExpr(function, get_func_rettype(function), args, InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CALL);
}

/* The same, for a function that takes exactly the types of these arguments. */
Expr *
make_call(Oid schema, const char *name, PGFunction address, List *args)
{
	oidvector *signature = buildoidvector(NULL, list_length(args));

	for (int i = 0; i < list_length(args); i++)
		signature->values[i] = exprType(list_nth(args, i));
	return make_call_as(schema, name, address, signature, args);
}

/* Between binary-coercible types.  Explicit, so that remote SQL shows the cast. */
Expr *
relabel_as(Expr *expr, Oid type)
{
	return (Expr *) applyRelabelType((Node *) expr, type, -1, InvalidOid, COERCE_EXPLICIT_CAST, -1,
									 false);
}

/* "left op right", with the default btree operator of left's type. */
Expr *
make_comparison(Expr *left, int strategy, Expr *right)
{
	Oid type = exprType((Node *) left);
	Oid opno = comparison_operator(type, strategy);
	Expr *comparison;

	if (!OidIsValid(opno))
		elog(ERROR, "missing btree operator %d for type %u", strategy, type);

	comparison =
		make_opclause(opno, BOOLOID, false, left, relabel_as(right, type), InvalidOid, InvalidOid);
	set_opfuncid((OpExpr *) comparison);
	return comparison;
}

Expr *
make_null_test(Expr *argument, NullTestType type)
{
	NullTest *test = makeNode(NullTest);

	test->arg = copyObject(argument);
	test->nulltesttype = type;
	test->location = -1;
	return (Expr *) test;
}
