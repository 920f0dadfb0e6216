/*
 * history.c
 *		Keeping the holds of any number of transactions in a fixed space.
 *
 * Nothing is ever thrown away.  Neighbouring entries are merged into one that has
 * the later transaction and the lower floors.  That can only lower a horizon, so
 * any choice of entries is safe, and the choice here is made only to lose little.
 */
#include "core/history.h"

/* Compacting frees at least this many entries, so that it is not needed often. */
#define HISTORY_SLACK 8

void
hold_init(Hold *hold, uint32_t database, IdTime since, Position floor)
{
	hold->database = database;
	hold->since = since;
	for (int i = 0; i < GENERATORS; i++)
		hold->floors[i] = floor;
}

/* Make "hold" bind every reader at least as much as "other" does. */
void
hold_merge(Hold *hold, const Hold *other)
{
	if (hold->database != other->database)
		hold->database = ANY_DATABASE;
	if (hold->since > other->since)
		hold->since = other->since;
	for (int i = 0; i < GENERATORS; i++)
		hold->floors[i] = position_min(hold->floors[i], other->floors[i]);
}

static void
merge_entries(History *history, int first, int last)
{
	PastHold *entries = history->entries;

	for (int i = first; i < last; i++)
		hold_merge(&entries[last].hold, &entries[i].hold);
	memmove(&entries[first], &entries[last], (size_t) (history->length - last) * sizeof(PastHold));
	history->length -= last - first;
}

static double
time_between(const History *history, int a, int b)
{
	double time = (double) history->entries[b].hold.since - (double) history->entries[a].hold.since;

	/* It is negative if the clock has stepped back. */
	return time < 0 ? -time : time;
}

/*
 * What merging an entry with the next would cost a snapshot taken at that time:
 * how far its horizon could fall back, in proportion to the snapshot's age.
 */
static double
merge_cost(const History *history, int first)
{
	return time_between(history, first, first + 2) /
		   (time_between(history, first + 2, history->length - 1) + 1);
}

/* Make room.  Every snapshot can see the transactions before oldest_xmin. */
void
history_compact(History *history, uint64_t oldest_xmin)
{
	int last_seen = history->length - 1;

	/* Merging what every snapshot can see costs nothing, and is usually enough. */
	while (last_seen > 0 && history->entries[last_seen].xid >= oldest_xmin)
		last_seen--;
	if (last_seen > 0)
		merge_entries(history, 0, last_seen);

	/* Leave the first entry alone, so that the oldest snapshot loses nothing. */
	while (history->length > HISTORY_CAPACITY - HISTORY_SLACK)
	{
		int cheapest = 1;

		for (int i = 2; i + 2 < history->length; i++)
		{
			if (merge_cost(history, i) < merge_cost(history, cheapest))
				cheapest = i;
		}
		merge_entries(history, cheapest, cheapest + 1);
	}
}
