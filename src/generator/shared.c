/*
 * shared.c
 *		Attaching to the generators' state, without preloading.
 *
 * The segment is found by name, and outlives an upgrade of the library on a
 * running server, so that IDs stay in order.  A release that changes SharedState
 * must change the name too.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "generator/shared.h"
#include "server.h"

#ifdef HAVE_NAMED_DSM_SEGMENTS
#include "storage/dsm_registry.h"
#endif

#define SEGMENT_NAME "ksid"

SharedState *attached_state;

/* This must not raise an error, which would leave the segment half made. */
static void
initialize(SEGMENT_INIT_PARAMETERS)
{
	SharedState *state = memset(segment, 0, sizeof(SharedState));

	for (int i = 0; i < ORDERED_GENERATORS; i++)
		pg_atomic_init_u64(&state->ordered[i].c.state, 0);
	pg_atomic_init_u64(&state->tag, 0);
	for (int i = 0; i < SEQUENCE_SHAPES; i++)
	{
		pg_atomic_init_u64(&state->sequences[i].state, 0);
		pg_atomic_init_u64(&state->sequences[i].carried_at, 0);
	}
	SpinLockInit(&state->monotonic_lock);
}

#ifdef HAVE_NAMED_DSM_SEGMENTS

void
attach_shared_state(void)
{
	bool found;

	attached_state = get_named_segment(SEGMENT_NAME, sizeof(SharedState), initialize, &found);
}

void
install_shared_state_hook(void)
{
}

#else

static shmem_startup_hook_type previous_startup_hook;

static void
explain_shortage(void *arg)
{
	if (geterrcode() == ERRCODE_OUT_OF_MEMORY)
		errhint(
			"The lock table may have used up the spare shared memory. Restart the server, and add ksid to shared_preload_libraries to prevent this.");
}

/* Without preloading, the state has to fit in the spare space of the main segment. */
void
attach_shared_state(void)
{
	ErrorContextCallback callback = {.previous = error_context_stack, .callback = explain_shortage};
	SharedState *state;
	bool found;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	error_context_stack = &callback;
	state = ShmemInitStruct(SEGMENT_NAME, sizeof(SharedState), &found);
	error_context_stack = callback.previous;
	if (!found)
		initialize(state);
	LWLockRelease(AddinShmemInitLock);

	attached_state = state;
}

static void
attach_at_startup(void)
{
	if (previous_startup_hook)
		previous_startup_hook();
	attach_shared_state();
}

/* If preloaded, claim the space before the lock table can. */
void
install_shared_state_hook(void)
{
	if (process_shared_preload_libraries_in_progress)
	{
		previous_startup_hook = shmem_startup_hook;
		shmem_startup_hook = attach_at_startup;
	}
}

#endif
