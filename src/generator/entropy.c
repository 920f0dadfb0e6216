/*
 * entropy.c
 *		Cryptographic randomness, drawn in blocks.
 *
 * One call of pg_strong_random() costs many times what the rest of an ID does,
 * almost regardless of its length.
 *
 * The postmaster must never fill the pool: its children would inherit the same
 * bytes.  It cannot, as long as only SQL-callable functions draw from the pool.
 */
#include "postgres.h"

#include "generator/entropy.h"

#define FIRST_BLOCK_SIZE 256

EntropyPool entropy_pool;

void
entropy_refill(void)
{
	/* Blocks grow, so that a session that wants one ID pays for few. */
	static size_t size = FIRST_BLOCK_SIZE;

	entropy_pool.left = 0;
	if (!pg_strong_random(entropy_pool.bytes, size))
		ereport(ERROR,
				errcode(ERRCODE_INTERNAL_ERROR),
				errmsg("could not generate random values"));
	entropy_pool.left = size;
	size = Min(size * 2, ENTROPY_BLOCK_SIZE);
}
