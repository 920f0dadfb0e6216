/*
 * snapshot.c
 *		Which holds bind a snapshot.
 *
 * It is not enough to look at the transactions that are running now.  One that has
 * committed since the snapshot was taken is just as invisible to it.
 */
#include "postgres.h"

#include "access/twophase.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/procarray.h"

#include "feed/slot.h"
#include "feed/snapshot.h"
#include "server.h"

/* A snapshot, with its bounds in 64 bits. */
typedef struct View
{
	Snapshot snapshot;
	uint64 xmin;
	uint64 xmax;
	uint64 own_xid; /* a snapshot does not list its own transaction as running */
} View;

/*
 * Had this top-level transaction ended when the snapshot was taken?  Unlike
 * XidInMVCCSnapshot(), this never reads pg_subtrans, so it can run under a slot's lock.
 */
static bool
sees(const View *view, uint64 xid)
{
	if (xid < view->xmin)
		return true;
	if (xid >= view->xmax || xid == view->own_xid)
		return false;
	for (uint32 i = 0; i < view->snapshot->xcnt; i++)
	{
		if (view->snapshot->xip[i] == (TransactionId) xid)
			return false;
	}
	return true;
}

/* Could this prepared transaction be the doubted one?  The caller holds TwoPhaseStateLock. */
bool
doubt_includes_prepared(const Doubt *doubt, const PGPROC *prepared, uint64 xid)
{
	return xid >= doubt->first_xid && xid < doubt->end_xid &&
		   prepared->databaseId == MyDatabaseId &&
		   (!doubt->only_recovered || proc_is_recovered(prepared));
}

/* The doubted transaction has left its backend, so it is either prepared or finished. */
static bool
doubt_includes(const Doubt *doubt, uint64 xid)
{
	const PGPROC *prepared = NULL;
	bool included = false;

	if (xid < doubt->first_xid || xid >= doubt->end_xid ||
		!TransactionIdIsNormal((TransactionId) xid))
		return false;

	LWLockAcquire(TwoPhaseStateLock, LW_SHARED);
	for (int i = 0; i < max_prepared_xacts && prepared == NULL; i++)
	{
		if (PreparedXactProcs[i].xid == (TransactionId) xid)
		{
			prepared = &PreparedXactProcs[i];
			included = doubt_includes_prepared(doubt, prepared, xid);
		}
	}
	LWLockRelease(TwoPhaseStateLock);

	return prepared != NULL ? included : !TransactionIdIsInProgress((TransactionId) xid);
}

/* Could any transaction that the snapshot cannot see be the doubted one? */
static bool
doubt_binds(const Doubt *doubt, const View *view)
{
	if (doubt->end_xid <= view->xmin)
		return false;

	for (uint32 i = 0; i < view->snapshot->xcnt; i++)
	{
		if (doubt_includes(doubt, widen_xid(view->snapshot->xip[i], view->xmax)))
			return true;
	}

	/* This is short, as it ends at the first transaction that has finished. */
	for (uint64 xid = Max(view->xmax, doubt->first_xid); xid < doubt->end_xid; xid++)
	{
		if (doubt_includes(doubt, xid))
			return true;
	}
	return false;
}

static Position
floor_of_doubt(const Doubt *doubt, const View *view, Generator generator)
{
	Position floor = hold_floor(&doubt->hold, MyDatabaseId, generator);

	return floor.time != NO_FLOOR.time && doubt_binds(doubt, view) ? floor : NO_FLOOR;
}

static Position
floor_of_slot(Slot *slot, const PGPROC *proc, const View *view, Generator generator)
{
	const PastHold *entries = slot->history.entries;
	Position floor = NO_FLOOR;
	Doubt doubt;

	slot_lock_for_reading(slot, proc);
	if (slot->open.pid != 0)
		floor = hold_floor(&slot->open.hold, MyDatabaseId, generator);
	for (int i = slot->history.length - 1; i >= 0 && !sees(view, entries[i].xid); i--)
		floor = position_min(floor, hold_floor(&entries[i].hold, MyDatabaseId, generator));

	if (slot->doubt.end_xid <= view->xmin)
	{
		LWLockRelease(&slot->lock);
		return floor;
	}

	/* Settling a doubt takes other locks, which the slot's owner should not wait for. */
	doubt = slot->doubt;
	LWLockRelease(&slot->lock);
	return position_min(floor, floor_of_doubt(&doubt, view, generator));
}

/*
 * The lowest floor of this database's transactions that the snapshot cannot see.
 * The caller has published its ceiling, so any hold that we miss is above that.
 */
Position
lowest_floor(Snapshot snapshot, Generator generator)
{
	Registry *registry = registry_for_reading();
	uint64 next = next_xid();
	View view = {
		.snapshot = snapshot,
		.xmin = widen_xid(snapshot->xmin, next),
		.xmax = widen_xid(snapshot->xmax, next),
		.own_xid = U64FromFullTransactionId(GetTopFullTransactionIdIfAny()),
	};
	Position floor = floor_of_doubt(&registry->earlier, &view, generator);

	for (int i = 0; i < registry->nslots; i++)
	{
		Slot *slot = &registry->slots[i];

		/* slot_hand_over() relies on the slots being read in order. */
		pg_read_barrier();
		if (!sees(&view, pg_atomic_read_u64(&slot->newest)))
			floor = position_min(floor,
								 floor_of_slot(slot, &ProcGlobal->allProcs[i], &view, generator));
	}
	return floor;
}
