/*
 * descriptions.h
 *		How an ID format is described, and the fixed formats.
 *
 * Snowflake's description is derived from a layout: see layout.c.  The others are
 * in a header so that the compiler can fold their constants into the generators.
 * Each file thus has its own copy, so tell formats apart by name, not by address.
 */
#ifndef KSID_DESCRIPTIONS_H
#define KSID_DESCRIPTIONS_H

#include "core/bytes.h"
#include "core/idtime.h"

#define ID_MAX_WIDTH 20
#define ID_MAX_FIELDS 3

typedef enum IdFieldType
{
	FIELD_INT32,
	FIELD_INT64,
	FIELD_MAC,
	FIELD_BYTES
} IdFieldType;

/*
 * A field other than FIELD_BYTES is read and written as one 64-bit word, so it
 * must lie within a word that the ID holds in full.  format_check() enforces it.
 */
typedef struct IdField
{
	const char *name;
	IdFieldType type;
	uint8_t start; /* in bits from the most significant */
	uint8_t bits;
} IdField;

typedef struct IdFormat
{
	const char *name;
	int width;		  /* in bytes; 8 means a signed integer */
	int uuid_version; /* 0 if it has no version and variant bits */

	/*
	 * The time field counts from the epoch in ticks of tick_us microseconds.
	 * A clock finer than IdTime counts "subticks" times in each.
	 */
	IdTime epoch;
	int32_t tick_us;
	int32_t subticks;
	int time_shift;		 /* bits of the head below it, not counting a version */
	uint64_t last_stamp; /* largest value of the time field */

	/* The other fields; if the first starts at bit 0, they include the time. */
	int nfields;
	IdField fields[ID_MAX_FIELDS];
} IdFormat;

static const IdFormat ulid_format = {
	.name = "ulid",
	.width = 16,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 16,
	.last_stamp = LOW_BITS(48),
	.nfields = 1,
	.fields = {{"payload", FIELD_BYTES, 48, 80}},
};

static const IdFormat ksuid_format = {
	.name = "ksuid",
	.width = 20,
	.epoch = ID_TIME_FROM_UNIX_MS(INT64_C(1400000000000)),
	.tick_us = US_PER_SECOND,
	.subticks = 1,
	.time_shift = 32,
	.last_stamp = LOW_BITS(32),
	.nfields = 1,
	.fields = {{"payload", FIELD_BYTES, 32, 128}},
};

static const IdFormat uuidv6_format = {
	.name = "uuidv6",
	.width = 16,
	.uuid_version = 6,
	.epoch = ID_TIME_FROM_UNIX_MS(INT64_C(-12219292800000)), /* 1582-10-15 */
	.tick_us = 1,
	.subticks = 10,
	.time_shift = 0,
	.last_stamp = LOW_BITS(60),
	.nfields = 2,
	.fields = {{"clock_seq", FIELD_INT32, 66, 14}, {"node", FIELD_MAC, 80, 48}},
};

static const IdFormat uuidv7_format = {
	.name = "uuidv7",
	.width = 16,
	.uuid_version = 7,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 12,
	.last_stamp = LOW_BITS(48),
	.nfields = 2,
	.fields = {{"rand_a", FIELD_INT32, 52, 12}, {"rand_b", FIELD_INT64, 66, 62}},
};

/* The time is ksid's own use of custom_a; the fields suit any vendor's. */
static const IdFormat uuidv8_format = {
	.name = "uuidv8",
	.width = 16,
	.uuid_version = 8,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 12,
	.last_stamp = LOW_BITS(48),
	.nfields = 3,
	.fields = {{"custom_a", FIELD_INT64, 0, 48},
			   {"custom_b", FIELD_INT32, 52, 12},
			   {"custom_c", FIELD_INT64, 66, 62}},
};

/* The top of its 41 time bits is the sign of a bigint, which leaves 40. */
static const IdFormat simpleflake_format = {
	.name = "simpleflake",
	.width = 8,
	.epoch = ID_TIME_FROM_UNIX_MS(INT64_C(946702800000)), /* 2000-01-01 05:00 */
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 23,
	.last_stamp = LOW_BITS(40),
	.nfields = 1,
	.fields = {{"random", FIELD_INT32, 41, 23}},
};

static const IdFormat flake_format = {
	.name = "flake",
	.width = 16,
	.epoch = UNIX_EPOCH,
	.tick_us = US_PER_MS,
	.subticks = 1,
	.time_shift = 0,
	.last_stamp = UINT64_MAX,
	.nfields = 2,
	.fields = {{"worker", FIELD_MAC, 64, 48}, {"sequence", FIELD_INT32, 112, 16}},
};

#endif /* KSID_DESCRIPTIONS_H */
