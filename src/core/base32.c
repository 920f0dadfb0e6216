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
	.values = {DECIMAL_VALUES, LETTER_VALUES('A'), LETTER_VALUES('a')},
};

const Alphabet base32_lower = {
	.values = {DECIMAL_VALUES, LETTER_VALUES('a')},
};

/* Setting this bit makes a letter lower case, and leaves a decimal digit alone. */
#define CASE_BIT 0x20

/* clang-format off */
#define PAIRS_FROM(a) \
	{a, '0'}, {a, '1'}, {a, '2'}, {a, '3'}, {a, '4'}, {a, '5'}, {a, '6'}, {a, '7'}, \
	{a, '8'}, {a, '9'}, {a, 'A'}, {a, 'B'}, {a, 'C'}, {a, 'D'}, {a, 'E'}, {a, 'F'}, \
	{a, 'G'}, {a, 'H'}, {a, 'J'}, {a, 'K'}, {a, 'M'}, {a, 'N'}, {a, 'P'}, {a, 'Q'}, \
	{a, 'R'}, {a, 'S'}, {a, 'T'}, {a, 'V'}, {a, 'W'}, {a, 'X'}, {a, 'Y'}, {a, 'Z'}
#define FOUR_ROWS(a, b, c, d) PAIRS_FROM(a), PAIRS_FROM(b), PAIRS_FROM(c), PAIRS_FROM(d)

/* The two digits of every ten bits, which halves the work of writing. */
static const char pairs[1024][2] = {
	FOUR_ROWS('0', '1', '2', '3'), FOUR_ROWS('4', '5', '6', '7'),
	FOUR_ROWS('8', '9', 'A', 'B'), FOUR_ROWS('C', 'D', 'E', 'F'),
	FOUR_ROWS('G', 'H', 'J', 'K'), FOUR_ROWS('M', 'N', 'P', 'Q'),
	FOUR_ROWS('R', 'S', 'T', 'V'), FOUR_ROWS('W', 'X', 'Y', 'Z'),
};
/* clang-format on */

/* The digit for the low five bits of a value. */
char
base32_lower_digit(uint32_t value)
{
	return (char) (pairs[value & 31][1] | CASE_BIT);
}

void
base32_encode(const Alphabet *alphabet, const uint8_t *id, char *text)
{
	uint64_t high = load_be64(id);
	uint64_t low = load_be64(id + 8);

	memcpy(&text[MIDDLE - 1], pairs[(high << 4 | low >> 60) & 1023], 2);
	high >>= 6;
	UNROLLED
	for (int i = MIDDLE - 3; i >= 0; i -= 2)
	{
		memcpy(&text[i], pairs[high & 1023], 2);
		memcpy(&text[MIDDLE + 1 + i], pairs[low & 1023], 2);
		high >>= 10;
		low >>= 10;
	}

	for (int i = 0; alphabet == &base32_lower && i < BASE32_LEN; i++)
		text[i] |= CASE_BIT;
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
