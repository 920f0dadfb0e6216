/*
 * ceiling.c
 *		How far the readers of this database have been told to go.
 *
 * No ID may be made below a ceiling, whatever the clock does.  Readers publish
 * theirs in shared memory, and keep the durable mark above them, so that after a
 * restart or failover the mark can stand for all of them.  Writers only read, so a
 * database in which nobody calls a horizon writes nothing.
 *
 * Snowflake and Flake have no ceiling here, as their counters never go back anyway.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/procarray.h"

#include "feed/ceiling.h"
#include "feed/registry.h"
#include "generator/lease.h"
#include "generator/mark.h"
#include "settings.h"

StaticAssertDecl(ORDERED_GENERATORS <= 8, "the mark has bits for 8 generators");

/* This database's entry, which nobody takes over while we are connected. */
static Ceilings *ceilings;

static void
initialize(Ceilings *entry, const Mark *mark)
{
	/* The database's owner can set the mark to any bigint. */
	Position marked = {ID_TIME_FROM_UNIX_MS(Min(mark->unix_ms, SEQUENCE_END_MS)), 0};

	entry->database = MyDatabaseId;
	SpinLockInit(&entry->mutex);
	for (int i = 0; i < GENERATORS; i++)
		entry->highest[i] = (mark->followed >> i & 1) != 0 ? marked : NO_CEILING;
}

/* The database's entry, or NULL.  InvalidOid finds an unused one. */
static Ceilings *
find_entry(Registry *registry, Oid database)
{
	Ceilings *entries = registry_ceilings(registry);

	for (int i = 0; i < registry->nslots; i++)
	{
		if (entries[i].database == database)
			return &entries[i];
	}
	return NULL;
}

/*
 * There are more entries than connections, so some database has none.  When it is
 * used again, its mark will stand for the ceilings that it loses here.
 */
static Ceilings *
spare_entry(Registry *registry)
{
	Ceilings *entry = find_entry(registry, InvalidOid);

	for (int i = 0; entry == NULL; i = (i + 1) % registry->nslots)
	{
		if (CountDBBackends(registry_ceilings(registry)[i].database) == 0)
			entry = &registry_ceilings(registry)[i];
	}
	return entry;
}

/*
 * Whatever moves the mark calls this first.  Otherwise a mark that is ahead of the
 * clock in the normal way could be taken for one from before a restart.
 */
void
attach_ceilings(void)
{
	static Ceilings unshared;
	Registry *registry;
	Mark mark;

	if (likely(ceilings != NULL) || RecoveryInProgress())
		return;

	registry = registry_for_writing();
	if (registry != NULL)
	{
		LWLockAcquire(&registry->lock, LW_SHARED);
		ceilings = find_entry(registry, MyDatabaseId);
		LWLockRelease(&registry->lock);
		if (ceilings != NULL)
			return;
	}

	if (!mark_peek(&mark))
		mark = (Mark){0};

	/* No horizon is given without the registry, but earlier ones must still hold. */
	if (registry == NULL)
	{
		initialize(&unshared, &mark);
		ceilings = &unshared;
		return;
	}

	LWLockAcquire(&registry->lock, LW_EXCLUSIVE);
	ceilings = find_entry(registry, MyDatabaseId);
	if (ceilings == NULL)
	{
		ceilings = spare_entry(registry);
		initialize(ceilings, &mark);
	}
	LWLockRelease(&registry->lock);
}

/* A standby has none, since its IDs cannot be committed. */
Position
highest_ceiling(Generator generator)
{
	Position ceiling;

	attach_ceilings();
	if (ceilings == NULL)
		return NO_CEILING;

	SpinLockAcquire(&ceilings->mutex);
	ceiling = ceilings->highest[generator];
	SpinLockRelease(&ceilings->mutex);
	return ceiling;
}

/* Has a horizon of this generator ever been asked for in this database? */
bool
is_followed(Generator generator)
{
	return highest_ceiling(generator).time != NO_CEILING.time;
}

/*
 * Make sure that no transaction which has yet to take its hold makes an ID below
 * "ceiling", even after a crash.  "function" is the horizon's SQL function.
 */
void
publish_ceiling(Generator generator, Position ceiling, Oid function)
{
	static Lease leases[ORDERED_GENERATORS];
	Lease *lease = &leases[generator];
	int64 unix_ms = id_time_to_unix_ms(ceiling.time);

	attach_ceilings();
	lease->follows = 1 << generator;
	if (!lease_covers(lease, function, unix_ms))
		lease_renew(lease, function, unix_ms);

	SpinLockAcquire(&ceilings->mutex);
	ceilings->highest[generator] = position_max(ceilings->highest[generator], ceiling);
	SpinLockRelease(&ceilings->mutex);
}

/* For ksid_reset_clock(): give up the ceilings that are too far ahead to be reached. */
void
lower_ceilings(IdTime now)
{
	IdTime limit = now + (int64) setting_max_clock_drift * US_PER_MS;

	SpinLockAcquire(&ceilings->mutex);
	for (int i = 0; i < GENERATORS; i++)
	{
		if (ceilings->highest[i].time > limit)
			ceilings->highest[i] = (Position){now, 0};
	}
	SpinLockRelease(&ceilings->mutex);
}
