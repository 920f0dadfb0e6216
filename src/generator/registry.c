/*
 * registry.c
 *		Attaching to the registry of holds, without preloading.
 *
 * The registry is too large for the spare space of the main segment, so it is a
 * dynamic segment, whose handle is in a small "anchor" in the main one.
 *
 * IDs must keep coming if either cannot be had, and then no horizon may be given,
 * since it would overlook those IDs.  A backend that cannot have the dynamic
 * segment says so in the anchor.  One that cannot have the anchor need not tell
 * anyone: spare space is never given back, so no other backend will have it either.
 * GetNamedDSMSegment() would leave no such way to make a failure known.
 */
#include "postgres.h"

#include "access/twophase.h"
#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "generator/registry.h"
#include "generator/shared.h"
#include "server.h"

/* Like SharedState, these outlive an upgrade.  A new layout needs a new name. */
#define REGISTRY_NAME "ksid horizon"

typedef struct Anchor
{
	dsm_handle handle;			 /* guarded by AddinShmemInitLock */
	pg_atomic_uint32 incomplete; /* some backend has made IDs without a hold */
} Anchor;

static Anchor *anchor;
static Registry *attached_registry;
static shmem_startup_hook_type previous_startup_hook;

/* The caller holds AddinShmemInitLock. */
static void
attach_anchor(void)
{
	bool found;

	anchor = ShmemInitStruct(REGISTRY_NAME, sizeof(Anchor), &found);
	if (!found)
	{
		anchor->handle = DSM_HANDLE_INVALID;
		pg_atomic_init_u32(&anchor->incomplete, 0);
	}
}

/*
 * This library makes the registry before it returns any ID.  But a transaction
 * may have made IDs earlier if it was prepared before a restart, or if version
 * 1.0.0 has run since, in which case that made SharedState.
 */
static void
doubt_earlier_transactions(Doubt *doubt)
{
	bool after_upgrade = shared_state_was_found();

	doubt->first_xid = 0;
	doubt->end_xid = after_upgrade || max_prepared_xacts > 0 ? next_xid() : 0;
	doubt->only_recovered = !after_upgrade;
	hold_init(&doubt->hold, ANY_DATABASE, PgStartTime, UNKNOWN_FLOOR);
}

static dsm_segment *
create_segment(void)
{
	int nslots = (int) ProcGlobal->allProcCount + max_prepared_xacts;
	Size size = add_size(offsetof(Registry, slots), mul_size(nslots, sizeof(Slot)));
	dsm_segment *segment = dsm_create(size, 0);
	Registry *registry = dsm_segment_address(segment);

	registry->tranche = new_tranche(REGISTRY_NAME);
	registry->nslots = nslots;
	doubt_earlier_transactions(&registry->earlier);
	for (Slot *slot = registry->slots; slot < registry->slots + nslots; slot++)
	{
		pg_atomic_init_u64(&slot->newest, 0);
		LWLockInitialize(&slot->lock, registry->tranche);
		slot->open.pid = 0;
		slot->doubt.end_xid = 0;
		slot->history.length = 0;
	}

	dsm_pin_segment(segment);
	anchor->handle = dsm_segment_handle(segment);
	return segment;
}

static void
attach_or_raise(void)
{
	dsm_segment *segment;
	Registry *registry;

	if (!IsUnderPostmaster)
		elog(ERROR, "the server is in single-user mode");
	if (anchor == NULL)
		attach_anchor();

	segment = anchor->handle == DSM_HANDLE_INVALID ? create_segment() : dsm_attach(anchor->handle);
	if (segment == NULL)
		elog(ERROR, "could not map dynamic shared memory segment");

	dsm_pin_mapping(segment);
	registry = dsm_segment_address(segment);
	name_tranche(registry->tranche, REGISTRY_NAME);
	attached_registry = registry;
}

/*
 * Return NULL on success, or else the message of the error.
 *
 * A subtransaction would be the usual way to survive an error, but cannot start
 * during a parallel query.  We can do without one here: our lock keeps interrupts
 * out, and the caller holds no lightweight lock, so all of those can be released.
 */
static const char *
try_to_attach(void)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ResourceOwner attempt;
	const char *volatile failure = NULL;
	uint32 interrupt_holdoff = InterruptHoldoffCount;

	/* These can raise errors that are not ours to catch. */
	(void) shared_state();
	attempt = ResourceOwnerCreate(owner, REGISTRY_NAME);

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	CurrentResourceOwner = attempt;
	PG_TRY();
	{
		attach_or_raise();
		LWLockRelease(AddinShmemInitLock);
	}
	PG_CATCH();
	{
		/* From version 19, ShmemInitStruct() fails with a private lock held. */
		LWLockReleaseAll();

		/* Raising an error zeroes this count. */
		InterruptHoldoffCount = interrupt_holdoff;
		CurrentResourceOwner = owner;
		MemoryContextSwitchTo(context);
		failure = CopyErrorData()->message;
		FlushErrorState();
	}
	PG_END_TRY();
	CurrentResourceOwner = owner;

	/* A segment that was left half attached would make every later attempt fail. */
	ResourceOwnerRelease(attempt, RESOURCE_RELEASE_BEFORE_LOCKS, false, false);
	ResourceOwnerDelete(attempt);
	return failure;
}

static int
errhint_restart(void)
{
	return errhint(
		anchor == NULL && IsUnderPostmaster
			? "The lock table may have used up the spare shared memory. Restart the server, and add ksid to shared_preload_libraries to prevent this."
			: "Make sure that the server can use dynamic shared memory, and restart it.");
}

/* If this returns NULL, the caller may go on without a hold: readers will raise an error. */
Registry *
registry_for_writing(void)
{
	static bool gave_up;
	const char *failure;

	if (likely(attached_registry != NULL) || gave_up)
		return attached_registry;

	failure = try_to_attach();
	if (failure != NULL)
	{
		if (anchor == NULL || pg_atomic_exchange_u32(&anchor->incomplete, 1) == 0)
			ereport(anchor == NULL ? DEBUG1 : LOG,
					errmsg("ksid's horizons are unavailable until the server restarts: %s", failure),
					errhint_restart());
		gave_up = true;
	}
	return attached_registry;
}

/* A reader must call this after it has claimed its ceiling, as it must to read a slot. */
Registry *
registry_for_reading(void)
{
	const char *failure = attached_registry == NULL ? try_to_attach() : NULL;

	if (failure != NULL || pg_atomic_read_u32(&anchor->incomplete) != 0)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the horizon is unavailable"),
				failure != NULL ?
				errdetail("Its shared memory could not be set up: %s.", failure) :
				errdetail("A session has generated IDs without access to its shared memory."),
				errhint_restart());
	return attached_registry;
}

static void
attach_at_startup(void)
{
	if (previous_startup_hook)
		previous_startup_hook();

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	attach_anchor();
	LWLockRelease(AddinShmemInitLock);
}

/* If preloaded, claim the anchor's space before the lock table can. */
void
install_registry_hook(void)
{
	if (process_shared_preload_libraries_in_progress)
	{
		previous_startup_hook = shmem_startup_hook;
		shmem_startup_hook = attach_at_startup;
	}
}
