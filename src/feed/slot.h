/*
 * slot.h
 *		Changing one process's slot in the registry of holds.
 */
#ifndef KSID_SLOT_H
#define KSID_SLOT_H

#include "feed/registry.h"

extern void slot_lower_floor(Slot *slot, const PGPROC *proc, Generator generator, Position floor);
extern void slot_close(Slot *slot, uint64 xid);
extern void slot_hand_over(Slot *slot, Slot *prepared, uint64 xid);
extern void slot_lock_for_reading(Slot *slot, const PGPROC *proc);

#endif /* KSID_SLOT_H */
