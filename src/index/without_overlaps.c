/*
 * without_overlaps.c
 *		Letting IDs be part of a key WITHOUT OVERLAPS.
 *
 * For such a key, PostgreSQL 18 asks a GiST support function which operator is
 * equality.  Older servers refuse a function of that number, so it is the one
 * thing in our catalog that depends on the server.  The install and update
 * scripts attach it where they can.  pg_upgrade copies the old server's catalog,
 * so after an upgrade to 18 the user has to ask for it.
 */
#include "postgres.h"

#include "access/gist.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "nodes/value.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "formats/kind.h"

/* Returns false if there was nothing to do. */
static bool
attach_translation(char *schema, char *family)
{
#ifdef GIST_TRANSLATE_CMPTYPE_PROC
	List *name = list_make2(makeString(schema), makeString(family));
	char *command;

	if (OidIsValid(get_opfamily_proc(get_opfamily_oid(GIST_AM_OID, name, false), ANYOID, ANYOID,
									 GIST_TRANSLATE_CMPTYPE_PROC)))
		return false;

	/* Our classes number their operators as the built-in ones do, so this function fits. */
	command = psprintf("ALTER OPERATOR FAMILY %s USING gist "
					   "ADD FUNCTION %d (pg_catalog.\"any\", pg_catalog.\"any\") "
					   "pg_catalog.gist_translate_cmptype_common(integer)",
					   quote_qualified_identifier(schema, family), GIST_TRANSLATE_CMPTYPE_PROC);
	SPI_connect();
	if (SPI_execute(command, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not execute \"%s\"", command);
	SPI_finish();
	return true;
#else
	return false;
#endif
}

/* This runs with the caller's rights, so it takes a superuser to change anything. */
PG_FUNCTION_INFO_V1(ksid_enable_without_overlaps);
Datum
ksid_enable_without_overlaps(PG_FUNCTION_ARGS)
{
	char *schema = get_namespace_name(get_func_namespace(fcinfo->flinfo->fn_oid));
	bool changed = false;

	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if (!OidIsValid((*kind)->builtin_type))
			changed |= attach_translation(schema, psprintf("%s_ops", (*kind)->name));
	}
	PG_RETURN_BOOL(changed);
}
