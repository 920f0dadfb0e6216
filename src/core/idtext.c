/*
 * idtext.c
 *		The text forms of the formats that have a type of their own.
 */
#include "core/idtext.h"

#include <string.h>

#include "core/base32.h"
#include "core/base62.h"
#include "core/hex.h"

static size_t
ulid_encode(const uint8_t *id, char *text)
{
	base32_encode(&base32_upper, id, text);
	return BASE32_LEN;
}

/* A UUID has at least 32 characters, so no text can be read both ways. */
static ParseResult
ulid_decode(const char *text, size_t len, uint8_t *id)
{
	ParseResult as_ulid = base32_decode(&base32_upper, text, len, id);
	ParseResult as_uuid;

	if (as_ulid.status == PARSE_OK || as_ulid.status == PARSE_OVERFLOW)
		return as_ulid;

	/* The reading that gets further is the one that was meant. */
	as_uuid = hex_decode_uuid(text, len, id);
	return as_uuid.status == PARSE_OK || as_uuid.offset > as_ulid.offset ? as_uuid : as_ulid;
}

const IdText ulid_text = {
	.format = &ulid_format,
	.expected = "26 digits of Crockford base 32, or a UUID",
	.encode = ulid_encode,
	.decode = ulid_decode,
};

const IdText ksuid_text = {
	.format = &ksuid_format,
	.expected = "27 digits of base 62",
	.encode = base62_encode_160,
	.decode = base62_decode_160,
};

static bool
is_lone_zero(const char *text, size_t len)
{
	return len == 1 && text[0] == '0';
}

static size_t
flake_encode(const uint8_t *id, char *text)
{
	size_t len = base62_encode_128(id, text);

	if (len >= FLAKE_MIN_LEN || is_lone_zero(text, len))
		return len;
	memmove(text + FLAKE_MIN_LEN - len, text, len);
	memset(text, '0', FLAKE_MIN_LEN - len);
	return FLAKE_MIN_LEN;
}

static ParseResult
flake_decode(const char *text, size_t len, uint8_t *id)
{
	ParseResult result = base62_decode_128(text, len, id);

	if (result.status == PARSE_OK && len < FLAKE_MIN_LEN && !is_lone_zero(text, len))
		return parse_result(PARSE_TOO_SHORT, len);
	return result;
}

const IdText flake_text = {
	.format = &flake_format,
	.expected = "18 to 22 digits of base 62",
	.encode = flake_encode,
	.decode = flake_decode,
};

const IdText unpadded_flake_text = {
	.format = &flake_format,
	.expected = "1 to 22 digits of base 62",
	.encode = base62_encode_128,
	.decode = base62_decode_128,
};
