/*
 * spelling.c
 *		Recognising text whose format is not known.
 *
 * This one list serves ksid_inspect(), and the hints of input errors.
 */
#include "core/spelling.h"

#include "core/foreign.h"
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
		.of = SPELLS_FORMAT,
		.format = &objectid_format,
		.decode = objectid_decode,
		.hint = "This looks like a MongoDB ObjectID. ksid_inspect() reads its time.",
	},

	/* These three get no hint, since an ID that was cut short often looks like one. */
	{.of = SPELLS_FORMAT, .format = &xid_format, .decode = xid_decode},
	{.of = SPELLS_FORMAT, .format = &tid_format, .decode = tid_decode},
	{.of = SPELLS_FORMAT, .format = &tsid_format, .decode = tsid_decode},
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
		.usual_min_len = FLAKE_MIN_LEN,
		.usual_max_len = FLAKE_MIN_LEN,
		.hint = "This looks like a Flake, whose type is flake.",
	},
	{.decode = NULL},
};

/* A TypeID has a prefix of its own, and no second one. */
bool
spelling_follows_prefix(const Spelling *spelling, const char *text, size_t len, uint8_t *id)
{
	return spelling->of != SPELLS_TYPEID && spelling_is_usual(spelling, len) &&
		   spelling->decode(text, len, id);
}

static bool
can_follow_prefix(const char *text, size_t len)
{
	uint8_t id[ID_MAX_WIDTH];

	for (const Spelling *spelling = spellings; spelling->decode != NULL; spelling++)
	{
		if (spelling_follows_prefix(spelling, text, len, id))
			return true;
	}
	return false;
}

static bool
is_ascii_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/*
 * The length of the prefix in text such as "user_ID" or "urn:uuid:ID", or 0 if
 * there is none.  One separator stands between the prefix and the ID.
 *
 * Each separator is tried in turn, because both parts can hold more of them.
 */
size_t
spelling_prefix_len(const char *text, size_t len)
{
	if (len == 0 || !is_ascii_letter(text[0]))
		return 0;

	for (size_t at = 1; at < len && at <= SPELLING_MAX_PREFIX_LEN; at++)
	{
		if (is_ascii_letter(text[at]) || is_ascii_digit(text[at]))
			continue;
		if (text[at] != '_' && text[at] != '-' && text[at] != ':')
			return 0;
		if (can_follow_prefix(text + at + 1, len - at - 1))
			return at;
	}
	return 0;
}
