/*
 * mark.c
 *		The durable mark: a time that no Snowflake, Flake or horizon has reached.
 *
 * The mark is the value of the sequence ksid_mark, so that replication, pg_dump
 * and pg_upgrade carry it, as they would not a file.  But it is never written
 * with setval(), whose WAL is flushed only at commit, after the IDs have been
 * seen.  setval() would also need a privilege, set currval(), keep its lock,
 * and fail in read-only transactions and parallel workers.
 *
 * The tag is kept in the sequence's log_cnt, which setval() zeroes.
 *
 * From version 19, a subscription to all sequences overwrites the value with the
 * publisher's, in a worker that runs none of our code.  So we also keep a copy
 * where that cannot reach: see read_copy().
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/generic_xlog.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "commands/sequence.h"
#include "storage/bufmgr.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "generator/mark.h"
#include "generator/standby.h"

#define MARK_NAME "ksid_mark"

static LOCKMODE
lock_mode(const Mark *mark)
{
	return mark->for_update ? RowExclusiveLock : AccessShareLock;
}

/*
 * Find the relation that the extension has registered for dumping.
 *
 * We write the mark's page without a permission check, so it must be the right
 * one.  Membership would prove too little: whoever installed the extension can
 * add objects to it, but cannot register them.  A search by schema and name would
 * also miss it if ALTER EXTENSION SET SCHEMA commits while the statement runs.
 */
static Oid
registered_relation(Oid extension)
{
	Relation catalog = relation_open(ExtensionRelationId, AccessShareLock);
	HeapTuple tuple;
	ScanKeyData key;
	SysScanDesc scan;
	Datum config = 0;
	bool isnull = true;
	Oid relid = InvalidOid;

	ScanKeyInit(&key, Anum_pg_extension_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(extension));
	scan = systable_beginscan(catalog, ExtensionOidIndexId, true, NULL, 1, &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
		config =
			heap_getattr(tuple, Anum_pg_extension_extconfig, RelationGetDescr(catalog), &isnull);
	if (!isnull)
	{
		ArrayType *relids = DatumGetArrayTypeP(config);

		if (ARR_NDIM(relids) == 1)
			relid = *(const Oid *) ARR_DATA_PTR(relids);
	}

	systable_endscan(scan);
	relation_close(catalog, AccessShareLock);
	return relid;
}

static bool
is_unaltered(Relation relation)
{
	return relation->rd_rel->relkind == RELKIND_SEQUENCE && RelationIsPermanent(relation) &&
		   strcmp(RelationGetRelationName(relation), MARK_NAME) == 0;
}

static HeapTupleHeader
sequence_tuple(Page page)
{
	return (HeapTupleHeader) PageGetItem(page, PageGetItemId(page, FirstOffsetNumber));
}

static Form_pg_sequence_data
sequence_data(Page page)
{
	HeapTupleHeader tuple = sequence_tuple(page);

	return (Form_pg_sequence_data) ((char *) tuple + tuple->t_hoff);
}

/*
 * The last mark that we wrote ourselves, or 0.
 *
 * The copy must be within the tuple, because replaying a setval() rebuilds the page
 * from the tuple alone.  It must also leave the tuple where it is, as a scan may be
 * reading it without a lock.  So it is in two fields of the header that start at
 * zero and mean nothing in a frozen tuple that is never updated: the command ID,
 * and the block of the next version.
 */
static int64
read_copy(Page page)
{
	HeapTupleHeader tuple = sequence_tuple(page);

	return (int64) ((uint64) ItemPointerGetBlockNumber(&tuple->t_ctid) << 32 |
					HeapTupleHeaderGetRawCommandId(tuple));
}

static void
write_copy(Page page, int64 unix_ms)
{
	HeapTupleHeader tuple = sequence_tuple(page);

	ItemPointerSetBlockNumber(&tuple->t_ctid, (BlockNumber) (unix_ms >> 32));
	HeapTupleHeaderSetCmin(tuple, (CommandId) unix_ms);
}

/* For the same reasons, these bits are above the 1 in the offset of the next version. */
static uint8
read_followed(Page page)
{
	return (uint8) (ItemPointerGetOffsetNumber(&sequence_tuple(page)->t_ctid) >> 1);
}

static void
write_followed(Page page, uint8 followed)
{
	ItemPointerSetOffsetNumber(&sequence_tuple(page)->t_ctid, followed << 1 | FirstOffsetNumber);
}

/*
 * Lock and read the extension's mark, unless it is missing or has been altered.
 *
 * The relation lock can make us wait behind other sessions' requests, but we
 * cannot do without it: it keeps the sequence from being dropped or rewritten
 * while we write its page.
 */
static bool
try_to_open(Mark *mark, Oid extension, bool for_update)
{
	Oid relid = registered_relation(extension);
	Form_pg_sequence_data data;

	mark->for_update = for_update;
	mark->relation = OidIsValid(relid) ? try_relation_open(relid, lock_mode(mark)) : NULL;
	if (mark->relation == NULL)
		return false;
	if (!is_unaltered(mark->relation))
	{
		relation_close(mark->relation, lock_mode(mark));
		return false;
	}

	mark->buffer = ReadBuffer(mark->relation, 0);
	LockBuffer(mark->buffer, for_update ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE);
	data = sequence_data(BufferGetPage(mark->buffer));
	mark->unix_ms = Max(data->last_value, 0);
	mark->tag = data->log_cnt;

	/* Our tags are negative.  Without one the server wrote last, and may have lowered it. */
	if (mark->tag >= 0)
		mark->unix_ms = Max(mark->unix_ms, read_copy(BufferGetPage(mark->buffer)));
	mark->was_lowered = data->last_value < mark->unix_ms;
	mark->followed = read_followed(BufferGetPage(mark->buffer));
	return true;
}

/* Lock and read the mark of the extension that "function" belongs to. */
void
mark_open(Mark *mark, Oid function, bool for_update)
{
	if (!try_to_open(mark, getExtensionOfObject(ProcedureRelationId, function), for_update))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("sequence \"%s\" of extension \"ksid\" is missing or has been altered",
					   MARK_NAME),
				errdetail("It must be logged, belong to the extension, and keep its name."));
}

