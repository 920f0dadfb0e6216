/*
 * catalog_function.c
 *		Telling which C function is behind one in the catalog.
 *
 * Its name will not do, since anyone can make a function with a name of ours.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "catalog_function.h"

/* This loads the function's library. */
PGFunction
function_address(Oid function)
{
	FmgrInfo info;

	fmgr_info(function, &info);
	return info.fn_addr;
}

/* This loads nothing, and so is for just any function.  Returns "" unless it is in C. */
const char *
function_symbol(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	const char *symbol = "";
	bool isnull;

	if (!HeapTupleIsValid(tuple))
		return symbol;
	if (((Form_pg_proc) GETSTRUCT(tuple))->prolang == ClanguageId)
		symbol = TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &isnull));
	ReleaseSysCache(tuple);
	return symbol;
}
