/*
 * slot.c
 *		Changing one process's slot in the registry of holds.
 *
 * Each slot has a lock of its own, so one committing transaction never waits for
 * another.  It can wait only for a reader that is looking at this very slot.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/procarray.h"
#include "utils/timestamp.h"

#include "feed/slot.h"
#include "server.h"

/* Every change to a slot ends here.  Releasing the lock is a full memory barrier. */
static void
publish_and_unlock(Slot *slot)
{
	const History *history = &slot->history;
	uint64 newest = history->length > 0 ? history->entries[history->length - 1].xid : 0;

	if (slot->open.pid != 0 || slot->doubt.end_xid != 0)
		newest = SLOT_IS_BUSY;
	pg_atomic_write_u64(&slot->newest, newest);
	LWLockRelease(&slot->lock);
}

/* Condense what no snapshot, present or future, can be bound by any more. */
static void
tidy(Slot *slot)
{
	TransactionId oldest = GetOldestNonRemovableTransactionId(NULL);
	uint64 oldest_xmin = widen_xid(oldest, next_xid());

	history_compact(&slot->history, oldest_xmin);
	if (slot->doubt.end_xid <= oldest_xmin)
		slot->doubt.end_xid = 0;
}

static void
make_room(Slot *slot)
{
	if (slot->history.length == HISTORY_CAPACITY)
		tidy(slot);
}

static void
append(Slot *slot, uint64 xid, const Hold *hold)
{
	PastHold *entry = &slot->history.entries[slot->history.length++];

	Assert(slot->history.length <= HISTORY_CAPACITY);
	entry->xid = xid;
	entry->hold = *hold;
}

/*
 * Has the transaction ended without closing its hold?  That happens when only its
 * parallel workers made IDs.  The leader may not even have loaded this library.
 */
static bool
is_abandoned(const Slot *slot, const volatile PGPROC *proc)
{
	const OpenHold *open = &slot->open;

	return open->pid != 0 && !open->attended &&
		   (proc->pid != open->pid || proc_lxid(proc) != open->lxid);
}

/* Nobody recorded the transaction's xid, but as it has ended, any xid was assigned by now. */
static void
turn_into_doubt(Slot *slot)
{
	Doubt *doubt = &slot->doubt;

	if (doubt->end_xid != 0)
		tidy(slot);
	if (doubt->end_xid != 0)
		hold_merge(&doubt->hold, &slot->open.hold);
	else
		*doubt = (Doubt){.first_xid = slot->open.least_xid, .hold = slot->open.hold};
	doubt->end_xid = next_xid();
	slot->open.pid = 0;
}

/* Hold the horizon for the present transaction of "proc", which is us or our parallel leader. */
void
slot_lower_floor(Slot *slot, const PGPROC *proc, Generator generator, Position floor)
{
	OpenHold *open = &slot->open;

	LWLockAcquire(&slot->lock, LW_EXCLUSIVE);
	if (is_abandoned(slot, proc))
		turn_into_doubt(slot);

	if (open->pid == 0)
	{
		open->pid = proc->pid;
		open->lxid = proc_lxid(proc);
		open->attended = false;
		hold_init(&open->hold, MyDatabaseId, GetCurrentTimestamp(), NO_FLOOR);
		if (proc != MyProc)
		{
			uint64 xid = U64FromFullTransactionId(GetTopFullTransactionIdIfAny());

			open->least_xid = xid != 0 ? xid : next_xid();
		}

		/* Do this now, so that the commit needs no lock that other backends use. */
		make_room(slot);
	}
	open->attended |= proc == MyProc;
	open->hold.floors[generator] = position_min(open->hold.floors[generator], floor);
	publish_and_unlock(slot);
}

/* Leave the open hold to the snapshots that cannot see "xid", or to none if that is 0. */
void
slot_close(Slot *slot, uint64 xid)
{
	LWLockAcquire(&slot->lock, LW_EXCLUSIVE);
	if (xid != 0)
		append(slot, xid, &slot->open.hold);
	slot->open.pid = 0;
	publish_and_unlock(slot);
}

/*
 * Move the open hold to the slot of a prepared transaction.
 *
 * Readers go through the slots in order, and those of prepared transactions come
 * last.  So if the hold is added there first, no reader can miss it in both.
 */
void
slot_hand_over(Slot *slot, Slot *prepared, uint64 xid)
{
	Assert(slot < prepared);

	/* Reading the hold needs no lock: it is attended, and any workers have finished. */
	LWLockAcquire(&prepared->lock, LW_EXCLUSIVE);
	make_room(prepared);
	append(prepared, xid, &slot->open.hold);
	publish_and_unlock(prepared);

	slot_close(slot, 0);
}

/* The caller releases the lock.  An open hold that it finds is a running transaction's. */
void
slot_lock_for_reading(Slot *slot, const PGPROC *proc)
{
	LWLockAcquire(&slot->lock, LW_SHARED);
	if (is_abandoned(slot, proc))
	{
		LWLockRelease(&slot->lock);
		LWLockAcquire(&slot->lock, LW_EXCLUSIVE);

		/* The slot stays busy, so there is nothing to publish. */
		if (is_abandoned(slot, proc))
			turn_into_doubt(slot);
	}
}
