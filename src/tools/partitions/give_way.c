/*
 * give_way.c
 *		Locking tables for upkeep without making the application fail.
 *
 * Adding or removing a partition locks the parent and the tables at the other end
 * of its foreign keys.  The application locks those in any order, so waiting for
 * one while holding another can deadlock, and the server would mostly cancel the
 * application's transaction.
 *
 * So the work is tried in a subtransaction that waits only briefly for each lock.
 * If one does not come, it lets go of them all, waits outside the lock's queue for
 * those who were in the way, and tries again with that lock first.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "tools/partitions/partitions.h"

#define SHORTEST_WAIT_MS 10

/* Under the default deadlock_timeout, and so that raising it does not stall the application. */
#define LONGEST_WAIT_MS 400

/*
 * Long transactions that overlap can only be got past by queueing for longer.  So after
 * this many attempts, the wait for the first lock grows, to this many times the longest.
 */
#define POLITE_ATTEMPTS 10
#define MOST_INSISTENCE 10

/* For a transaction with earlier locks, which may be what the others are waiting for. */
#define PATIENCE_WITH_LOCKS_MS 5000

typedef struct TableLock
{
	Oid relid;
	LOCKMODE mode;
} TableLock;

struct Locker
{
	int wait_ms;	   /* for each lock */
	int queue_ms;	   /* if not 0, for the first lock */
	TableLock awaited; /* none between waits */
	List *contended;   /* the TableLocks that did not come, the latest first */
};

/*
 * A waiting process looks for a deadlock once, after deadlock_timeout, and fails if
 * it is in one.  Whoever starts to wait after us looks only when we have given up.
 * This finds those who started so much earlier that they would look meanwhile.
 */
static bool
deadlock_check_is_due(int wait_ms)
{
	TimestampTz now = GetCurrentTimestamp();

	for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
	{
		PGPROC *proc = &ProcGlobal->allProcs[i];
		TimestampTz since = (TimestampTz) pg_atomic_read_u64(&proc->waitStart);
		int64 due_in_ms = DeadlockTimeout - (now - since) / US_PER_MS;

		/* The margins allow for a process that is not run on time. */
		if (proc->waitLock != NULL && due_in_ms > -wait_ms && due_in_ms < 2 * (int64) wait_ms)
			return true;
	}
	return false;
}

static void
lock_table(Locker *locker, Oid relid, LOCKMODE mode)
{
	if (ConditionalLockRelationOid(relid, mode))
		return;

	locker->awaited = (TableLock){relid, mode};
	if (deadlock_check_is_due(locker->wait_ms))
		ereport(ERROR,
				errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("waiting for a lock could cancel another transaction"));
	LockRelationOid(relid, mode);

	/* The timeout may have struck just as the lock came. */
	CHECK_FOR_INTERRUPTS();
	locker->awaited.relid = InvalidOid;
}

/* The partition, and any that it has itself. */
void
lock_partition(Locker *locker, Oid relid)
{
	ListCell *cell;

	lock_table(locker, relid, AccessExclusiveLock);
	if (get_rel_relkind(relid) != RELKIND_PARTITIONED_TABLE)
		return;
	foreach(cell, find_inheritance_children(relid, NoLock))
		lock_partition(locker, lfirst_oid(cell));
}

/* The default partition changes with every other, so it is locked too. */
void
lock_parent(Locker *locker, Oid parent)
{
	Oid default_partition;

	lock_table(locker, parent, AccessExclusiveLock);
	default_partition = get_default_partition_oid(parent);
	if (OidIsValid(default_partition))
		lock_partition(locker, default_partition);
}

