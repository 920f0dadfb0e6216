/*
 * lookup.c
 *		Finding our functions in the catalog, and building calls to them.
 *
 * Whoever installed the extension may own its schema, and may have put functions
 * with our names there.  So nothing here consults the search path or trusts a
 * name, and no OID is cached, since the extension can be moved or made anew.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "planner/lookup.h"

#define MAX_SIBLING_ARGS 3

static bool
may_execute(Oid function)
{
	return function_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
}

/*
 * The format of which this function is F_timestamp, or NULL.  If the caller may
 * not execute it, it is left in the query to say so.
 */
const IdKind *
extractor_kind(Oid function)
{
	PGFunction address;

	/* Asking for the address of just any function could load its library. */
	if (!OidIsValid(get_func_support(function)))
		return NULL;

	address = function_address(function);
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if ((*kind)->timestamp == address)
			return may_execute(function) ? *kind : NULL;
	}
	return NULL;
}

/*
 * A call to the C function at "address", sought by name in the schema of the
 * function "sibling".  NULL if it is not there or the caller may not run it.
 */
Expr *
make_sibling_call(Oid sibling, const char *name, PGFunction address, List *args)
{
	Oid types[MAX_SIBLING_ARGS];
	int nargs = list_length(args);
	HeapTuple tuple;
	Form_pg_proc function;
	FuncExpr *call = NULL;

	Assert(nargs <= MAX_SIBLING_ARGS);
	for (int i = 0; i < nargs; i++)
		types[i] = exprType(list_nth(args, i));

	tuple = SearchSysCache3(PROCNAMEARGSNSP, CStringGetDatum(name),
							PointerGetDatum(buildoidvector(types, nargs)),
							ObjectIdGetDatum(get_func_namespace(sibling)));
	if (!HeapTupleIsValid(tuple))
		return NULL;

	function = (Form_pg_proc) GETSTRUCT(tuple);
	if (function->prolang == ClanguageId && function_address(function->oid) == address &&
		may_execute(function->oid))
		call = makeFuncExpr(function->oid, function->prorettype, args, InvalidOid, InvalidOid,
							COERCE_EXPLICIT_CALL);
	ReleaseSysCache(tuple);
	return (Expr *) call;
}

/* Between binary-coercible types.  Explicit, so that remote SQL shows the cast. */
Expr *
relabel_as(Expr *expr, Oid type)
{
	return (Expr *) applyRelabelType((Node *) expr, type, -1, InvalidOid, COERCE_EXPLICIT_CAST, -1,
									 false);
}

static Oid
default_btree_family(Oid type)
{
	return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

/* "left op right", with the default btree operator of left's type. */
Expr *
make_comparison(Expr *left, int strategy, Expr *right)
{
	Oid type = exprType((Node *) left);
	Oid opno = get_opfamily_member(default_btree_family(type), type, type, (int16) strategy);
	Expr *comparison;

	if (!OidIsValid(opno))
		elog(ERROR, "missing btree operator %d for type %u", strategy, type);

	comparison =
		make_opclause(opno, BOOLOID, false, left, relabel_as(right, type), InvalidOid, InvalidOid);
	set_opfuncid((OpExpr *) comparison);
	return comparison;
}

/* The operator's strategy in the type's default btree family, or 0. */
int
comparison_strategy(Oid opno, Oid type)
{
	return get_op_opfamily_strategy(opno, default_btree_family(type));
}
