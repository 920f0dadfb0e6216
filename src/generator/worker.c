/*
 * worker.c
 *		This server's Flake worker.
 */
#include "postgres.h"

#ifdef HAVE_GETIFADDRS
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/socket.h>
#if defined(AF_PACKET)
#include <netpacket/packet.h>
#elif defined(AF_LINK)
#include <net/if_dl.h>
#endif
#endif

#include "core/hex.h"
#include "generator/citus_node.h"
#include "generator/worker.h"
#include "settings.h"

#ifdef HAVE_GETIFADDRS

/* The MAC address in a socket address, or NULL. */
static const void *
hardware_address(const struct sockaddr *address)
{
#if defined(AF_PACKET)
	const struct sockaddr_ll *link = (const struct sockaddr_ll *) address;

	if (address->sa_family == AF_PACKET && link->sll_halen == MAC_WIDTH)
		return link->sll_addr;
#elif defined(AF_LINK)
	const struct sockaddr_dl *link = (const struct sockaddr_dl *) address;

	if (address->sa_family == AF_LINK && link->sdl_alen == MAC_WIDTH)
		return LLADDR(link);
#endif
	return NULL;
}

#endif

static int64
first_interface_address(void)
{
	uint8 word[sizeof(uint64)] = {0};

#ifdef HAVE_GETIFADDRS
	struct ifaddrs *interfaces;

	if (getifaddrs(&interfaces) != 0)
		return WORKER_ID_UNSET;
	for (const struct ifaddrs *i = interfaces; i != NULL && load_be64(word) == 0; i = i->ifa_next)
	{
		const void *mac = i->ifa_addr ? hardware_address(i->ifa_addr) : NULL;

		if (mac != NULL && !(i->ifa_flags & IFF_LOOPBACK))
			memcpy(word + sizeof(word) - MAC_WIDTH, mac, MAC_WIDTH);
	}
	freeifaddrs(interfaces);
#endif

	return load_be64(word) != 0 ? (int64) load_be64(word) : WORKER_ID_UNSET;
}

int64
flake_worker_id(void)
{
	static int64 detected = WORKER_ID_UNSET;

	if (unlikely(citus_possible))
	{
		int64 worker = citus_flake_worker();

		if (worker != WORKER_ID_UNSET)
			return worker;
	}
	if (setting_flake_worker_id != WORKER_ID_UNSET)
		return setting_flake_worker_id;
	if (detected == WORKER_ID_UNSET)
		detected = first_interface_address();
	return detected;
}
