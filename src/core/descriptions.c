/*
 * descriptions.c
 *		The fixed formats.  Snowflake's is derived from a layout: see layout.c.
 */
#include "core/format.h"

#define UNIX_EPOCH ID_TIME_FROM_UNIX_MS(0)

const IdFormat ulid_format = {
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

const IdFormat ksuid_format = {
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

const IdFormat uuidv6_format = {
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

const IdFormat uuidv7_format = {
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
const IdFormat uuidv8_format = {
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
const IdFormat simpleflake_format = {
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

const IdFormat flake_format = {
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
