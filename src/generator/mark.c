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

#include "access/genam.h"
#include "access/generic_xlog.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_proc.h"
#include "commands/sequence.h"
#include "storage/bufmgr.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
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
 * We write the page without a permission check, so it must be ours.  Membership
 * proves too little: whoever installed the extension can add objects to it, but
 * cannot register them for dumping.
 */
static bool
is_registered(Oid relid, Oid extension)
{
	Relation catalog = relation_open(ExtensionRelationId, AccessShareLock);
	HeapTuple tuple;
	ScanKeyData key;
	SysScanDesc scan;
	Datum config = 0;
	bool isnull = true;
	bool registered = false;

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

		registered = ARR_NDIM(relids) == 1 && *(const Oid *) ARR_DATA_PTR(relids) == relid;
	}

	systable_endscan(scan);
	relation_close(catalog, AccessShareLock);
	return registered;
}

static bool
is_our_sequence(Relation relation, Oid function)
{
	return relation->rd_rel->relkind == RELKIND_SEQUENCE && RelationIsPermanent(relation) &&
		   is_registered(RelationGetRelid(relation),
						 getExtensionOfObject(ProcedureRelationId, function));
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
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("sequence \"%s\" of extension \"ksid\" is missing or has been altered",
					   MARK_NAME),
				errdetail("It must be logged, belong to the extension, and be in the schema of the extension's functions."));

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
