/*
 * entropy.h
 *		Cryptographic randomness, drawn in blocks.
 */
#ifndef KSID_ENTROPY_H
#define KSID_ENTROPY_H

#define ENTROPY_BLOCK_SIZE 16384

typedef struct EntropyPool
{
	size_t left; /* the first "left" bytes are unused */
	uint8 bytes[ENTROPY_BLOCK_SIZE];
} EntropyPool;

extern EntropyPool entropy_pool;

extern void entropy_refill(void);

/* Copy out random bytes.  len must not exceed the width of an ID. */
static inline void
entropy_fill(void *out, size_t len)
{
	if (unlikely(entropy_pool.left < len))
		entropy_refill();
	entropy_pool.left -= len;
	memcpy(out, entropy_pool.bytes + entropy_pool.left, len);
}

static inline uint64
entropy_word(void)
{
	uint64 word;

	entropy_fill(&word, sizeof(word));
	return word;
}

#endif /* KSID_ENTROPY_H */