/* The Form_pg_constraint of each foreign key that refers to the table, or else that it has. */
static List *
foreign_keys(Oid relid, bool referring)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	List *found = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, referring ? Anum_pg_constraint_confrelid : Anum_pg_constraint_conrelid,
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(relid));
	scan = systable_beginscan(catalog, ConstraintRelidTypidNameIndexId, !referring, NULL, 1, &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_constraint constraint = (Form_pg_constraint) GETSTRUCT(tuple);

		/* The copies in a referring table's partitions are not touched. */
		if (referring && OidIsValid(constraint->conparentid) &&
			get_rel_relispartition(constraint->conrelid))
			continue;
		if (constraint->contype == CONSTRAINT_FOREIGN)
			found = lappend(found, GETSTRUCT(heap_copytuple(tuple)));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

bool
is_referenced(Oid parent)
{
	return foreign_keys(parent, true) != NIL;
}

/* A foreign key that names the parent has a copy for each partition, which does not count. */
bool
is_referenced_by_name(Oid partition)
{
	ListCell *cell;

	foreach(cell, foreign_keys(partition, true))
	{
		if (!OidIsValid(((Form_pg_constraint) lfirst(cell))->conparentid))
			return true;
	}
	return false;
}

/*
 * Creating a partition needs less than this, where dropping one needs it all.  But a
 * transaction that does both could not let go of the weaker locks to get the others.
 */
void
lock_foreign_keys(Locker *locker, Oid parent)
{
	List *referring = foreign_keys(parent, true);
	LOCKMODE mode = referring != NIL ? AccessExclusiveLock : ShareRowExclusiveLock;
	ListCell *cell;

	foreach(cell, referring)
		lock_table(locker, ((Form_pg_constraint) lfirst(cell))->conrelid, mode);
	foreach(cell, foreign_keys(parent, false))
		lock_table(locker, ((Form_pg_constraint) lfirst(cell))->confrelid, mode);
}

/* Until the end of the current nesting level of settings. */
static void
set_timeout(const char *name, int64 ms)
{
	set_config_option(name, psprintf(INT64_FORMAT, ms), PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE,
					  true, 0, false);
}

/*
 * Prepare for a long wait while we hold none of our locks.  There can still be a deadlock,
 * as with CREATE INDEX CONCURRENTLY, which waits for our snapshot.  Whoever looks first
 * is cancelled, so we look at once.  Returns the level to hand to AtEOXact_GUC().
 */
static int
begin_long_wait(int64 timeout_ms)
{
	int level = NewGUCNestLevel();

	set_timeout("lock_timeout", timeout_ms);
	set_timeout("deadlock_timeout", SHORTEST_WAIT_MS);
	return level;
}

static void
queue_for_first_lock(Locker *locker)
{
	int level = begin_long_wait(locker->queue_ms);

	locker->awaited = *(const TableLock *) linitial(locker->contended);
	LockRelationOid(locker->awaited.relid, locker->awaited.mode);
	CHECK_FOR_INTERRUPTS();
	locker->awaited.relid = InvalidOid;
	AtEOXact_GUC(true, level);
}

/* False if it had to give way.  The timeout also covers locks that only the DDL knows of. */
static bool
try_once(Locker *locker, Attempt attempt, void *argument, List **result)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext memory = AllocSetContextCreate(caller, "ksid upkeep", ALLOCSET_DEFAULT_SIZES);
	ResourceOwner owner = CurrentResourceOwner;
	volatile bool done = false;

	locker->awaited.relid = InvalidOid;
	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		int level = NewGUCNestLevel();
		ListCell *cell;

		set_timeout("lock_timeout", locker->wait_ms);
		if (locker->queue_ms > 0)
			queue_for_first_lock(locker);
		foreach(cell, locker->contended)
		{
			const TableLock *lock = lfirst(cell);

			lock_table(locker, lock->relid, lock->mode);
		}
		*result = attempt(locker, argument);
		AtEOXact_GUC(true, level);
		ReleaseCurrentSubTransaction();
		done = true;
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(memory);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
		CurrentResourceOwner = owner;
		if (error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
			ReThrowError(error);
	}
	PG_END_TRY();

	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	if (!done)
		MemoryContextDelete(memory);
	return done;
}

