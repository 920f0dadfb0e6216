/*
 * base62.c
 *		The two base 62 forms: KSUID's and Flake's.
 *
 * A number is held in 32-bit limbs and converted five digits at a time: 62^5
 * is the largest power that fits a limb, and the compiler turns a 64-bit
 * division by that constant into a multiplication.
 */
#include "core/base62.h"

#include <string.h>

#define LIMBS 5
#define GROUP_LEN 5
#define GROUP_BASE UINT64_C(916132832) /* 62^5 */
#define POINT 58					   /* fraction bits in encode_group() */

static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/* clang-format off */
#define LETTER_VALUES(a, n) \
	[a] = (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, \
	(n) + 8, (n) + 9, (n) + 10, (n) + 11, (n) + 12, (n) + 13, (n) + 14, \
	(n) + 15, (n) + 16, (n) + 17, (n) + 18, (n) + 19, (n) + 20, (n) + 21, \
	(n) + 22, (n) + 23, (n) + 24, (n) + 25, (n) + 26

static const Alphabet base62 = {
	.values = {['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
			   LETTER_VALUES('A', 10), LETTER_VALUES('a', 36)},
};
/* clang-format on */

/* Each limb's weight, from 2^128 down to 1, written in base 62^5. */
static const uint32_t limb_weights[LIMBS][LIMBS] = {
	{483, 59632986, 80953756, 144698879, 107176928},
	{0, 103, 36295636, 286839007, 117170144},
	{0, 0, 21, 896657517, 91108768},
	{0, 0, 0, 4, 630435968},
	{0, 0, 0, 0, 1},
};

/*
 * Scale the group to a fixed-point number whose whole part is its first digit.
 * Each further digit then takes one multiplication by 62.  The rounding error
 * stays below 2^30 * 62^4 / 2^58, a sixteenth of the last digit.
 */
static inline void
encode_group(uint64_t group, char *text)
{
	uint64_t scaled = group * ((UINT64_C(1) << POINT) / (GROUP_BASE / 62) + 1);

	UNROLLED
	for (int i = 0; i < GROUP_LEN; i++)
	{
		text[i] = digits[scaled >> POINT];
		scaled = (scaled & LOW_BITS(POINT)) * 62;
	}
}

/*
 * Both widths take one group for each limb, and two digits more.
 *
 * Long division would be one long chain of dependent steps.  Instead sum the
 * limbs' weights column by column, and carry once.  No column can overflow.
 */
static ALWAYS_INLINE void
encode(const uint8_t *restrict id, int nlimbs, char *restrict text)
{
	const int skipped = LIMBS - nlimbs;
	uint64_t carry = 0;

	UNROLLED
	for (int group = nlimbs - 1; group >= 0; group--)
	{
		UNROLLED
		for (int i = 0; i < nlimbs; i++)
			carry += (uint64_t) load_be32(id + sizeof(uint32_t) * i) *
					 limb_weights[skipped + i][skipped + group];
		encode_group(carry % GROUP_BASE, &text[2 + group * GROUP_LEN]);
		carry /= GROUP_BASE;
	}
	text[0] = digits[carry / 62];
	text[1] = digits[carry % 62];
}

/* The first digit at which full-length text passes the largest value. */
static size_t
overflow_offset(const char *text, int nlimbs)
{
	uint8_t ones[LIMBS * sizeof(uint32_t)];
	char largest[BASE62_160_LEN];
	size_t offset = 0;

	memset(ones, 0xFF, sizeof(ones));
	encode(ones, nlimbs, largest);
	while (text[offset] == largest[offset])
		offset++;
	return offset;
}

static ALWAYS_INLINE ParseResult
decode(const char *text, size_t len, size_t min_len, int nlimbs, uint8_t *id)
{
	size_t max_len = 2 + (size_t) nlimbs * GROUP_LEN;
	uint32_t limbs[LIMBS] = {0};
	uint32_t seen = 0;
	uint64_t carry = 0;
	size_t at = 0;

	if (len < min_len || len > max_len)
		return diagnose_digits(&base62, text, len, min_len, max_len);

	/* The first group is the short one. */
	for (size_t end = (len - 1) % GROUP_LEN + 1; end <= len; end += GROUP_LEN)
	{
		for (carry = 0; at < end; at++)
		{
			uint32_t digit = digit_value(&base62, text[at]);

			seen |= digit;
			carry = carry * 62 + digit;
		}
		UNROLLED
		for (int i = nlimbs - 1; i >= 0; i--)
		{
			carry += limbs[i] * GROUP_BASE;
			limbs[i] = (uint32_t) carry;
			carry >>= 32;
		}
	}
	if (seen & NOT_A_DIGIT)
		return diagnose_digits(&base62, text, len, min_len, max_len);

	/* Only the last group of a full-length text can carry out of the top. */
	if (carry != 0)
		return parse_result(PARSE_OVERFLOW, overflow_offset(text, nlimbs));

	for (int i = 0; i < nlimbs; i++)
		store_be32(id + sizeof(uint32_t) * i, limbs[i]);
	return parse_result(PARSE_OK, 0);
}

size_t
base62_encode_160(const uint8_t *id, char *text)
{
	encode(id, 5, text);
	return BASE62_160_LEN;
}

ParseResult
base62_decode_160(const char *text, size_t len, uint8_t *id)
{
	return decode(text, len, BASE62_160_LEN, 5, id);
}

size_t
base62_encode_128(const uint8_t *id, char *text)
{
	char padded[BASE62_128_LEN];
	size_t zeros = 0;

	encode(id, 4, padded);
	while (zeros < BASE62_128_LEN - 1 && padded[zeros] == '0')
		zeros++;
	memcpy(text, padded + zeros, BASE62_128_LEN - zeros);
	return BASE62_128_LEN - zeros;
}

ParseResult
base62_decode_128(const char *text, size_t len, uint8_t *id)
{
	return decode(text, len, 1, 4, id);
}
