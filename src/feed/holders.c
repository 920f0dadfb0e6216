/*
 * holders.c
 *		ksid_horizon_holders(): the transactions that hold this database's horizons back.
 */
#include "postgres.h"

#include "access/twophase.h"
#include "access/xlog.h"
#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/procarray.h"
#include "utils/acl.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "feed/slot.h"
#include "feed/snapshot.h"
#include "server.h"

/* This sorts after every real time. */
#define HIDDEN_SINCE DT_NOEND

typedef struct Holder
{
	int pid; /* 0 for a prepared transaction */
	Oid role;
	TimestampTz since;
} Holder;

/* An xid from before a wraparound would be taken for one that has yet to finish. */
static bool
is_running(uint64 xid)
{
	return next_xid() - xid <= PG_INT32_MAX && TransactionIdIsInProgress((TransactionId) xid);
}

/* Does the slot's transaction hold us back?  Also adds a copy of any doubt to *doubts. */
static bool
read_slot(Slot *slot, const PGPROC *proc, Holder *holder, List **doubts)
{
	const History *history = &slot->history;
	const Hold *hold = NULL;
	uint64 xid = 0;
	bool in_this_database;
	Doubt doubt;

	slot_lock_for_reading(slot, proc);
	if (slot->open.pid != 0)
		hold = &slot->open.hold;
	else if (history->length > 0)
	{
		/* The transaction may be prepared, or still committing. */
		hold = &history->entries[history->length - 1].hold;
		xid = history->entries[history->length - 1].xid;
	}
	in_this_database = hold != NULL && hold->database == MyDatabaseId;
	if (in_this_database)
		*holder = (Holder){proc->pid, proc->roleId, hold->since};
	doubt = slot->doubt;
	LWLockRelease(&slot->lock);

	if (doubt.end_xid != 0 &&
		(doubt.hold.database == MyDatabaseId || doubt.hold.database == ANY_DATABASE))
		*doubts = lappend(*doubts, memcpy(palloc(sizeof(Doubt)), &doubt, sizeof(Doubt)));
	return in_this_database && (xid == 0 || is_running(xid));
}

/* Does this prepared transaction hold us back because it might have made IDs? */
static bool
read_doubted(const PGPROC *prepared, Holder *holder, const List *doubts)
{
	bool doubted = false;
	uint64 xid;
	ListCell *cell;

	LWLockAcquire(TwoPhaseStateLock, LW_SHARED);
	xid = widen_xid(prepared->xid, next_xid());
	foreach(cell, doubts)
	{
		const Doubt *doubt = lfirst(cell);

		if (!doubted && doubt_includes_prepared(doubt, prepared, xid))
		{
			*holder = (Holder){0, prepared->roleId, doubt->hold.since};
			doubted = true;
		}
	}
	LWLockRelease(TwoPhaseStateLock);
	return doubted && is_running(xid);
}

/* This is the rule of pg_stat_activity for a session's xact_start. */
static bool
may_see_times_of(Oid role)
{
	return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
		   has_privs_of_role(GetUserId(), role);
}

static int
compare_holders(const void *left, const void *right)
{
	const Holder *a = left;
	const Holder *b = right;

	if (a->since != b->since)
		return a->since < b->since ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

/* Returns how many there are.  "holders" has room for one in each slot. */
static int
find_holders(Registry *registry, Holder *holders)
{
	List *doubts = list_make1(&registry->earlier);
	int count = 0;

	/* The slots of prepared transactions come last, when all doubts are known. */
	for (int i = 0; i < registry->nslots; i++)
	{
		const PGPROC *proc = &ProcGlobal->allProcs[i];
		Holder *holder = &holders[count];

		if (read_slot(&registry->slots[i], proc, holder, &doubts) ||
			(proc >= PreparedXactProcs && read_doubted(proc, holder, doubts)))
		{
			if (!may_see_times_of(holder->role))
				holder->since = HIDDEN_SINCE;
			count++;
		}
	}
	qsort(holders, count, sizeof(Holder), compare_holders);
	return count;
}

PG_FUNCTION_INFO_V1(ksid_horizon_holders);
Datum
ksid_horizon_holders(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	Registry *registry;
	Holder *holders;
	int count;

	InitMaterializedSRF(fcinfo, 0);

	/* A standby has no horizon to hold, and monitoring should not fail there. */
	if (RecoveryInProgress())
		return (Datum) 0;

	registry = registry_for_reading();
	holders = palloc(registry->nslots * sizeof(Holder));
	count = find_holders(registry, holders);
	for (const Holder *holder = holders; holder < holders + count; holder++)
	{
		Datum values[] = {Int32GetDatum(holder->pid), TimestampTzGetDatum(holder->since)};
		bool nulls[] = {holder->pid == 0, holder->since == HIDDEN_SINCE};

		tuplestore_putvalues(set->setResult, set->setDesc, values, nulls);
	}
	return (Datum) 0;
}
