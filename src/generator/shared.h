/*
 * shared.h
 *		The generators' state in shared memory.
 */
#ifndef KSID_SHARED_H
#define KSID_SHARED_H

#include "port/atomics.h"
#include "storage/spin.h"

#include "core/counter.h"

/* Padded, so that busy generators do not fight over a cache line. */
typedef union OrderedCounter
{
	struct
	{
		pg_atomic_uint64 state;
		bool seeded; /* until this is set, a state that seems ahead means nothing */
	} c;
	char pad[PG_CACHE_LINE_SIZE];
} OrderedCounter;

typedef struct SequenceCounter
{
	pg_atomic_uint64 state;
	pg_atomic_uint64 carried_at; /* the clock's tick at the last carry */
} SequenceCounter;

/* There is one of these for the whole server.  It is empty after every restart or crash. */
typedef struct SharedState
{
	OrderedCounter ordered[ORDERED_GENERATORS];

	pg_atomic_uint64 tag; /* see lease.c; 0 until first needed */
	SequenceCounter sequences[SEQUENCE_SHAPES];

	slock_t monotonic_lock;
	Monotonic monotonic;
} SharedState;

extern SharedState *attached_state;

extern void attach_shared_state(void);
extern void install_shared_state_hook(void);

static inline SharedState *
shared_state(void)
{
	if (unlikely(attached_state == NULL))
		attach_shared_state();
	return attached_state;
}

#endif /* KSID_SHARED_H */
