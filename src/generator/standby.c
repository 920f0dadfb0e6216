/*
 * standby.c
 *		Waiting for synchronous standbys outside a commit.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/wait_event.h"

#include "generator/standby.h"

/*
 * The minor releases of May 2025 turned a boolean in WalSndCtl into flags.  The
 * running server may be older or newer than the headers we were built with.  So
 * take only the byte's address from the headers, and its meaning from the version.
 */
#ifdef SYNC_STANDBY_INIT
#define STANDBY_STATUS sync_standbys_status
#else
#define STANDBY_STATUS sync_standbys_defined
#define SYNC_STANDBY_INIT (1 << 0)
#define SYNC_STANDBY_DEFINED (1 << 1)
#endif

static bool
server_has_status_flags(void)
{
	static const int since[] = {140018, 150013, 160009, 170005};
	int version = pg_strtoint32(GetConfigOption("server_version_num", false, false));

	for (size_t i = 0; i < lengthof(since); i++)
	{
		if (version / 10000 == since[i] / 10000)
			return version >= since[i];
	}
	return true;
}

/* Our own configuration is not reread while we wait, so ask shared memory. */
static bool
synchronous_standbys_defined(void)
{
	uint8 status = *(const uint8 *) &WalSndCtl->STANDBY_STATUS;

	if (!server_has_status_flags())
		return status != 0;
	if (status & SYNC_STANDBY_INIT)
		return (status & SYNC_STANDBY_DEFINED) != 0;
	return SyncRepStandbyNames != NULL && SyncRepStandbyNames[0] != '\0';
}

/*
 * SyncRepWaitForLSN() is made for a commit that has already happened: when
 * cancelled, it warns and goes on.  Here a cancel must raise an error, so that no
 * ID is returned that the standby could repeat.
 */
void
wait_for_standbys(XLogRecPtr lsn)
{
	int mode = synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_WRITE ? SYNC_REP_WAIT_WRITE
																	 : SYNC_REP_WAIT_FLUSH;

	while (SyncRepRequested())
	{
		bool done;

		LWLockAcquire(SyncRepLock, LW_SHARED);
		done = !synchronous_standbys_defined() || WalSndCtl->lsn[mode] >= lsn;
		LWLockRelease(SyncRepLock);
		if (done)
			break;

		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1,
						 WAIT_EVENT_SYNC_REP);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}
