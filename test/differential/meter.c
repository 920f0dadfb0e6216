/*
 * meter.c
 *		What a session has spent: memory in the planner, and buffers outside it.
 *
 * EXPLAIN shows that memory only from version 17, and would plan each statement again.
 */
#include "postgres.h"

#include "executor/instrument.h"
#include "optimizer/planner.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "server.h"

PG_MODULE_MAGIC;

static planner_hook_type previous_hook;
static int64 bytes_planned;
static int64 buffers_not_counted;

static int64
buffers_so_far(void)
{
	return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read;
}

/* Blocks are kept small, so that what they take is close to what was asked for. */
static PlannedStmt *
metered_planner(PLANNER_PARAMETERS)
{
	MemoryContext own = AllocSetContextCreate(CurrentMemoryContext, "meter", 0, 8192, 16384);
	MemoryContext caller = MemoryContextSwitchTo(own);
	int64 buffers_before = buffers_so_far();
	PlannedStmt *plan = (previous_hook ? previous_hook : standard_planner)(PLANNER_ARGUMENTS);

	MemoryContextSwitchTo(caller);
	bytes_planned += (int64) MemoryContextMemAllocated(own, true);
	buffers_not_counted += buffers_so_far() - buffers_before;
	return plan;
}

/* Kilobytes and buffers since the last call, as text. */
PG_FUNCTION_INFO_V1(spent);
Datum
spent(PG_FUNCTION_ARGS)
{
	char *result = psprintf("%d %d", (int) (bytes_planned / 1024),
							(int) (buffers_so_far() - buffers_not_counted));

	bytes_planned = 0;
	buffers_not_counted = buffers_so_far();
	PG_RETURN_TEXT_P(cstring_to_text(result));
}

void
_PG_init(void)
{
	previous_hook = planner_hook;
	planner_hook = metered_planner;
}
