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
 *
 * Nor may a horizon be given while sessions may be running two versions of this
 * library, as after new files were installed under a running server.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "access/twophase.h"
#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "feed/registry.h"
#include "server.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* Every version's library finds the same anchor, so its name and layout are permanent. */
#define REGISTRY_NAME "ksid horizon"

typedef struct Anchor
{
	dsm_handle handle;		/* guarded by AddinShmemInitLock; see scramble() */
	pg_atomic_uint32 state; /* REGISTRY_VERSION for as long as horizons can be given */
} Anchor;

/* Raise this by two whenever the registry's layout or meaning changes. */
#define REGISTRY_VERSION 3

/* The state once some backend may have made IDs without a hold. */
#define INCOMPLETE 1

static Anchor *anchor;
static Registry *attached_registry;
static shmem_startup_hook_type previous_startup_hook;

/*
 * Another version's library must not write to our segment.  From the handle as we
 * store it, that finds no segment, and says so in the anchor as any backend would.
 */
static dsm_handle
scramble(dsm_handle handle)
{
	return handle ^ REGISTRY_VERSION;
}

/* The caller holds AddinShmemInitLock. */
static void
attach_anchor(void)
{
	bool found;

	anchor = ShmemInitStruct(REGISTRY_NAME, sizeof(Anchor), &found);
	if (!found)
	{
		anchor->handle = scramble(DSM_HANDLE_INVALID);
		pg_atomic_init_u32(&anchor->state, REGISTRY_VERSION);
	}
}

/* A transaction that was prepared before a restart may have made IDs, and has lost its hold. */
static void
doubt_earlier_transactions(Doubt *doubt)
{
	doubt->first_xid = 0;
	doubt->end_xid = max_prepared_xacts > 0 ? next_xid() : 0;
	doubt->only_recovered = true;
	hold_init(&doubt->hold, ANY_DATABASE, PgStartTime, UNKNOWN_FLOOR);
}

static dsm_segment *
create_segment(void)
{
	int nslots = (int) ProcGlobal->allProcCount + max_prepared_xacts;
	Size size =
		add_size(offsetof(Registry, slots), mul_size(nslots, sizeof(Slot) + sizeof(Ceilings)));
	dsm_segment *segment = dsm_create(size, 0);
	Registry *registry = dsm_segment_address(segment);

	registry->tranche = new_tranche(REGISTRY_NAME);
	registry->nslots = nslots;
	LWLockInitialize(&registry->lock, registry->tranche);
	doubt_earlier_transactions(&registry->earlier);
	for (Slot *slot = registry->slots; slot < registry->slots + nslots; slot++)
	{
		pg_atomic_init_u64(&slot->newest, 0);
		LWLockInitialize(&slot->lock, registry->tranche);
		slot->open.pid = 0;
		slot->doubt.end_xid = 0;
		slot->history.length = 0;
	}
	memset(registry_ceilings(registry), 0, nslots * sizeof(Ceilings));

	dsm_pin_segment(segment);
	anchor->handle = scramble(dsm_segment_handle(segment));
	return segment;
}

static void
attach_or_raise(void)
{
	dsm_handle handle;
	dsm_segment *segment;
	Registry *registry;

	if (!IsUnderPostmaster)
		elog(ERROR, "the server is in single-user mode");
	if (anchor == NULL)
		attach_anchor();

	if (pg_atomic_read_u32(&anchor->state) != REGISTRY_VERSION)
		elog(ERROR, "another version of ksid has run, or a session could not attach");

	handle = scramble(anchor->handle);
	segment = handle == DSM_HANDLE_INVALID ? create_segment() : dsm_attach(handle);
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

	/* This can raise an error that is not ours to catch. */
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
			: "Restart the server. If ksid has not been upgraded since it started, first make sure that it can use dynamic shared memory.");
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
		if (anchor == NULL || pg_atomic_exchange_u32(&anchor->state, INCOMPLETE) != INCOMPLETE)
			ereport(anchor == NULL ? DEBUG1 : LOG,
					errmsg("ksid's horizons are unavailable until the server restarts: %s", failure),
					errhint_restart());
		gave_up = true;
	}
	return attached_registry;
}

/* A reader must call this after it has published its ceiling, as it must to read a slot. */
Registry *
registry_for_reading(void)
{
	const char *failure = attached_registry == NULL ? try_to_attach() : NULL;

	if (failure != NULL || pg_atomic_read_u32(&anchor->state) != REGISTRY_VERSION)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the horizon is unavailable until the server restarts"),
				failure != NULL ?
				errdetail("Its shared memory could not be set up: %s.", failure) :
				errdetail("A session may have generated IDs with another version of ksid, or without access to its shared memory."),
				errhint_restart());
	return attached_registry;
}

/* Was this library's file installed after the server started? */
static bool
library_is_newer_than_server(void)
{
	Dl_info library;
	struct stat file;

	if (dladdr(&anchor, &library) == 0 || stat(library.dli_fname, &file) != 0)
		return true;
	return time_t_to_timestamptz(file.st_ctime) + file.st_ctim.tv_nsec / 1000 > PgStartTime;
}

/*
 * An update script calls this.  A session that still has the library from before
 * can make IDs that leave no trace in the anchor.
 */
PG_FUNCTION_INFO_V1(ksid_note_update);
Datum
ksid_note_update(PG_FUNCTION_ARGS)
{
	if (library_is_newer_than_server())
	{
		if (registry_for_writing() != NULL)
			pg_atomic_write_u32(&anchor->state, INCOMPLETE);
		ereport(WARNING,
				errmsg("ksid's horizons are unavailable until the server restarts"),
				errdetail("Sessions may still be running the version of ksid from before."));
	}
	PG_RETURN_VOID();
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
