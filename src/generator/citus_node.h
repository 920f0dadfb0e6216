/*
 * citus_node.h
 *		Which node and Flake worker a server may use under Citus.
 *
 * All of these do the right thing without Citus.  Test citus_possible first only
 * to save the call.
 */
#ifndef KSID_CITUS_NODE_H
#define KSID_CITUS_NODE_H

#include "generator/citus.h"

extern char *citus_base_statement(void);

extern int64 citus_node_in_use(void);
extern bool citus_choose_node(int node_bits, int *node);
extern void citus_check_node_argument(int node_bits, int node);
extern void citus_check_nodeless(const char *format);

extern int64 citus_flake_worker(void);
extern void citus_refuse_flake_worker(void);

#endif /* KSID_CITUS_NODE_H */
