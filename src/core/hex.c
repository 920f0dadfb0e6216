/*
 * hex.c
 *		UUIDs and MAC addresses in hexadecimal.
 *
 * The server's own parsers cannot serve here: they do not say where the fault
 * is, and before version 16 they cannot fail without raising an error.
 */
#include "core/hex.h"

#include <string.h>

/* clang-format off */
const Alphabet hex_digits = {
	.values = {['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
			   ['A'] = 11, 12, 13, 14, 15, 16,
			   ['a'] = 11, 12, 13, 14, 15, 16},
};
/* clang-format on */

/*
 * Read "width" bytes from text + at; one of "separators" may stand between
 * groups of "group" bytes.  On success the offset is where reading stopped.
 */
static ParseResult
decode_bytes(const char *text, size_t len, size_t at, uint8_t *out, int width, int group,
			 const char *separators)
{
	for (int i = 0; i < width; i++)
	{
		uint32_t byte = 0;

		if (i > 0 && i % group == 0 && at < len && text[at] != '\0' && strchr(separators, text[at]))
			at++;
		for (int half = 0; half < 2; half++, at++)
		{
			if (at == len)
				return parse_result(PARSE_TOO_SHORT, at);
			if (digit_value(&hex_digits, text[at]) & NOT_A_DIGIT)
				return parse_result(PARSE_BAD_CHARACTER, at);
			byte = byte << 4 | digit_value(&hex_digits, text[at]);
		}
		out[i] = (uint8_t) byte;
	}
	return parse_result(PARSE_OK, at);
}

static ParseResult
expect_end(const char *text, size_t len, size_t at)
{
	if (at == len)
		return parse_result(PARSE_OK, 0);
	if (digit_value(&hex_digits, text[at]) & NOT_A_DIGIT)
		return parse_result(PARSE_BAD_CHARACTER, at);
	return parse_result(PARSE_TOO_LONG, at);
}

/* As the uuid type reads it: optional braces, and a hyphen after any 4 digits. */
ParseResult
hex_decode_uuid(const char *text, size_t len, uint8_t *id)
{
	bool braces = len > 0 && text[0] == '{';
	ParseResult result = decode_bytes(text, len, braces ? 1 : 0, id, 16, 2, "-");

	if (result.status != PARSE_OK)
		return result;
	if (braces)
	{
		if (result.offset == len)
			return parse_result(PARSE_TOO_SHORT, len);
		if (text[result.offset] == '}')
			result.offset++;
	}
	return expect_end(text, len, result.offset);
}

ParseResult
hex_decode_mac(const char *text, size_t len, uint8_t *mac)
{
	ParseResult result = decode_bytes(text, len, 0, mac, MAC_WIDTH, 1, ":-.");

	return result.status == PARSE_OK ? expect_end(text, len, result.offset) : result;
}
