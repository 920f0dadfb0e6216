/*
 * standby.h
 *		Waiting for synchronous standbys outside a commit.
 */
#ifndef KSID_STANDBY_H
#define KSID_STANDBY_H

#include "access/xlogdefs.h"

extern void wait_for_standbys(XLogRecPtr lsn);

#endif /* KSID_STANDBY_H */
