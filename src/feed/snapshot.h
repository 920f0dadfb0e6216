/*
 * snapshot.h
 *		Which holds bind a snapshot.
 */
#ifndef KSID_SNAPSHOT_H
#define KSID_SNAPSHOT_H

#include "utils/snapshot.h"

#include "feed/registry.h"

extern Position lowest_floor(Snapshot snapshot, Generator generator);
extern bool doubt_includes_prepared(const Doubt *doubt, const PGPROC *prepared, uint64 xid);

#endif /* KSID_SNAPSHOT_H */
