/*
 * statement.c
 *		Watching the statements of a connection that follows a feed.
 *
 * A horizon says what a snapshot sees, but a statement may read less than that.  Its
 * plan comes from the catalog of another moment, and some commands replace a table's
 * rows without regard to older snapshots.  Such a statement would move its reader
 * past rows for good, so it raises an error instead.
 *
 * A horizon may be fetched in one statement and used in the next.  So once a
 * connection has called one, we check each statement that compares anything by order.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "executor/executor.h"
#include "parser/parsetree.h"
#include "storage/proc.h"
#include "tcop/pquery.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"

#include "feed/statement.h"
#include "server.h"

bool connection_follows;

/* The transaction that began to follow.  Its statements may have started unchecked. */
static LocalTransactionId first_transaction;

/* The outermost statement that is running and reads a table, if we saw it begin. */
static const QueryDesc *outer_reader;

static ExecutorStart_hook_type previous_start_hook;
static ExecutorRun_hook_type previous_run_hook;
static ExecutorFinish_hook_type previous_finish_hook;

static void
report_change(Oid relid, const char *detail)
{
	const char *name = get_rel_name(relid);

	/* The next try must be planned afresh, even within this transaction. */
	AcceptInvalidationMessages();
	ResetPlanCache();
	ereport(ERROR,
			errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to concurrent change of \"%s\"", name),
			errdetail_internal("%s", detail),
			errhint("This connection reads below a horizon, and could pass over rows. The transaction might succeed if retried."));
}

/* Does the statement read the relation at this index of its range table? */
static bool
reads_entry(const PlannedStmt *plan, int index)
{
	const RangeTblEntry *entry = rt_fetch(index, plan->rtable);
	const ModifyTable *top = (const ModifyTable *) plan->planTree;

	return OidIsValid(entry->relid) && entry->relkind != RELKIND_COMPOSITE_TYPE &&
		   !(IsA(top, ModifyTable) && top->operation == CMD_INSERT &&
			 (int) top->nominalRelation == index);
}

static bool
reads_a_table(const QueryDesc *query)
{
	for (int index = 1; index <= list_length(query->plannedstmt->rtable); index++)
	{
		if (reads_entry(query->plannedstmt, index))
			return true;
	}
	return false;
}

static void
check_statement(const QueryDesc *query)
{
	const PlannedStmt *plan = query->plannedstmt;
	const EState *state = query->estate;
	Snapshot snapshot = state->es_snapshot;
	Oid parent;

	if (snapshot == NULL || snapshot->snapshot_type != SNAPSHOT_MVCC ||
		(state->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) != 0 || !reads_a_table(query) ||
		is_recorded_as_no_feed(plan))
		return;

	for (int index = 1; index <= list_length(plan->rtable); index++)
	{
		Oid relid = rt_fetch(index, plan->rtable)->relid;
		Relation opened = state->es_relations[index - 1];

		if (!reads_entry(plan, index))
			continue;
		if (was_redefined(relid, snapshot))
			report_change(relid, "It was renamed or redefined after the snapshot was taken.");
		if (opened != NULL && was_rewritten(opened, snapshot))
			report_change(relid, "It was created or rewritten after the snapshot was taken.");
	}

	parent = find_stale_parent(plan, snapshot);
	if (OidIsValid(parent))
		report_change(parent,
					  "The plan and the snapshot disagree about its partitions or children.");
}

/*
 * The portal's statement, if that is being executed.  It is all that we can learn of
 * a statement that loaded this library, since our hooks were too late for it.
 */
static const QueryDesc *
portal_statement(void)
{
	const QueryDesc *query = ActivePortal != NULL ? ActivePortal->queryDesc : NULL;

	return query != NULL && query->estate != NULL && !query->estate->es_finished ? query : NULL;
}

/* This is called when a horizon is planned or computed. */
void
start_following(void)
{
	if (likely(connection_follows))
		return;
	connection_follows = true;
	first_transaction = proc_lxid(MyProc);

	/* The cached plans have no record of their tables' members. */
	ResetPlanCache();

	/* A cursor hands out rows long before it finishes. */
	if (portal_statement() != NULL)
		check_statement(portal_statement());
}

/* A later snapshot has a later xmax, or else fewer running transactions. */
static bool
is_older(Snapshot a, Snapshot b)
{
	return a->xmax != b->xmax ? TransactionIdPrecedes(a->xmax, b->xmax) : a->xcnt >= b->xcnt;
}

/*
 * The snapshot that a horizon must be right for.  A volatile function takes newer
 * ones than the statement that calls it, but may hand that statement its horizon.
 * It may also fetch from a cursor that is older still.
 */
Snapshot
statement_snapshot(void)
{
	const QueryDesc *query = outer_reader;

	if (query == NULL && portal_statement() != NULL && reads_a_table(portal_statement()))
		query = portal_statement();
	if (query != NULL && query->estate->es_snapshot != NULL &&
		query->estate->es_snapshot->snapshot_type == SNAPSHOT_MVCC &&
		is_older(query->estate->es_snapshot, GetActiveSnapshot()))
		return query->estate->es_snapshot;
	return GetActiveSnapshot();
}

static void
start_hook(QueryDesc *query, int flags)
{
	(previous_start_hook ? previous_start_hook : standard_ExecutorStart)(query, flags);
	if (connection_follows)
		check_statement(query);
}

static void
run_hook(RUN_HOOK_PARAMETERS)
{
	const QueryDesc *outer = outer_reader;

	if (outer == NULL && reads_a_table(query))
		outer_reader = query;
	PG_TRY();
	{
		(previous_run_hook ? previous_run_hook : standard_ExecutorRun)(RUN_HOOK_ARGUMENTS);
	}
	PG_FINALLY();
	{
		outer_reader = outer;
	}
	PG_END_TRY();
}

static void
finish_hook(QueryDesc *query)
{
	(previous_finish_hook ? previous_finish_hook : standard_ExecutorFinish)(query);
	if (connection_follows && first_transaction == proc_lxid(MyProc))
		check_statement(query);
}

void
install_statement_hooks(void)
{
	previous_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_hook;
	previous_run_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_hook;
	previous_finish_hook = ExecutorFinish_hook;
	ExecutorFinish_hook = finish_hook;
}
