/*
 * history.h
 *		Holds on the horizon, and the record of those whose transactions have ended.
 *
 * src/feed/README defines the terms.
 */
#ifndef KSID_HISTORY_H
#define KSID_HISTORY_H

#include "core/counter.h"

/* These floors come after, and before, every real position. */
#define NO_FLOOR ((Position){INT64_MAX, 0})
#define UNKNOWN_FLOOR ((Position){INT64_MIN, 0})

/* A hold that was merged from those of several databases applies to all. */
#define ANY_DATABASE 0

typedef struct Hold
{
	uint32_t database;
	IdTime since;				 /* when the transaction made its first ID */
	Position floors[GENERATORS]; /* none of its IDs is below these */
} Hold;

/* A snapshot that can see this transaction is not bound by the hold. */
typedef struct PastHold
{
	uint64_t xid;
	Hold hold;
} PastHold;

#define HISTORY_CAPACITY 32

/*
 * The entries are in the order in which their transactions ended.  So a snapshot
 * that can see one of them can see all before it.
 */
typedef struct History
{
	int length;
	PastHold entries[HISTORY_CAPACITY];
} History;

extern void hold_init(Hold *hold, uint32_t database, IdTime since, Position floor);
extern void hold_merge(Hold *hold, const Hold *other);
extern void history_compact(History *history, uint64_t oldest_xmin);

static inline Position
position_min(Position a, Position b)
{
	return position_precedes(a, b) ? a : b;
}

static inline Position
position_max(Position a, Position b)
{
	return position_precedes(a, b) ? b : a;
}

static inline Position
hold_floor(const Hold *hold, uint32_t database, Generator generator)
{
	bool applies = hold->database == database || hold->database == ANY_DATABASE;

	return applies ? hold->floors[generator] : NO_FLOOR;
}

#endif /* KSID_HISTORY_H */
