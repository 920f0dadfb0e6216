/*
 * typeid.c
 *		TypeID 0.3: a prefix, an underscore and a UUID in lower-case base 32.
 *
 * The specification allows one spelling of each ID, so nothing is trimmed or
 * folded to lower case.
 */
#include "core/typeid.h"

#include <string.h>

ParseResult
typeid_check_prefix(const char *prefix, size_t len)
{
	for (size_t i = 0; i < len; i++)
	{
		bool inner = i > 0 && i < len - 1;

		if (i == TYPEID_MAX_PREFIX_LEN)
			return parse_result(PARSE_TOO_LONG, i);
		if (!(prefix[i] >= 'a' && prefix[i] <= 'z') && !(inner && prefix[i] == '_'))
			return parse_result(PARSE_BAD_CHARACTER, i);
	}
	return parse_result(PARSE_OK, 0);
}

/* The prefix must have passed typeid_check_prefix(). */
size_t
typeid_encode(const char *prefix, size_t prefix_len, const uint8_t *id, char *text)
{
	size_t at = prefix_len;

	memcpy(text, prefix, prefix_len);
	if (prefix_len > 0)
		text[at++] = '_';
	base32_encode(&base32_lower, id, text + at);
	return at + BASE32_LEN;
}

/* On failure too, *prefix_len tells which part holds the fault. */
ParseResult
typeid_decode(const char *text, size_t len, size_t *prefix_len, uint8_t *id)
{
	size_t suffix = len < TYPEID_MAX_LEN ? len : TYPEID_MAX_LEN;
	ParseResult result;

	while (suffix > 0 && text[suffix - 1] != '_')
		suffix--;
	*prefix_len = suffix > 0 ? suffix - 1 : 0;

	/* An empty prefix has no separator. */
	if (suffix == 1)
		return parse_result(PARSE_BAD_CHARACTER, 0);

	result = typeid_check_prefix(text, *prefix_len);
	if (result.status != PARSE_OK)
		return result;

	result = base32_decode(&base32_lower, text + suffix, len - suffix, id);
	result.offset += suffix;
	return result;
}

/* Decodes the text if it is a TypeID with this prefix. */
bool
typeid_match(const char *prefix, size_t prefix_len, const char *text, size_t len, uint8_t *id)
{
	size_t found_len;

	return typeid_decode(text, len, &found_len, id).status == PARSE_OK && found_len == prefix_len &&
		   memcmp(text, prefix, prefix_len) == 0;
}
