/*
 * worker.h
 *		This server's Flake worker.
 */
#ifndef KSID_WORKER_H
#define KSID_WORKER_H

/* A MAC address as a number, or else WORKER_ID_UNSET or WORKER_ID_REJECTED. */
extern int64 flake_worker_id(void);

#endif /* KSID_WORKER_H */
