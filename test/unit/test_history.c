/*
 * test_history.c
 *		Compacting a history never raises a horizon, and lowers it only a little.
 */
#include "core/history.h"
#include "harness.h"

#define DATABASE 5
#define TRANSACTIONS 20000

/* Transaction number n has the xid n. */
static void
add(History *history, uint64_t xid, uint64_t oldest_xmin, uint32_t database, Generator generator,
	IdTime time)
{
	PastHold *entry;

	if (history->length == HISTORY_CAPACITY)
		history_compact(history, oldest_xmin);
	CHECK(history->length < HISTORY_CAPACITY);

	entry = &history->entries[history->length++];
	entry->xid = xid;
	hold_init(&entry->hold, database, time, NO_FLOOR);
	entry->hold.floors[generator] = (Position){time, 0};
}

/* What binds a snapshot that can see the transactions before "xmax". */
static IdTime
floor_for(const History *history, uint64_t xmax, Generator generator)
{
	Position floor = NO_FLOOR;

	for (int i = history->length - 1; i >= 0 && history->entries[i].xid >= xmax; i--)
		floor = position_min(floor, hold_floor(&history->entries[i].hold, DATABASE, generator));
	return floor.time;
}

static void
no_snapshot_is_freed_from_a_hold(void)
{
	static History history;
	static IdTime times[TRANSACTIONS];
	IdTime now = 0;
	IdTime lowest = NO_FLOOR.time;

	/* The clock wanders, databases and generators mix, and oldest_xmin may be wrong. */
	for (int xid = 0; xid < TRANSACTIONS; xid++)
	{
		uint32_t database = DATABASE + (uint32_t) random_below(2);
		Generator generator = (Generator) random_below(GENERATORS);

		now += (IdTime) random_below(1000) - 400;
		times[xid] = database == DATABASE && generator == GENERATOR_FLAKE ? now : NO_FLOOR.time;
		add(&history, xid, random_below(xid + 1), database, generator, now);
	}
	for (int xmax = TRANSACTIONS - 1; xmax >= 0; xmax--)
	{
		lowest = times[xmax] < lowest ? times[xmax] : lowest;
		CHECK(floor_for(&history, xmax, GENERATOR_FLAKE) <= lowest);
	}
}

static void
fill_evenly(History *history, uint64_t oldest_xmin, uint32_t database)
{
	history->length = 0;
	for (int xid = 0; xid < TRANSACTIONS; xid++)
		add(history, xid, oldest_xmin, database, GENERATOR_ULID, (IdTime) xid * 100);
}

static void
oldest_snapshot_loses_nothing(void)
{
	static History history;

	fill_evenly(&history, 1234, DATABASE);
	CHECK_EQ(floor_for(&history, 1234, GENERATOR_ULID), 1234 * 100);
}

static void
other_snapshots_lose_no_more_than_twice_their_age(void)
{
	static History history;

	fill_evenly(&history, 0, DATABASE);
	for (IdTime xmax = 0; xmax < TRANSACTIONS; xmax++)
		CHECK(xmax * 100 - floor_for(&history, xmax, GENERATOR_ULID) <=
			  2 * (TRANSACTIONS - xmax) * 100);
}

static void
other_databases_and_generators_stay_free(void)
{
	static History history;

	fill_evenly(&history, 0, DATABASE);
	CHECK_EQ(floor_for(&history, 0, GENERATOR_KSUID), NO_FLOOR.time);
	fill_evenly(&history, 0, DATABASE + 1);
	CHECK_EQ(floor_for(&history, 0, GENERATOR_ULID), NO_FLOOR.time);
}

const Test tests[] = {
	TEST(no_snapshot_is_freed_from_a_hold),
	TEST(oldest_snapshot_loses_nothing),
	TEST(other_snapshots_lose_no_more_than_twice_their_age),
	TEST(other_databases_and_generators_stay_free),
	END_OF_TESTS,
};
