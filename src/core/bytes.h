/*
 * bytes.h
 *		Big-endian loads and stores at any alignment.
 *
 * Compilers reduce each of these to one move and one byte swap.
 */
#ifndef KSID_BYTES_H
#define KSID_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The low "bits" bits set, for 0 to 63 bits. */
#define LOW_BITS(bits) ((UINT64_C(1) << (bits)) - 1)

static inline uint32_t
load_be32(const uint8_t *p)
{
	return (uint32_t) p[0] << 24 | (uint32_t) p[1] << 16 | (uint32_t) p[2] << 8 | p[3];
}

static inline uint64_t
load_be64(const uint8_t *p)
{
	return (uint64_t) load_be32(p) << 32 | load_be32(p + 4);
}

static inline void
store_be32(uint8_t *p, uint32_t value)
{
	p[0] = (uint8_t) (value >> 24);
	p[1] = (uint8_t) (value >> 16);
	p[2] = (uint8_t) (value >> 8);
	p[3] = (uint8_t) value;
}

static inline void
store_be64(uint8_t *p, uint64_t value)
{
	store_be32(p, (uint32_t) (value >> 32));
	store_be32(p + 4, (uint32_t) value);
}

/* Like memcmp() for 16 or 20 bytes, but in words and without a call. */
static inline int
bytes_compare(const uint8_t *a, const uint8_t *b, int width)
{
	uint64_t x = load_be64(a);
	uint64_t y = load_be64(b);

	if (x == y)
	{
		x = load_be64(a + 8);
		y = load_be64(b + 8);
	}
	if (x == y && width > 16)
	{
		x = load_be32(a + 16);
		y = load_be32(b + 16);
	}
	return (x > y) - (x < y);
}

/*
 * b - a, as numbers.  Subtracting before rounding keeps apart values that
 * share a long prefix, as neighbouring IDs do.
 */
static inline double
bytes_distance(const uint8_t *a, const uint8_t *b, int width)
{
	double distance = 0;

	for (int i = 0; i < width; i++)
		distance = distance * 256 + (b[i] - a[i]);
	return distance;
}

#endif /* KSID_BYTES_H */
