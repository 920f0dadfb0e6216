/*
 * routing.h
 *		Keeping our bounds away from a bug in sending rows to other partitions.
 */
#ifndef KSID_ROUTING_H
#define KSID_ROUTING_H

#include "nodes/pathnodes.h"

extern void protect_routed_rows(PlannerInfo *root);

#endif /* KSID_ROUTING_H */
