/*
 * hold.c
 *		The present transaction's hold on the horizon.
 *
 * A hold lasts until the top-level transaction ends.  Rolling back to a savepoint
 * does not release it, since an ID made after the savepoint may live on in a
 * variable.  A backend that exits aborts its transaction first, and so comes here.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/twophase.h"
#include "access/xact.h"
#include "access/xlog.h"

#include "feed/ceiling.h"
#include "feed/hold.h"
#include "feed/slot.h"
#include "server.h"

Position hold_thresholds[GENERATORS];

/* This is set from a transaction's first ID until its hold is closed. */
static bool generating;

/* This is our own slot while it has a hold for us to close, and otherwise NULL. */
static Slot *attended_slot;

static void
forget_thresholds(void)
{
	for (int i = 0; i < GENERATORS; i++)
		hold_thresholds[i] = NO_FLOOR;
}

/* This also runs after the commit, and during an abort, so it must not raise an error. */
static void
close_hold(XactEvent event, void *arg)
{
	uint64 xid;

	if (!generating)
		return;
	xid = U64FromFullTransactionId(GetTopFullTransactionIdIfAny());

	switch (event)
	{
		case XACT_EVENT_PRE_COMMIT:

			/*
			 * Once the hold is filed under the xid, it ends at the very instant at which
			 * the commit becomes visible.  A listener that has been notified can thus
			 * never find it still in place.  Without an xid, wait: one may yet be assigned.
			 */
			if (xid == 0)
				return;
			break;
		case XACT_EVENT_COMMIT:
		case XACT_EVENT_PREPARE:
			break;
		case XACT_EVENT_ABORT:
		case XACT_EVENT_PARALLEL_COMMIT:
		case XACT_EVENT_PARALLEL_ABORT:
			xid = 0;
			break;
		case XACT_EVENT_PRE_PREPARE:
		case XACT_EVENT_PARALLEL_PRE_COMMIT:
			return;
	}

	if (attended_slot != NULL && event == XACT_EVENT_PREPARE)
	{
		/* The prepared transaction is still locked by us, so nobody can have finished it. */
		PGPROC *prepared = own_prepared_proc();

		slot_hand_over(attended_slot, slot_of(registry_for_writing(), prepared), xid);
	}
	else if (attended_slot != NULL)
		slot_close(attended_slot, xid);

	/* If another extension's callback makes an ID before the commit, that opens a new hold. */
	attended_slot = NULL;
	generating = false;
	forget_thresholds();
}

/*
 * Keep the generator's horizon at or below "floor" until this transaction is visible.
 *
 * A reader that came too early to see the hold may have passed the floor.  So this
 * returns the least position that the transaction's IDs may have from now on.
 */
Position
hold_lower(Generator generator, Position floor)
{
	Registry *registry;

	generating = true;

	/* A transaction that began on a standby can never write, even after a promotion. */
	registry = RecoveryInProgress() ? NULL : registry_for_writing();
	if (registry != NULL)
	{
		/* A parallel worker's IDs are committed by its leader, long after the worker has gone. */
		PGPROC *proc = IsParallelWorker() ? MyProc->lockGroupLeader : MyProc;
		Slot *slot = slot_of(registry, proc);

		slot_lower_floor(slot, proc, generator, floor);
		if (proc == MyProc)
			attended_slot = slot;
	}
	hold_thresholds[generator] = position_max(floor, highest_ceiling(generator));
	return hold_thresholds[generator];
}

void
install_hold_callback(void)
{
	forget_thresholds();
	RegisterXactCallback(close_hold, NULL);
}
