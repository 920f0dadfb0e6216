/*
 * mark.h
 *		The durable mark: a time that no Snowflake, Flake or horizon has reached.
 */
#ifndef KSID_MARK_H
#define KSID_MARK_H

#include "storage/buf.h"
#include "utils/relcache.h"

typedef struct Mark
{
	int64 unix_ms;
	int64 tag;		  /* says which shared memory wrote it; see lease.c */
	bool was_lowered; /* the sequence itself, which is all that a dump reads, is below unix_ms */
	uint8 followed;	  /* a bit for each ordered generator whose horizon has been asked for */

	Relation relation;
	Buffer buffer;
	bool for_update;
} Mark;

extern void mark_open(Mark *mark, Oid function, bool for_update);
extern bool mark_peek(Mark *mark);
extern void mark_write(Mark *mark, int64 unix_ms, int64 tag);
extern void mark_close(Mark *mark);

#endif /* KSID_MARK_H */
