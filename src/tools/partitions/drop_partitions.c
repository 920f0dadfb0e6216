/*
 * drop_partitions.c
 *		ksid_drop_partitions()
 *
 * This runs ordinary DDL, so the caller's rights and event triggers apply.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "funcapi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "tools/partitions/partitions.h"

/* A partition with no beginning, such as one of negative bigints, holds IDs that have no time. */
static bool
has_expired(const IdFormat *format, const Partition *partition, TimestampTz older_than)
{
	return !partition->is_default &&
		   !TIMESTAMP_IS_NOBEGIN(bound_time(format, &partition->from, false)) &&
		   bound_time(format, &partition->to, true) <= older_than;
}

/* Returns the partition's name, as a regclass would have shown it. */
static Datum
remove_partition(Oid parent, Oid relid, bool detach_only)
{
	const char *shown;
	const char *name;

	/*
	 * The commands go by name, so first make sure that nobody renames the
	 * partition.  Queries lock the parent first, and so must we.
	 */
	LockRelationOid(parent, AccessExclusiveLock);
	LockRelationOid(relid, AccessExclusiveLock);
	shown = DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(relid)));
	name = qualified_name(relid);

	/*
	 * While a foreign key refers to the parent, an attached partition cannot be
	 * dropped without CASCADE.  Detaching fails only if a row is still referred to.
	 */
	run_ddl(psprintf("ALTER TABLE %s DETACH PARTITION %s", qualified_name(parent), name));
	if (!detach_only)
		run_ddl(
			psprintf("DROP %s %s",
					 get_rel_relkind(relid) == RELKIND_FOREIGN_TABLE ? "FOREIGN TABLE" : "TABLE",
					 name));
	return CStringGetTextDatum(shown);
}

PG_FUNCTION_INFO_V1(ksid_drop_partitions);
Datum
ksid_drop_partitions(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	PartitionedTable table;

	check_not_null(fcinfo, 1, "older_than");
	check_not_null(fcinfo, 4, "detach");
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	read_table_for_upkeep(&table, fcinfo, 2);

	for (int i = 0; i < table.npartitions; i++)
	{
		const Partition *partition = &table.partitions[i];

		if (has_expired(&table.format, partition, PG_GETARG_TIMESTAMPTZ(1)))
		{
			Datum name = remove_partition(table.relid, partition->relid, PG_GETARG_BOOL(4));
			bool isnull = false;

			tuplestore_putvalues(set->setResult, set->setDesc, &name, &isnull);
		}
	}
	return (Datum) 0;
}
