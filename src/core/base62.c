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

/* clang-format off */
#define LETTER_VALUES(a, n) \
	[a] = (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, \
	(n) + 8, (n) + 9, (n) + 10, (n) + 11, (n) + 12, (n) + 13, (n) + 14, \
	(n) + 15, (n) + 16, (n) + 17, (n) + 18, (n) + 19, (n) + 20, (n) + 21, \
	(n) + 22, (n) + 23, (n) + 24, (n) + 25, (n) + 26

static const Alphabet base62 = {
	.digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
	.values = {['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
			   LETTER_VALUES('A', 10), LETTER_VALUES('a', 36)},
};
/* clang-format on */

static inline void
encode_group(uint32_t group, char *text, int len)
{
	for (int i = len - 1; i >= 0; i--)
	{
		text[i] = base62.digits[group % 62];
		group /= 62;
	}
}

/* Both widths take one group for each limb, and two digits more. */
static inline void
encode(const uint8_t *id, int nlimbs, char *text)
{
	uint32_t limbs[LIMBS];

	for (int i = 0; i < nlimbs; i++)
		limbs[i] = load_be32(id + sizeof(uint32_t) * i);

	for (int round = 0; round < nlimbs; round++)
	{
		/* A round removes nearly a limb, so the top ones are known to be 0. */
		int top = round > 0 ? round - 1 : 0;
		int at = 2 + (nlimbs - 1 - round) * GROUP_LEN;
		uint64_t rest = 0;

		for (int i = top; i < nlimbs; i++)
		{
			rest = rest << 32 | limbs[i];
			limbs[i] = (uint32_t) (rest / GROUP_BASE);
			rest %= GROUP_BASE;
		}
		encode_group((uint32_t) rest, text + at, GROUP_LEN);
	}
	encode_group(limbs[nlimbs - 1], text, 2);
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

static inline ParseResult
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
