/*
 * storage.c
 *		Whether a relation has been replaced since a snapshot was taken.
 *
 * A statement finds its relations by the newest catalog, however old its snapshot.
 * Reading the catalog with that snapshot shows what they were then.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_rewrite.h"
#include "rewrite/rewriteSupport.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "feed/statement.h"
#include "server.h"

/* Past this many new rows we take a table for rewritten, rather than read all of it. */
#define MAX_ROWS_TO_TRY 10000

typedef enum Change
{
	CHANGED_NAME = 1 << 0,
	CHANGED_STORAGE = 1 << 1,
	CREATED = 1 << 2
} Change;

/* Had the transaction that wrote this tuple ended when the snapshot was taken? */
static bool
predates(HeapTuple tuple, Snapshot snapshot)
{
	TransactionId xmin = HeapTupleHeaderGetXmin(tuple->t_data);

	return !XidInMVCCSnapshot(xmin, snapshot) && !TransactionIdIsCurrentTransactionId(xmin);
}

/* A mask of Change. */
static int
changes_since(Oid relid, Snapshot snapshot)
{
	HeapTuple newest = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class now;
	HeapTuple older;
	ScanKeyData key;
	Relation catalog;
	SysScanDesc scan;
	bool existed = false;
	int changes = 0;

	if (!HeapTupleIsValid(newest))
		return 0;
	if (predates(newest, snapshot))
	{
		ReleaseSysCache(newest);
		return 0;
	}

	/* The snapshot sees two versions if we have updated one that is too new for it. */
	now = (Form_pg_class) GETSTRUCT(newest);
	ScanKeyInit(&key, Anum_pg_class_oid, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(relid));
	catalog = table_open(RelationRelationId, AccessShareLock);
	scan = systable_beginscan(catalog, ClassOidIndexId, true, snapshot, 1, &key);
	while (HeapTupleIsValid(older = systable_getnext(scan)))
	{
		Form_pg_class then = (Form_pg_class) GETSTRUCT(older);

		existed = true;
		if (then->relfilenode != now->relfilenode)
			changes |= CHANGED_STORAGE;
		if (then->relnamespace != now->relnamespace ||
			strcmp(NameStr(then->relname), NameStr(now->relname)) != 0)
			changes |= CHANGED_NAME;
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);

	/* Another's new relation may have taken over an old one's name, and so its readers. */
	if (!existed && !TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(newest->t_data)))
		changes = CREATED;
	ReleaseSysCache(newest);
	return changes;
}

/*
 * Is this cached catalog row unknown to the snapshot?  "key" finds it in the index.
 * Its xid alone cannot tell: it may be our own, or have wrapped around in the cache.
 */
static bool
is_news(HeapTuple newest, Oid index, AttrNumber column, Oid key, Snapshot snapshot)
{
	ScanKeyData scan_key;
	Relation catalog;
	SysScanDesc scan;
	HeapTuple tuple;
	bool unseen = HeapTupleIsValid(newest) && !predates(newest, snapshot);

	if (unseen)
	{
		ScanKeyInit(&scan_key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(key));
		catalog = table_open(newest->t_tableOid, AccessShareLock);
		scan = systable_beginscan(catalog, index, true, snapshot, 1, &scan_key);
		while (HeapTupleIsValid(tuple = systable_getnext(scan)))
			unseen &= !ItemPointerEquals(&tuple->t_self, &newest->t_self);
		systable_endscan(scan);
		table_close(catalog, AccessShareLock);
	}
	if (HeapTupleIsValid(newest))
		ReleaseSysCache(newest);
	return unseen;
}

/*
 * Might this name have led to another table when the snapshot was taken?  The last
 * rows are copied to a table's successor just before the swap, too late for the snapshot.
 */
bool
was_redefined(Oid relid, Snapshot snapshot)
{
	Oid schema = get_rel_namespace(relid);

	return (changes_since(relid, snapshot) & CHANGED_NAME) != 0 ||
		   is_news(SearchSysCache1(NAMESPACEOID, ObjectIdGetDatum(schema)), NamespaceOidIndexId,
				   Anum_pg_namespace_oid, schema, snapshot) ||
		   (get_rel_relkind(relid) == RELKIND_VIEW &&
			is_news(SearchSysCache2(RULERELNAME, ObjectIdGetDatum(relid),
									CStringGetDatum(ViewSelectRuleName)),
					RewriteRelRulenameIndexId, Anum_pg_rewrite_ev_class, relid, snapshot));
}

/*
 * Does the table have rows, but none from before the snapshot?  VACUUM FULL and
 * CLUSTER keep the age of the rows that they copy, so one old row clears them.
 */
static bool
has_only_new_rows(Relation table, Snapshot snapshot)
{
	TableScanDesc scan = table_beginscan_strat(table, SnapshotAny, 0, NULL, true, false);
	HeapTuple tuple;
	bool found_old = false;
	int tried = 0;

	while (!found_old && tried < MAX_ROWS_TO_TRY &&
		   (tuple = heap_getnext(scan, ForwardScanDirection)) != NULL)
	{
		found_old = predates(tuple, snapshot) &&
					TransactionIdDidCommit(HeapTupleHeaderGetXmin(tuple->t_data));
		tried++;
	}
	table_endscan(scan);
	return tried > 0 && !found_old;
}

/* VACUUM FULL and CLUSTER replace the storage too, but they count its rows. */
bool
was_truncated(Relation table, Snapshot snapshot)
{
	return table->rd_rel->reltuples < 0 &&
		   (changes_since(RelationGetRelid(table), snapshot) & CHANGED_STORAGE) != 0;
}

/* Were the table's rows written anew, here or in a relative, where the snapshot cannot see them? */
bool
was_rewritten(Relation table, Snapshot snapshot)
{
	Oid relid = RelationGetRelid(table);

	if (table->rd_tableam == NULL || (changes_since(relid, snapshot) & ~CHANGED_NAME) == 0)
		return false;
	return table->rd_tableam != GetHeapamTableAmRoutine() || has_only_new_rows(table, snapshot) ||
		   (was_truncated(table, snapshot) && (has_subclass(relid) || has_superclass(relid)));
}
