/*
 * foreign.c
 *		Other systems' IDs, which ksid recognises but does not make or store.
 *
 * An ObjectID and an xid have 96 bits.  Here they are widened to 128, with
 * zeros in front, so that each field lies within one 64-bit word.
 */
#include "core/foreign.h"

#include "core/base32.h"
#include "core/hex.h"

#define OBJECTID_LEN 24
#define XID_LEN 20
#define WORD_LEN 13 /* 64 bits in base 32, as a TSID and a TID are written */

/* MongoDB's "BSON ObjectID" specification. */
const IdFormat objectid_format = {
	.name = "objectid",
	.width = 16,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_SECOND,
	.subticks = 1,
	.time_shift = 0,
	.last_stamp = LOW_BITS(32),
	.nfields = 2,
	.fields = {{"random", FIELD_BYTES, 64, 40}, {"counter", FIELD_INT32, 104, 24}},
};

/* The Go package rs/xid, which keeps the fields that an ObjectID had until 2018. */
const IdFormat xid_format = {
	.name = "xid",
	.width = 16,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_SECOND,
	.subticks = 1,
	.time_shift = 0,
	.last_stamp = LOW_BITS(32),
	.nfields = 3,
	.fields = {{"machine", FIELD_BYTES, 64, 24},
			   {"pid", FIELD_INT32, 88, 16},
			   {"counter", FIELD_INT32, 104, 24}},
};

/* tsid-creator.  Its "random" is a node and a counter, of widths that the ID does not tell. */
const IdFormat tsid_format = {
	.name = "tsid",
	.width = 8,
	.epoch = ID_TIME_FROM_UNIX_MS(INT64_C(1577836800000)), /* 2020-01-01 */
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 22,
	.last_stamp = LOW_BITS(42),
	.nfields = 1,
	.fields = {{"random", FIELD_INT32, 42, 22}},
};

/* The AT Protocol's "Timestamp Identifiers", as Bluesky uses them. */
const IdFormat tid_format = {
	.name = "tid",
	.width = 8,
	.epoch = UNIX_EPOCH,
	.tick_us = 1,
	.subticks = 1,
	.time_shift = 10,
	.last_stamp = LOW_BITS(53),
	.nfields = 1,
	.fields = {{"clock_id", FIELD_INT32, 54, 10}},
};

/*
 * Version 7 as drafted in 2021: 36 bits of seconds.  The drafts let each library
 * choose how to write the fraction, so that is left unread.
 */
const IdFormat uuidv7_draft_format = {
	.name = "uuidv7_draft",
	.width = 16,
	.uuid_version = 7,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_SECOND,
	.subticks = 1,
	.time_shift = 24,
	.last_stamp = LOW_BITS(36),
};

/* Laravel's Str::orderedUuid(), which is marked as a random UUID. */
const IdFormat laravel_format = {
	.name = "laravel",
	.width = 16,
	.uuid_version = 4,
	.epoch = UNIX_EPOCH,
	.tick_us = 10,
	.subticks = 1,
	.time_shift = 12,
	.last_stamp = LOW_BITS(48),
};

/* clang-format off */
static const Alphabet xid_digits = {
	.values = {['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
			   ['a'] = 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
			   22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
};

static const Alphabet tid_digits = {
	.values = {['2'] = 1, 2, 3, 4, 5, 6,
			   ['a'] = 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
			   20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
};
/* clang-format on */

typedef struct Number
{
	uint64_t high;
	uint64_t low;
} Number;

/* Read digits of "bits" bits each.  The caller sees to it that they fit. */
static bool
read_number(const Alphabet *alphabet, int bits, const char *text, size_t len, Number *number)
{
	*number = (Number){0, 0};
	for (size_t i = 0; i < len; i++)
	{
		uint32_t digit = digit_value(alphabet, text[i]);

		if (digit & NOT_A_DIGIT)
			return false;
		number->high = number->high << bits | number->low >> (64 - bits);
		number->low = number->low << bits | digit;
	}
	return true;
}

bool
objectid_decode(const char *text, size_t len, uint8_t *id)
{
	Number number;

	if (len != OBJECTID_LEN || !read_number(&hex_digits, 4, text, len, &number))
		return false;
	store_be64(id, number.high);
	store_be64(id + 8, number.low);
	return true;
}

/* Twenty digits hold 100 bits.  The spare four come last, and must be zero. */
bool
xid_decode(const char *text, size_t len, uint8_t *id)
{
	Number number;

	if (len != XID_LEN || !read_number(&xid_digits, 5, text, len, &number))
		return false;
	store_be64(id, number.high >> 4);
	store_be64(id + 8, number.high << 60 | number.low >> 4);
	return (number.low & LOW_BITS(4)) == 0;
}

/* Thirteen digits hold 65 bits.  The spare one comes first, and must be zero. */
static bool
decode_word(const Alphabet *alphabet, const char *text, size_t len, uint8_t *id)
{
	Number number;

	if (len != WORD_LEN || !read_number(alphabet, 5, text, len, &number))
		return false;
	store_be64(id, number.low);
	return number.high == 0;
}

/* As in a ULID, the letters I, L and O are not taken for digits. */
bool
tsid_decode(const char *text, size_t len, uint8_t *id)
{
	return decode_word(&base32_upper, text, len, id);
}

/* The top bit of a TID is always zero. */
bool
tid_decode(const char *text, size_t len, uint8_t *id)
{
	return decode_word(&tid_digits, text, len, id) && format_holds(&tid_format, id);
}
