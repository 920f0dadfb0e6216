/*
 * numeral.c
 *		Schoolbook base conversion, a digit at a time, to judge the fast codecs by.
 */
#include "numeral.h"

#include <ctype.h>
#include <string.h>

#include "core/base32.h"
#include "core/base62.h"

#define BASE62_DIGITS "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static size_t
encode_upper(const uint8_t *id, char *text)
{
	base32_encode(&base32_upper, id, text);
	return BASE32_LEN;
}

static size_t
encode_lower(const uint8_t *id, char *text)
{
	base32_encode(&base32_lower, id, text);
	return BASE32_LEN;
}

static ParseResult
decode_upper(const char *text, size_t len, uint8_t *id)
{
	return base32_decode(&base32_upper, text, len, id);
}

static ParseResult
decode_lower(const char *text, size_t len, uint8_t *id)
{
	return base32_decode(&base32_lower, text, len, id);
}

const Numeral upper_base32 = {
	"upper base 32", "0123456789ABCDEFGHJKMNPQRSTVWXYZ", true, 16, 26, 26, encode_upper,
	decode_upper,
};
const Numeral lower_base32 = {
	"lower base 32", "0123456789abcdefghjkmnpqrstvwxyz", false, 16, 26, 26, encode_lower,
	decode_lower,
};
const Numeral padded_base62 = {
	"padded base 62", BASE62_DIGITS, false, 20, 27, 27, base62_encode_160, base62_decode_160,
};
const Numeral unpadded_base62 = {
	"unpadded base 62", BASE62_DIGITS, false, 16, 1, 22, base62_encode_128, base62_decode_128,
};

/* -1 if it is no digit. */
static int
value_of(const Numeral *numeral, char c)
{
	int wanted = numeral->reads_lower_case ? toupper((uint8_t) c) : c;
	const char *found = c != '\0' ? strchr(numeral->digits, wanted) : NULL;

	return found != NULL ? (int) (found - numeral->digits) : -1;
}

/* Writes max_len digits. */
static void
slow_encode(const Numeral *numeral, const uint8_t *id, char *text)
{
	size_t base = strlen(numeral->digits);
	uint8_t number[NUMERAL_MAX_WIDTH];

	memcpy(number, id, numeral->width);
	for (size_t at = numeral->max_len; at-- > 0;)
	{
		size_t rest = 0;

		for (size_t i = 0; i < numeral->width; i++)
		{
			rest = rest * 256 + number[i];
			number[i] = (uint8_t) (rest / base);
			rest %= base;
		}
		text[at] = numeral->digits[rest];
	}
}

static size_t
first_digit_above_largest(const Numeral *numeral, const char *text)
{
	uint8_t ones[NUMERAL_MAX_WIDTH];
	char largest[NUMERAL_MAX_LEN];
	size_t at = 0;

	memset(ones, 0xFF, sizeof(ones));
	slow_encode(numeral, ones, largest);
	while (value_of(numeral, text[at]) == value_of(numeral, largest[at]))
		at++;
	return at;
}

static ParseResult
slow_decode(const Numeral *numeral, const char *text, size_t len, uint8_t *id)
{
	size_t base = strlen(numeral->digits);

	for (size_t at = 0; at < len; at++)
	{
		if (value_of(numeral, text[at]) < 0)
			return parse_result(PARSE_BAD_CHARACTER, at);
		if (at == numeral->max_len)
			return parse_result(PARSE_TOO_LONG, at);
	}
	if (len < numeral->min_len)
		return parse_result(PARSE_TOO_SHORT, len);

	memset(id, 0, numeral->width);
	for (size_t at = 0; at < len; at++)
	{
		size_t carry = (size_t) value_of(numeral, text[at]);

		for (size_t i = numeral->width; i-- > 0; carry /= 256)
		{
			carry += id[i] * base;
			id[i] = (uint8_t) carry;
		}
		if (carry != 0)
			return parse_result(PARSE_OVERFLOW, first_digit_above_largest(numeral, text));
	}
	return parse_result(PARSE_OK, 0);
}

/* Is the text the schoolbook's, within max_len bytes, and does it read back? */
bool
numeral_encodes_right(const Numeral *numeral, const uint8_t *id)
{
	char padded[NUMERAL_MAX_LEN];
	char text[NUMERAL_MAX_LEN + 1] = {0};
	uint8_t back[NUMERAL_MAX_WIDTH];
	size_t len = numeral->encode(id, text);
	size_t zeros = 0;

	slow_encode(numeral, id, padded);
	while (numeral->max_len - zeros > numeral->min_len && padded[zeros] == '0')
		zeros++;

	return len == numeral->max_len - zeros && memcmp(text, padded + zeros, len) == 0 &&
		   text[numeral->max_len] == '\0' && numeral->decode(text, len, back).status == PARSE_OK &&
		   memcmp(back, id, numeral->width) == 0;
}

/* Is the value, or the fault and its place, the schoolbook's? */
bool
numeral_decodes_right(const Numeral *numeral, const char *text, size_t len)
{
	uint8_t got_id[NUMERAL_MAX_WIDTH + 1] = {0};
	uint8_t want_id[NUMERAL_MAX_WIDTH];
	ParseResult got = numeral->decode(text, len, got_id);
	ParseResult want = slow_decode(numeral, text, len, want_id);

	if (got.status != want.status || got_id[numeral->width] != 0)
		return false;
	if (want.status != PARSE_OK)
		return got.offset == want.offset;
	return memcmp(got_id, want_id, numeral->width) == 0 && numeral_encodes_right(numeral, got_id);
}
