/*
 * worker.h
 *		This server's Flake worker.
 */
#ifndef KSID_WORKER_H
#define KSID_WORKER_H

/* 48 bits, or else WORKER_ID_REJECTED or WORKER_ID_SHARED. */
extern int64 flake_worker_id(void);

#endif /* KSID_WORKER_H */
