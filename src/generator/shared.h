/*
 * shared.h
 *		The generators' state in shared memory.
 */
#ifndef KSID_SHARED_H
#define KSID_SHARED_H

#include "port/atomics.h"
#include "storage/spin.h"

#include "core/counter.h"

typedef enum OrderedSlot
{
	SLOT_ULID,
	SLOT_KSUID,
	SLOT_UUIDV6,
	SLOT_UUIDV7,
	SLOT_UUIDV8,
	SLOT_SIMPLEFLAKE,
	ORDERED_SLOTS
} OrderedSlot;

/* Padded, so that busy generators do not fight over a cache line. */
typedef union OrderedCounter
{
	struct
	{
		pg_atomic_uint64 state;
		bool seeded; /* until then, the state says nothing about the clock */
	} c;
	char pad[PG_CACHE_LINE_SIZE];
} OrderedCounter;

typedef struct SequenceCounter
{
	pg_atomic_uint64 state;
	pg_atomic_uint64 carried_at; /* the clock's tick at the last carry */
} SequenceCounter;

/* One for the whole server, of fixed size; empty after every crash. */
typedef struct SharedState
{
	OrderedCounter ordered[ORDERED_SLOTS];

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
