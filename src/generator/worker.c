/*
 * worker.c
 *		This server's Flake worker.
 */
#include "postgres.h"

#include "generator/citus_node.h"
#include "generator/lease.h"
#include "generator/worker.h"
#include "settings.h"

/* No network card has this bit in its address, and neither has a worker of Citus's. */
#define MULTICAST_BIT INT64CONST(0x010000000000)

/*
 * The default is random, since two servers can have everything else in common: a
 * host, a configuration, and a copy of one data directory.  It comes from the tag
 * of shared memory, which all backends agree on and each start draws anew.
 */
int64
flake_worker_id(void)
{
	if (unlikely(citus_possible))
	{
		int64 worker = citus_flake_worker();

		if (worker != WORKER_ID_UNSET)
			return worker;
	}
	if (setting_flake_worker_id != WORKER_ID_UNSET)
		return setting_flake_worker_id;
	return (int64) (lease_tag(false) & LOW_BITS(48)) | MULTICAST_BIT;
}
