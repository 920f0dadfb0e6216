/*
 * hold.h
 *		The present transaction's hold on the horizon.
 */
#ifndef KSID_HOLD_H
#define KSID_HOLD_H

#include "core/counter.h"

/* For each generator, the time of the lowest floor that this process has published. */
extern IdTime hold_floor_times[GENERATORS];

extern void hold_lower(Generator generator, Position floor);

/*
 * An ID may be returned only if this was true of its time before it was claimed.
 * Comparing times is enough, since within a tick a counter only rises.
 */
static inline bool
hold_covers(Generator generator, IdTime time)
{
	return time >= hold_floor_times[generator];
}

#endif /* KSID_HOLD_H */
