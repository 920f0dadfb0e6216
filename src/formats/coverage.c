/*
 * coverage.c
 *		Whether a horizon covers the IDs that a column's default makes.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_subscription_rel.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "formats/column_default.h"
#include "formats/coverage.h"

typedef struct Search
{
	const IdKind *horizon; /* NULL stands for any */
	Oid uncovered;
} Search;

bool
shares_millisecond_horizon(const IdKind *kind)
{
	return kind == &ulid_kind || kind == &uuidv7_kind || kind == &uuidv8_kind;
}

static bool
covers(const IdKind *horizon, const GeneratorCall *call)
{
	if (shares_millisecond_horizon(call->kind))
		return strcmp(call->variant, "_at") != 0 &&
			   (horizon == NULL || shares_millisecond_horizon(horizon));
	return call->variant[0] == '\0' && (horizon == NULL || horizon == call->kind);
}

/* Could this expression take its value from a covered generator?  Notes any other on the way. */
static bool
may_be_covered(Node *node, Search *search)
{
	GeneratorCall call;

	if (node == NULL)
		return false;
	if (IsA(node, FuncExpr) && func_volatile(((FuncExpr *) node)->funcid) == PROVOLATILE_VOLATILE)
	{
		Oid function = ((FuncExpr *) node)->funcid;
		Oid language = GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(function));

		/* We cannot see what a user's function calls. */
		if (language != ClanguageId && language != INTERNALlanguageId)
			return true;
		if (read_generator_call(node, &call) && covers(search->horizon, &call))
			return true;
		if (strcmp(get_func_name(function), "typeid_generate") == 0 &&
			(search->horizon == NULL || shares_millisecond_horizon(search->horizon)))
			return true;
		if (!OidIsValid(search->uncovered))
			search->uncovered = function;
	}
	return expression_tree_walker(node, AS_WALKER(may_be_covered), search);
}

/* The function from which the column's default makes IDs, if the horizon surely misses them. */
Oid
uncovered_generator(Oid table, AttrNumber column, const IdKind *horizon)
{
	Search search = {.horizon = horizon};

	return may_be_covered(column_default(table, column), &search) ? InvalidOid : search.uncovered;
}

/* Does logical replication write to this table? */
bool
is_subscribed(Oid table)
{
	Relation catalog = table_open(SubscriptionRelRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	bool found;

	ScanKeyInit(&key, Anum_pg_subscription_rel_srrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	scan = systable_beginscan(catalog, SubscriptionRelSrrelidSrsubidIndexId, true, NULL, 1, &key);
	found = systable_getnext(scan) != NULL;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}
