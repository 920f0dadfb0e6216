/*
 * spare_memory.c
 *		Another extension that takes all the spare shared memory, for test_spare_memory.py.
 */
#include "postgres.h"

#include "fmgr.h"
#include "storage/shmem.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void); /* NOLINT: the server chose the name */

void
_PG_init(void)
{
	while (ShmemAllocNoError(1) != NULL)
		continue;
}
