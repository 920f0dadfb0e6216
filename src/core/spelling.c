/*
 * spelling.c
 *		Recognising text whose format is not known.
 *
 * This one list serves ksid_inspect(), and the hints of input errors.
 */
#include "core/spelling.h"

#include "core/hex.h"
#include "core/idtext.h"
#include "core/typeid.h"

/* The longest bigint.  A number with so many digits cannot wrap a uint64_t. */
#define BIGINT_DIGITS 19

static bool
decode_uuid(const char *text, size_t len, uint8_t *id)
{
	return hex_decode_uuid(text, len, id).status == PARSE_OK;
}

static bool
decode_ulid(const char *text, size_t len, uint8_t *id)
{
	return ulid_text.decode(text, len, id).status == PARSE_OK;
}

static bool
decode_typeid(const char *text, size_t len, uint8_t *id)
{
	size_t prefix_len;

	return typeid_decode(text, len, &prefix_len, id).status == PARSE_OK;
}

static bool
decode_ksuid(const char *text, size_t len, uint8_t *id)
{
	return ksuid_text.decode(text, len, id).status == PARSE_OK;
}

static bool
decode_bigint(const char *text, size_t len, uint8_t *id)
{
	uint64_t number = 0;

	if (len < 1 || len > BIGINT_DIGITS)
		return false;
	for (size_t i = 0; i < len; i++)
	{
		if (!is_ascii_digit(text[i]))
			return false;
		number = number * 10 + (uint64_t) (text[i] - '0');
	}
	store_be64(id, number);
	return number <= INT64_MAX;
}

static bool
decode_flake(const char *text, size_t len, uint8_t *id)
{
	return flake_text.decode(text, len, id).status == PARSE_OK;
}

const Spelling spellings[] = {
	{
		.of = SPELLS_UUID,
		.decode = decode_uuid,
		.hint = "This looks like a UUID. To convert it, cast it to uuid first.",
	},
	{
		.of = SPELLS_FORMAT,
		.format = &ulid_format,
		.decode = decode_ulid,
		.hint = "This looks like a ULID, whose type is ulid.",
	},
	{
		.of = SPELLS_TYPEID,
		.decode = decode_typeid,
		.hint = "This looks like a TypeID. Convert it with typeid_to_uuid().",
	},
	{
		.of = SPELLS_FORMAT,
		.format = &ksuid_format,
		.decode = decode_ksuid,
		.hint = "This looks like a KSUID, whose type is ksuid.",
	},
	{
		.of = SPELLS_BIGINT,
		.decode = decode_bigint,
		.usual_min_len = 15,
		.usual_max_len = BIGINT_DIGITS,
		.hint = "This looks like a Snowflake or a Simpleflake, whose type is bigint.",
	},
	{
		.of = SPELLS_FORMAT,
		.format = &flake_format,
		.decode = decode_flake,
		.usual_min_len = 18,
		.usual_max_len = 18,
		.hint = "This looks like a Flake, whose type is flake.",
	},
	{.decode = NULL},
};
