/*
 * worker.h
 *		This server's Flake worker.
 */
#ifndef KSID_WORKER_H
#define KSID_WORKER_H

/* A MAC address as a number, or else one of the negative WORKER_ID_ values. */
extern int64 flake_worker_id(void);

#endif /* KSID_WORKER_H */