/* Read this database's mark, and keep no lock.  Returns false if there is no sound one. */
bool
mark_peek(Mark *mark)
{
	if (!try_to_open(mark, get_extension_oid("ksid", true), false))
		return false;
	mark_close(mark);
	return true;
}

void
mark_write(Mark *mark, int64 unix_ms, int64 tag)
{
	/*
	 * Log the whole page.  nextval() logs a value other than the one it leaves in
	 * the page, so a difference could be replayed onto the wrong bytes.
	 */
	GenericXLogState *record = GenericXLogStart(mark->relation);
	Page page = GenericXLogRegisterBuffer(record, mark->buffer, GENERIC_XLOG_FULL_IMAGE);
	Form_pg_sequence_data data = sequence_data(page);

	Assert(mark->for_update);

	data->last_value = mark->unix_ms = unix_ms;
	data->log_cnt = mark->tag = tag;
	data->is_called = true;
	write_copy(page, unix_ms);
	write_followed(page, mark->followed);
	GenericXLogFinish(record);
}

/*
 * Unlock the mark.  If it was opened for update, return only once the value
 * seen is durable.  That holds even if we did not write it, since the backend that
 * did may not have flushed it yet.
 */
void
mark_close(Mark *mark)
{
	XLogRecPtr lsn = mark->for_update ? PageGetLSN(BufferGetPage(mark->buffer)) : InvalidXLogRecPtr;

	UnlockReleaseBuffer(mark->buffer);
	relation_close(mark->relation, lock_mode(mark));

	if (!XLogRecPtrIsInvalid(lsn))
	{
		XLogFlush(lsn);
		wait_for_standbys(lsn);
	}
}
