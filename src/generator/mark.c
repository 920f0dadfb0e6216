/*
 * mark.c
 *		The durable mark: a time that no Snowflake or Flake has reached.
 *
 * The mark is the value of the sequence ksid_mark, so that replication, pg_dump
 * and pg_upgrade carry it, as they would not a file.  But it is never written
 * with setval(), whose WAL is flushed only at commit, after the IDs have been
 * seen.  setval() would also need a privilege, set currval(), keep its lock,
 * and fail in read-only transactions and parallel workers.
 *
 * The tag is kept in the sequence's log_cnt, which setval() zeroes.
 */
#include "postgres.h"

#include "access/generic_xlog.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "commands/sequence.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/bufmgr.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "generator/mark.h"

#define MARK_NAME "ksid_mark"

static LOCKMODE
lock_mode(const Mark *mark)
{
	return mark->for_update ? RowExclusiveLock : AccessShareLock;
}

static Oid
function_owner(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	owner = ((Form_pg_proc) GETSTRUCT(tuple))->proowner;
	ReleaseSysCache(tuple);
	return owner;
}

/*
 * We write the page without a permission check, so it must be ours.  The owner
 * of the extension can add a sequence of their own to it, hence both tests.
 */
static bool
is_our_sequence(Relation relation, Oid function)
{
	Oid extension = getExtensionOfObject(ProcedureRelationId, function);

	return relation->rd_rel->relkind == RELKIND_SEQUENCE && RelationIsPermanent(relation) &&
		   OidIsValid(extension) &&
		   getExtensionOfObject(RelationRelationId, RelationGetRelid(relation)) == extension &&
		   relation->rd_rel->relowner == function_owner(function);
}

static Form_pg_sequence_data
sequence_data(Page page)
{
	HeapTupleHeader tuple =
		(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, FirstOffsetNumber));

	return (Form_pg_sequence_data) ((char *) tuple + tuple->t_hoff);
}

/*
 * Lock and read the mark.  It is sought beside the calling function, which
 * works whatever the search path is and after ALTER EXTENSION SET SCHEMA.
 */
void
mark_open(Mark *mark, Oid function, bool for_update)
{
	Oid relid = get_relname_relid(MARK_NAME, get_func_namespace(function));
	Form_pg_sequence_data data;

	mark->for_update = for_update;
	mark->relation = OidIsValid(relid) ? try_relation_open(relid, lock_mode(mark)) : NULL;
	if (mark->relation == NULL || !is_our_sequence(mark->relation, function))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("sequence \"%s\" of extension \"ksid\" is missing or has been altered",
				   MARK_NAME),
			errdetail(
				"It must be logged, belong to the extension, and have the schema and owner of the extension's functions."));

	mark->buffer = ReadBuffer(mark->relation, 0);
	LockBuffer(mark->buffer, for_update ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE);
	data = sequence_data(BufferGetPage(mark->buffer));
	mark->unix_ms = Max(data->last_value, 0);
	mark->tag = data->log_cnt;
}

void
mark_write(Mark *mark, int64 unix_ms, int64 tag)
{
	/* Not a delta: after nextval(), the page in WAL differs from ours. */
	GenericXLogState *record = GenericXLogStart(mark->relation);
	Form_pg_sequence_data data =
		sequence_data(GenericXLogRegisterBuffer(record, mark->buffer, GENERIC_XLOG_FULL_IMAGE));

	Assert(mark->for_update);

	data->last_value = mark->unix_ms = unix_ms;
	data->log_cnt = mark->tag = tag;
	data->is_called = true;
	GenericXLogFinish(record);
}

/*
 * The shared flag comes first because this backend does not reread its
 * configuration while it waits.  Minor releases of May 2025 changed its form.
 */
static bool
synchronous_standbys_defined(void)
{
#ifdef SYNC_STANDBY_INIT
	if (!(WalSndCtl->sync_standbys_status & SYNC_STANDBY_INIT))
		return SyncRepStandbyNames != NULL && SyncRepStandbyNames[0] != '\0';
	return (WalSndCtl->sync_standbys_status & SYNC_STANDBY_DEFINED) != 0;
#else
	return WalSndCtl->sync_standbys_defined;
#endif
}

/*
 * SyncRepWaitForLSN() is made for a commit that has already happened: when
 * cancelled, it warns and goes on.  Here no ID must come out instead.
 */
static void
wait_for_standbys(XLogRecPtr lsn)
{
	int mode = synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_WRITE ? SYNC_REP_WAIT_WRITE
																	 : SYNC_REP_WAIT_FLUSH;

	while (SyncRepRequested())
	{
		bool done;

		LWLockAcquire(SyncRepLock, LW_SHARED);
		done = !synchronous_standbys_defined() || WalSndCtl->lsn[mode] >= lsn;
		LWLockRelease(SyncRepLock);
		if (done)
			break;

		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1,
						 WAIT_EVENT_SYNC_REP);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

/*
 * Unlock the mark.  If it was opened for update, return only once the value
 * seen is durable, since whoever wrote it may still be on the way to a flush.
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
