/*
 * citus.c
 *		This database's place in a Citus cluster.
 *
 * We read two of Citus's tables, which every role may read, rather than call its
 * C functions, which are no stable interface.  Citus sends a relcache invalidation
 * whenever it changes either table.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_namespace.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "generator/citus.h"

#define COORDINATOR_GROUP 0

bool citus_possible = true;

static Oid group_table;
static Oid node_table;

/* A count rather than a flag, so that neither an error nor a change during a read is lost. */
static uint64 changes = 1;

static void
note_change(Datum arg, Oid relid)
{
	/* While the tables are missing, any change may be their creation. */
	if (!OidIsValid(relid) || !OidIsValid(group_table) || relid == group_table ||
		relid == node_table)
		changes++;
}

/* Returns whether the table has a row.  Both tables begin with an integer column. */
static bool
read_first_value(Oid relid, int32 *value)
{
	Relation table = table_open(relid, AccessShareLock);
	SysScanDesc scan = systable_beginscan(table, InvalidOid, false, NULL, 0, NULL);
	HeapTuple tuple = systable_getnext(scan);
	bool found = HeapTupleIsValid(tuple);
	bool isnull;

	if (found)
		*value = DatumGetInt32(heap_getattr(tuple, 1, RelationGetDescr(table), &isnull));
	systable_endscan(scan);
	table_close(table, AccessShareLock);
	return found;
}

static CitusPlace
read_place(void)
{
	int32 group;
	int32 any_node;

	group_table = get_relname_relid("pg_dist_local_group", PG_CATALOG_NAMESPACE);
	node_table = get_relname_relid("pg_dist_node", PG_CATALOG_NAMESPACE);
	if (!OidIsValid(group_table) || !OidIsValid(node_table))
		return (CitusPlace){CITUS_ABSENT, CITUS_NO_GROUP};

	/* The table is empty from pg_upgrade until citus_finish_pg_upgrade(), so assume the worst. */
	if (!read_first_value(group_table, &group))
		return (CitusPlace){CITUS_WORKER, CITUS_NO_GROUP};
	if (group != COORDINATOR_GROUP)
		return (CitusPlace){CITUS_WORKER, group};
	if (read_first_value(node_table, &any_node))
		return (CitusPlace){CITUS_COORDINATOR, group};
	return (CitusPlace){CITUS_ALONE, group};
}

/* Citus gives its own connections names such as "citus_internal gpid=10000012345". */
static bool
client_is_citus(void)
{
	return strncmp(application_name, "citus_", strlen("citus_")) == 0 &&
		   strstr(application_name, " gpid=") != NULL;
}

CitusPlace
citus_place(void)
{
	static CitusPlace place = {CITUS_ABSENT, CITUS_NO_GROUP};
	static uint64 changes_seen;
	static bool started;

	/* Citus must be preloaded, so one look is enough.  In _PG_init() it could be too early. */
	if (!started)
	{
		citus_possible = GetConfigOption("citus.version", true, false) != NULL;
		if (citus_possible)
			CacheRegisterRelcacheCallback(note_change, (Datum) 0);
		started = true;
	}

	if (citus_possible && changes_seen != changes)
	{
		uint64 before = changes;

		place = read_place();
		changes_seen = before;
	}

	/* A worker that is not sent the metadata has the tables of a server that stands alone. */
	if (place.role == CITUS_ALONE && client_is_citus())
		return (CitusPlace){CITUS_WORKER, CITUS_NO_GROUP};
	return place;
}
