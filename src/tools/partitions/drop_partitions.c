/*
 * drop_partitions.c
 *		ksid_drop_partitions()
 *
 * This runs ordinary DDL, so the caller's rights and event triggers apply.
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "tools/partitions/partitions.h"

typedef struct Expired
{
	const Partition *partition;
	List *scanned; /* for has_timeless_rows() */
} Expired;

typedef struct Retention
{
	PartitionedTable table;
	List *expired;
	bool detach_only;
} Retention;

static bool
must_be_kept(const PartitionedTable *table, const Partition *partition, List **scanned)
{
	const char *name = get_rel_name(partition->relid);

	if (TIMESTAMP_IS_NOBEGIN(bound_time(&table->format, &partition->from, false)))
		ereport(NOTICE,
				errmsg("keeping partition \"%s\"", name),
				errdetail("It starts at MINVALUE or a negative number, where IDs with no time belong."));
	else if (has_timeless_rows(table, partition, scanned))
		ereport(WARNING,
				errmsg("keeping partition \"%s\"", name),
				errdetail("Some of its IDs hold no real time as %s, so their rows may be of any age.", table->format.name),
				errhint("Delete those rows, such as serial numbers or UUIDs of another version, or drop the partition yourself."));
	else
		return false;
	return true;
}

/* Rows that came before their partition was made would otherwise stay for ever, unnoticed. */
static void
check_default(const PartitionedTable *table, const Partition *partition, TimestampTz older_than)
{
	if (has_rows_older_than(table, partition, older_than))
		ereport(WARNING,
				errmsg("keeping expired rows in default partition \"%s\"", get_rel_name(partition->relid)),
				errhint("Delete them, or give them partitions with ksid_create_partitions() and call this again."));
}

static List *
find_expired(const PartitionedTable *table, TimestampTz older_than)
{
	List *found = NIL;

	for (int i = 0; i < table->npartitions; i++)
	{
		Expired expired = {.partition = &table->partitions[i]};

		if (expired.partition->is_default)
			check_default(table, expired.partition, older_than);
		else if (bound_time(&table->format, &expired.partition->to, true) <= older_than &&
				 !must_be_kept(table, expired.partition, &expired.scanned))
			found = lappend(found, memcpy(palloc(sizeof(Expired)), &expired, sizeof(Expired)));
	}
	return found;
}

/* Before we had the locks, anyone could drop it, or attach it elsewhere or with other bounds. */
static bool
is_unchanged(const PartitionedTable *table, const Partition *partition)
{
	const IdFormat *format = &table->format;
	Partition now;

	return get_rel_relispartition(partition->relid) &&
		   get_partition_parent(partition->relid, true) == table->relid &&
		   read_partition(format, partition->relid, &now) && !now.is_default &&
		   compare_bounds(format, &now.from, &partition->from) == 0 &&
		   compare_bounds(format, &now.to, &partition->to) == 0;
}

/* Returns the partition's name, as a regclass would have shown it. */
static char *
remove_partition(Oid parent, Oid relid, bool detach, bool drop)
{
	char *shown = DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(relid)));
	const char *name = qualified_name(relid);

	if (PartitionHasPendingDetach(relid))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("partition \"%s\" is being detached", get_rel_name(relid)),
				errhint("Use ALTER TABLE ... DETACH PARTITION ... FINALIZE to complete that."));

	if (detach)
		run_ddl(psprintf("ALTER TABLE %s DETACH PARTITION %s", qualified_name(parent), name));
	if (drop)
		run_ddl(
			psprintf("DROP %s %s",
					 get_rel_relkind(relid) == RELKIND_FOREIGN_TABLE ? "FOREIGN TABLE" : "TABLE",
					 name));
	return shown;
}

/* Returns the names of the partitions that it removed. */
static List *
remove_expired(Locker *locker, void *argument)
{
	const Retention *retention = argument;
	const PartitionedTable *table = &retention->table;
	List *removed = NIL;
	ListCell *cell;
	bool detach;

	lock_parent(locker, table->relid);

	/*
	 * While a foreign key refers to the parent, an attached partition cannot be
	 * dropped without CASCADE, but detaching fails only if a row is still referred
	 * to.  Otherwise it is best avoided, since each DETACH reads all the partitions.
	 */
	detach = retention->detach_only || is_referenced(table->relid);
	if (detach)
		lock_foreign_keys(locker, table->relid);
	foreach(cell, retention->expired)
		lock_partition(locker, ((Expired *) lfirst(cell))->partition->relid);

	foreach(cell, retention->expired)
	{
		const Expired *expired = lfirst(cell);

		/* A copy, since this attempt's memory is freed if it has to give way. */
		List *scanned = list_copy(expired->scanned);

		if (is_unchanged(table, expired->partition) &&
			!must_be_kept(table, expired->partition, &scanned))
			removed = lappend(removed, remove_partition(table->relid, expired->partition->relid,
														detach, !retention->detach_only));
	}
	return removed;
}

PG_FUNCTION_INFO_V1(ksid_drop_partitions);
Datum
ksid_drop_partitions(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	Retention retention;
	List *removed = NIL;
	ListCell *cell;

	check_not_null(fcinfo, 1, "older_than");
	check_not_null(fcinfo, 4, "detach");
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	check_parent_owner(fcinfo);

	read_partitioned_table(&retention.table, fcinfo, 2);
	if (retention.table.layout_is_assumed)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("layout is required for table \"%s\"", get_rel_name(retention.table.relid)),
				errdetail("Neither its key's default nor its partitions say which it has, and under another layout live rows would be dropped."),
				errhint("Pass the layout of its IDs, as in layout => 'twitter'."));

	retention.detach_only = PG_GETARG_BOOL(4);
	retention.expired = find_expired(&retention.table, PG_GETARG_TIMESTAMPTZ(1));

	/* With nothing to remove, nobody is blocked. */
	if (retention.expired != NIL)
		removed = run_giving_way(remove_expired, &retention);

	foreach(cell, removed)
	{
		Datum name = CStringGetTextDatum(lfirst(cell));
		bool isnull = false;

		tuplestore_putvalues(set->setResult, set->setDesc, &name, &isnull);
	}
	return (Datum) 0;
}
