/*
 * registry.h
 *		The shared memory in which transactions register their holds.
 *
 * src/feed/README explains the design.
 */
#ifndef KSID_REGISTRY_H
#define KSID_REGISTRY_H

#include "access/transam.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "storage/spin.h"

#include "core/history.h"

/* The hold of a transaction that is, or lately was, running in the slot's process. */
typedef struct OpenHold
{
	int pid; /* 0 if there is no open hold */
	LocalTransactionId lxid;
	bool attended;	  /* the process itself knows of the hold, and will close it */
	uint64 least_xid; /* if not attended: the transaction's xid is at least this */
	Hold hold;
} OpenHold;

/* A hold whose transaction is known only to have an xid in a range, if it has one. */
typedef struct Doubt
{
	uint64 first_xid;
	uint64 end_xid;		 /* exclusive; 0 if there is no doubt */
	bool only_recovered; /* of the prepared transactions, only those from before a restart */
	Hold hold;
} Doubt;

/* The value of "newest" that no snapshot can see, so that every reader looks inside. */
#define SLOT_IS_BUSY PG_UINT64_MAX

/* There is a slot for each PGPROC, including those of prepared transactions. */
typedef struct Slot
{
	/* A snapshot that can see this xid can skip the slot.  It is read without the lock. */
	pg_atomic_uint64 newest;

	LWLock lock; /* guards the rest, and changes to "newest" */
	OpenHold open;
	Doubt doubt;
	History history;
} Slot;

/* For each generator, the highest ceiling that a reader in one database has had. */
typedef struct Ceilings
{
	Oid database; /* guarded by the registry's lock; invalid while the entry is unused */
	slock_t mutex;
	Position highest[GENERATORS]; /* NO_CEILING if nobody follows the generator */
} Ceilings;

#define NO_CEILING UNKNOWN_FLOOR

/* The slots are followed by as many Ceilings, so every database in use can have one. */
typedef struct Registry
{
	int tranche;
	int nslots;
	LWLock lock;
	Doubt earlier; /* transactions from before the registry was made; never changes */
	Slot slots[FLEXIBLE_ARRAY_MEMBER];
} Registry;

extern Registry *registry_for_writing(void);
extern Registry *registry_for_reading(void);
extern void install_registry_hook(void);

static inline Slot *
slot_of(Registry *registry, const PGPROC *proc)
{
	return &registry->slots[proc - ProcGlobal->allProcs];
}

static inline Ceilings *
registry_ceilings(Registry *registry)
{
	return (Ceilings *) &registry->slots[registry->nslots];
}

/* Xids are kept in 64 bits, since a slot can lie unused until they have wrapped around. */
static inline uint64
next_xid(void)
{
	return U64FromFullTransactionId(ReadNextFullTransactionId());
}

/* "next" is a value of next_xid() from after the xid was assigned. */
static inline uint64
widen_xid(TransactionId xid, uint64 next)
{
	return next - (TransactionId) ((TransactionId) next - xid);
}

#endif /* KSID_REGISTRY_H */
