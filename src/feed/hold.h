/*
 * hold.h
 *		The present transaction's hold on the horizon.
 */
#ifndef KSID_HOLD_H
#define KSID_HOLD_H

#include "core/history.h"

/* For each generator, the least position that this process may now give an ID. */
extern Position hold_thresholds[GENERATORS];

extern Position hold_lower(Generator generator, Position floor);
extern void install_hold_callback(void);

/* An ID may be returned only if this is true of it. */
static inline bool
hold_covers(Generator generator, Position position)
{
	return !position_precedes(position, hold_thresholds[generator]);
}

#endif /* KSID_HOLD_H */
