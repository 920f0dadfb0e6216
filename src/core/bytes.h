/*
 * bytes.h
 *		Big-endian loads and stores at any alignment.
 */
#ifndef KSID_BYTES_H
#define KSID_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The low "bits" bits set, for 0 to 63 bits. */
#define LOW_BITS(bits) ((UINT64_C(1) << (bits)) - 1)

/* Shifts may be compiled to byte stores, which stall the next load of the word. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define big_endian32(word) __builtin_bswap32(word)
#define big_endian64(word) __builtin_bswap64(word)
#elif defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define big_endian32(word) (word)
#define big_endian64(word) (word)
#else
#error "ksid needs a compiler that is compatible with GCC"
#endif

static inline uint32_t
load_be32(const uint8_t *p)
{
	uint32_t word;

	memcpy(&word, p, sizeof(word));
	return big_endian32(word);
}

static inline uint64_t
load_be64(const uint8_t *p)
{
	uint64_t word;

	memcpy(&word, p, sizeof(word));
	return big_endian64(word);
}

static inline void
store_be32(uint8_t *p, uint32_t value)
{
	value = big_endian32(value);
	memcpy(p, &value, sizeof(value));
}

static inline void
store_be64(uint8_t *p, uint64_t value)
{
	value = big_endian64(value);
	memcpy(p, &value, sizeof(value));
}

/*
 * Like memcmp(), but gives -1, 0 or 1.  The widths of our types are compared in
 * words, without a call.  Where the width is a constant, its tests cost nothing.
 */
static inline int
bytes_compare(const uint8_t *a, const uint8_t *b, int width)
{
	uint64_t x;
	uint64_t y;

	if (width != 16 && width != 20)
	{
		int order = memcmp(a, b, (size_t) width);

		return (order > 0) - (order < 0);
	}

	x = load_be64(a);
	y = load_be64(b);
	if (x == y)
	{
		x = load_be64(a + 8);
		y = load_be64(b + 8);
	}
	if (x == y && width == 20)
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
	int i = 0;

	for (; i + 4 <= width; i += 4)
		distance = distance * 0x1p32 + (double) ((int64_t) load_be32(b + i) - load_be32(a + i));
	for (; i < width; i++)
		distance = distance * 256 + (b[i] - a[i]);
	return distance;
}

#endif /* KSID_BYTES_H */
