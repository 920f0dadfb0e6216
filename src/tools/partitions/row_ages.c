/*
 * row_ages.c
 *		Finding rows whose age their partition's bounds do not tell.
 *
 * A partition's bounds date only the IDs of the table's format.  A serial number
 * reads as the first moments of the epoch, and a random UUID can lie anywhere.
 * The rows are read directly, so that no policy can hide one.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/visibilitymap.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "tools/partitions/partitions.h"

/* Which rows are looked for. */
typedef struct Search
{
	const PartitionedTable *table;
	bool timeless;			/* those whose ID holds no real time */
	TimestampTz older_than; /* and those whose ID holds an earlier one */
} Search;

static bool
is_real_time(const IdFormat *format, IdTime time)
{
	return time >= format_first_real_time(format) && !TIMESTAMP_IS_NOEND(time);
}

/* Scan "count" pages from "first", or all if that is InvalidBlockNumber. */
static bool
scan_pages(const Search *search, Relation leaf, BlockNumber first, BlockNumber count)
{
	const IdFormat *format = &search->table->format;
	AttrNumber key = get_attnum(RelationGetRelid(leaf), search->table->key_name);
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	TableScanDesc scan = table_beginscan_strat(leaf, snapshot, 0, NULL, true, false);
	TupleTableSlot *row = table_slot_create(leaf, NULL);
	bool found = false;

	if (count != InvalidBlockNumber)
		heap_setscanlimits(scan, first, count);
	while (!found && table_scan_getnextslot(scan, ForwardScanDirection, row))
	{
		uint8 buffer[ID_MAX_WIDTH];
		bool isnull;
		Datum id = slot_getattr(row, key, &isnull);
		IdTime time;

		CHECK_FOR_INTERRUPTS();
		if (!isnull && format_time(format, id_from_datum(format, id, buffer), &time) &&
			is_real_time(format, time))
			found = time < search->older_than;
		else
			found = search->timeless;
	}
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
	UnregisterSnapshot(snapshot);
	return found;
}

/*
 * While our statement's snapshot exists, no vacuum can mark a page all-visible if a
 * row has come to it since.  So an earlier scan has seen all that such pages hold.
 */
static bool
scan_changed_pages(const Search *search, Relation leaf)
{
	BlockNumber end = RelationGetNumberOfBlocks(leaf);
	Buffer map = InvalidBuffer;
	bool found = false;

	for (BlockNumber page = 0; page < end && !found; page++)
	{
		BlockNumber first = page;

		while (page < end && !VM_ALL_VISIBLE(leaf, page, &map))
			page++;
		found = page > first && scan_pages(search, leaf, first, page - first);
	}
	if (BufferIsValid(map))
		ReleaseBuffer(map);
	return found;
}

/* Dropping a foreign table deletes no rows, so those are passed over. */
static bool
scan_table(const Search *search, Oid relid, List **scanned)
{
	Relation relation = try_table_open(relid, AccessShareLock);
	bool found = false;
	ListCell *cell;

	if (relation == NULL)
		return false;

	if (relation->rd_rel->relkind == RELKIND_RELATION)
	{
		Oid file = relation->rd_rel->relfilenode;

		if (relation->rd_rel->relam == HEAP_TABLE_AM_OID && list_member_oid(*scanned, file))
			found = scan_changed_pages(search, relation);
		else
			found = scan_pages(search, relation, 0, InvalidBlockNumber);
		*scanned = list_append_unique_oid(*scanned, file);
	}
	foreach(cell, find_inheritance_children(relid, NoLock))
		found = found || scan_table(search, lfirst_oid(cell), scanned);

	table_close(relation, AccessShareLock);
	return found;
}

/*
 * "*scanned" lists the files that earlier calls of this statement have read.  A call
 * that blocks nobody can thus do most of the reading for one under the strong lock.
 */
bool
has_timeless_rows(const PartitionedTable *table, const Partition *partition, List **scanned)
{
	const IdFormat *format = &table->format;
	Search search = {table, .timeless = true, .older_than = DT_NOBEGIN};
	bool bounds_suffice = !(format_timeless_places(format) & TIMELESS_AMONG) &&
						  is_real_time(format, bound_time(format, &partition->from, false)) &&
						  is_real_time(format, bound_time(format, &partition->to, true));

	return !bounds_suffice && scan_table(&search, partition->relid, scanned);
}

bool
has_rows_older_than(const PartitionedTable *table, const Partition *partition, TimestampTz time)
{
	List *scanned = NIL;

	return scan_table(&(Search){table, .older_than = time}, partition->relid, &scanned);
}
