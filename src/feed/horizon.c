/*
 * horizon.c
 *		The position below which the calling statement's snapshot is final.
 *
 * The answer is worked out once for each snapshot.  A filter calls a stable
 * function for every row, and if the answer rose during a scan, the scan could
 * reject one row and accept a later one.  The reader would never come back for it.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "generator/citus.h"
#include "feed/ceiling.h"
#include "feed/horizon.h"
#include "feed/millisecond.h"
#include "feed/statement.h"
#include "feed/snapshot.h"

typedef struct Answer
{
	struct Answer *next;

	Snapshot snapshot; /* only compared, as it may have been freed */
	Generator generator;
	int shape; /* which of a sequence generator's counters */

	uint32 serial; /* of the snapshot that "horizon" is for; 0 if there is none yet */
	Position horizon;
} Answer;

/* These last as long as the transaction, since a cursor can. */
static Answer *answers;

static Snapshot
reader_snapshot(void)
{
	Snapshot snapshot;

	/* The functions are PARALLEL RESTRICTED, but one that calls them may be mislabelled. */
	if (IsParallelWorker())
		ereport(ERROR,
				errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				errmsg("cannot find a horizon in a parallel worker"),
				errhint("Mark the calling function PARALLEL RESTRICTED."));

	/* Even a cluster of one node commits its shards over other connections. */
	if (unlikely(citus_possible) && citus_is_clustered(citus_place()))
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot find a horizon in a Citus cluster"),
				errdetail("A server does not know which IDs the others have yet to commit."),
				errhint("Read the changes by logical decoding, or keep the feed in a database without Citus."));
	if (!ActiveSnapshotSet() || GetActiveSnapshot()->snapshot_type != SNAPSHOT_MVCC)
		elog(ERROR, "cannot find a horizon without a query snapshot");

	/* Above READ COMMITTED, each statement has a copy of this, and all must agree. */
	snapshot = IsolationUsesXactSnapshot() ? GetTransactionSnapshot() : statement_snapshot();
	if (snapshot->takenDuringRecovery)
		ereport(ERROR,
				errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot find a horizon during recovery"),
				errdetail("A standby does not know which IDs its primary has yet to commit."));
	start_following();
	return snapshot;
}

/*
 * Tell this snapshot from any that had its address before.
 *
 * Its contents will not do.  On an idle server the next statement's snapshot has
 * the same, and must still get a later answer.  So we number the snapshot, in a
 * field that only dirty snapshots use and that is 0 in a new MVCC snapshot.
 */
static uint32
snapshot_serial(Snapshot snapshot)
{
	static uint32 last_serial;

	Assert(snapshot->copied);
	while (snapshot->speculativeToken == 0)
		snapshot->speculativeToken = ++last_serial;
	return snapshot->speculativeToken;
}

static void
forget_answers(void *arg)
{
	answers = NULL;
}

/* Addresses are reused, so the list stays short however many statements run. */
static Answer *
find_answer(Generator generator, int shape)
{
	static MemoryContextCallback callback = {.func = forget_answers};
	Snapshot snapshot = reader_snapshot();
	Answer *answer;

	for (answer = answers; answer != NULL; answer = answer->next)
	{
		if (answer->snapshot == snapshot && answer->generator == generator &&
			answer->shape == shape)
			return answer;
	}

	answer = MemoryContextAlloc(TopTransactionContext, sizeof(Answer));
	*answer =
		(Answer){.next = answers, .snapshot = snapshot, .generator = generator, .shape = shape};
	if (answers == NULL)
		MemoryContextRegisterResetCallback(TopTransactionContext, &callback);
	answers = answer;
	return answer;
}

/* If the answer is not the present snapshot's, get ready to work it out. */
static bool
begin_unless_current(const Answer *answer)
{
	if (answer->serial == snapshot_serial(answer->snapshot))
		return false;

	/* Fail as a reader, since a writer that cannot attach stops everyone's horizons. */
	(void) registry_for_reading();
	attach_ceilings();
	return true;
}

/* The order matters: the snapshot was taken, then the ceiling published, and now the holds are read. */
static void
complete(Answer *answer, Position ceiling)
{
	answer->horizon = position_min(ceiling, lowest_floor(answer->snapshot, answer->generator));
	answer->serial = snapshot_serial(answer->snapshot);
}

Position
ordered_horizon(FunctionCallInfo fcinfo, const OrderedGenerator *generator)
{
	Answer *answer = find_answer(generator->id, 0);

	if (begin_unless_current(answer))
	{
		Position ceiling =
			claim_from(generator, highest_ceiling(generator->id), claim_position(generator, 1), 1);

		publish_ceiling(generator->id, ceiling, fcinfo->flinfo->fn_oid);
		complete(answer, ceiling);
	}
	return answer->horizon;
}

/* The start of a millisecond, which is right for the IDs of all three generators. */
Position
millisecond_horizon(FunctionCallInfo fcinfo, const OrderedGenerator *generator)
{
	Answer *answer = find_answer(horizon_of(generator), 0);

	if (begin_unless_current(answer))
	{
		Position ceiling = millisecond_ceiling(generator);

		publish_ceiling(answer->generator, ceiling, fcinfo->flinfo->fn_oid);
		complete(answer, ceiling);
	}
	return answer->horizon;
}

/* Only the tick counts: within one, the IDs of several nodes are not in order. */
Position
sequence_horizon(const SequenceGenerator *generator)
{
	Answer *answer = find_answer(generator->id, generator->shape_number);

	if (begin_unless_current(answer))
		complete(answer, (Position){sequence_ceiling(generator), 0});
	return answer->horizon;
}
