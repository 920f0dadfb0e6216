/*
 * base32.c
 *		128 bits as 26 digits of Crockford's base 32.
 *
 * The first digit holds 3 bits.  The middle one straddles the two 64-bit
 * words, with 1 bit in the high word and 4 in the low.
 *
 * Crockford's aliases (I, L, O) and hyphens are refused: a mistyped key should
 * be an error rather than another row's key.
 */
#include "core/base32.h"

#define MIDDLE 13

/* clang-format off */
#define DECIMAL_VALUES ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
#define LETTER_VALUES(a) \
	[a] = 11, 12, 13, 14, 15, 16, 17, 18, 0, 19, 20, 0, 21, 22, 0, \
	23, 24, 25, 26, 27, 0, 28, 29, 30, 31, 32
/* clang-format on */

const Alphabet base32_upper = {
	.digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ",
	.values = {DECIMAL_VALUES, LETTER_VALUES('A'), LETTER_VALUES('a')},
};

const Alphabet base32_lower = {
	.digits = "0123456789abcdefghjkmnpqrstvwxyz",
	.values = {DECIMAL_VALUES, LETTER_VALUES('a')},
};

void
base32_encode(const Alphabet *alphabet, const uint8_t *id, char *text)
{
	const char *digits = alphabet->digits;
	uint64_t high = load_be64(id);
	uint64_t low = load_be64(id + 8);

	text[0] = digits[high >> 61];
	text[MIDDLE] = digits[(high & 1) << 4 | low >> 60];
	high >>= 1;
	UNROLLED
	for (int i = MIDDLE - 1; i > 0; i--)
	{
		text[i] = digits[high & 31];
		text[MIDDLE + i] = digits[low & 31];
		high >>= 5;
		low >>= 5;
	}
}

ParseResult
base32_decode(const Alphabet *alphabet, const char *text, size_t len, uint8_t *id)
{
	uint64_t high = 0;
	uint64_t low = 0;
	uint32_t seen = 0;

	if (len != BASE32_LEN)
		return diagnose_digits(alphabet, text, len, BASE32_LEN, BASE32_LEN);

	/* Validity is tested once, afterwards, to keep the loop free of branches. */
	UNROLLED
	for (int i = 0; i < MIDDLE; i++)
	{
		uint32_t a = digit_value(alphabet, text[i]);
		uint32_t b = digit_value(alphabet, text[MIDDLE + i]);

		seen |= a | b;
		high = high << 5 | a;
		low = low << 5 | b;
	}
	if (seen & NOT_A_DIGIT)
		return diagnose_digits(alphabet, text, len, BASE32_LEN, BASE32_LEN);
	if (digit_value(alphabet, text[0]) > 7)
		return parse_result(PARSE_OVERFLOW, 0);

	store_be64(id, high << 1 | digit_value(alphabet, text[MIDDLE]) >> 4);
	store_be64(id + 8, low);
	return parse_result(PARSE_OK, 0);
}