/* In this way the locks come to be taken in the application's order, if it has one. */
static void
put_awaited_first(Locker *locker)
{
	TableLock *lock = palloc(sizeof(TableLock));
	ListCell *cell;

	*lock = locker->awaited;
	foreach(cell, locker->contended)
	{
		if (((TableLock *) lfirst(cell))->relid == lock->relid)
			locker->contended = foreach_delete_current(locker->contended, cell);
	}
	locker->contended = lcons(lock, locker->contended);
}

/*
 * Wait for those who hold the lock now, and return how many milliseconds they took.
 * This blocks nobody, and like any lock wait it cancels an autovacuum.
 */
static int64
wait_for_holders(const TableLock *lock, int64 timeout_ms)
{
	TimestampTz start = GetCurrentTimestamp();
	int level = begin_long_wait(timeout_ms);
	LOCKTAG tag;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, lock->relid);
	WaitForLockers(tag, lock->mode, false);
	AtEOXact_GUC(true, level);
	return TimestampDifferenceMilliseconds(start, GetCurrentTimestamp());
}

static void
report_no_lock(Oid relid, bool has_locks)
{
	const char *name = get_rel_name(relid);

	ereport(ERROR,
			errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			name != NULL ?
			errmsg("could not obtain lock on relation \"%s\"", name) :
			errmsg("could not obtain the locks to change partitions"),
			has_locks ? errhint("Make the call in a transaction of its own, where it can wait without blocking others.") : 0);
}

/* Repeat the attempt until it gets its locks, or until lock_timeout has passed in all. */
List *
run_giving_way(Attempt attempt, void *argument)
{
	/* Writing and DDL leave a transaction with both locks and an ID. */
	bool has_locks = TransactionIdIsValid(GetTopTransactionIdIfAny());
	int patience_ms = has_locks && LockTimeout == 0 ? PATIENCE_WITH_LOCKS_MS : LockTimeout;
	int longest_ms = Max(Min(LONGEST_WAIT_MS, DeadlockTimeout * 2.0 / 5), 1);
	TimestampTz deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), (int64) patience_ms);
	Locker locker = {.wait_ms = Min(SHORTEST_WAIT_MS, longest_ms)};
	List *result = NIL;

	for (int failures = 1; !try_once(&locker, attempt, argument, &result); failures++)
	{
		int64 left_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline);
		int64 needed_ms = locker.wait_ms;
		long pause_ms = 2L * locker.wait_ms; /* for the application to catch up */

		if (patience_ms > 0 && left_ms == 0)
			report_no_lock(locker.awaited.relid, has_locks);

		/* If the DDL was what waited, we do not know for whom, and can only come back later. */
		if (!OidIsValid(locker.awaited.relid))
			pause_ms *= 5;
		else
		{
			put_awaited_first(&locker);
			if (!has_locks)
				needed_ms = wait_for_holders(&locker.awaited, left_ms);
		}
		(void) WaitLatch(MyLatch, WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, pause_ms, PG_WAIT_EXTENSION);
		CHECK_FOR_INTERRUPTS();

		/* Next time, allow twice as long as those in the way took. */
		locker.wait_ms = (int) Min(SHORTEST_WAIT_MS + 2 * needed_ms, longest_ms);
		locker.queue_ms = 0;
		if (failures > POLITE_ATTEMPTS && !has_locks && OidIsValid(locker.awaited.relid))
		{
			int64 limit_ms = (int64) longest_ms * Min(failures - POLITE_ATTEMPTS, MOST_INSISTENCE);

			left_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline);
			if (patience_ms > 0)
				limit_ms = Min(limit_ms, left_ms);
			locker.queue_ms = (int) Min(SHORTEST_WAIT_MS + 2 * needed_ms, limit_ms);
		}
	}
	return result;
}
