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
		bool seeded; /* false until the first ID, when the state is meaningless */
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

/*
 * When the library is replaced on a running server, old and new backends use the
 * same segment.  So the layout must stay that of version 1.0.0, which is spelled
 * out here.  Where 64-bit atomics are emulated, their size is the platform's own.
 */
#ifndef PG_HAVE_ATOMIC_U64_SIMULATION
#define PIN_LAYOUT(value, bytes) \
	StaticAssertDecl((value) == (bytes), "SharedState must keep the layout of version 1.0.0")

PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_ULID].c.state), 0);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_ULID].c.seeded), 8);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_KSUID]), 128);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_UUIDV6]), 256);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_UUIDV7]), 384);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_UUIDV8]), 512);
PIN_LAYOUT(offsetof(SharedState, ordered[GENERATOR_SIMPLEFLAKE]), 640);
PIN_LAYOUT(offsetof(SharedState, tag), 768);
PIN_LAYOUT(offsetof(SharedState, sequences[0].state), 776);
PIN_LAYOUT(offsetof(SharedState, sequences[0].carried_at), 784);
PIN_LAYOUT(offsetof(SharedState, sequences[1]), 792);
PIN_LAYOUT(offsetof(SharedState, monotonic_lock), 1992);
PIN_LAYOUT(offsetof(SharedState, monotonic.unix_ms),
		   TYPEALIGN(MAXIMUM_ALIGNOF, 1992 + sizeof(slock_t)));
PIN_LAYOUT(offsetof(Monotonic, high), 8);
PIN_LAYOUT(offsetof(Monotonic, low), 16);
PIN_LAYOUT(sizeof(SharedState), 2024);
#endif

extern SharedState *attached_state;

extern void attach_shared_state(void);
extern bool shared_state_was_found(void);
extern void install_shared_state_hook(void);

static inline SharedState *
shared_state(void)
{
	if (unlikely(attached_state == NULL))
		attach_shared_state();
	return attached_state;
}

#endif /* KSID_SHARED_H */
