/*
 * layout.c
 *		Snowflake layouts: presets, validity, stored bytes and meaning.
 */
#include "core/layout.h"

/* The years that an ISO date can name, 1 to 9999. */
#define FIRST_EPOCH_MS INT64_C(-62135596800000)
#define LAST_EPOCH_MS INT64_C(253402300799999)

/* Dumps hold these names, so their meaning can never change. */
const LayoutPreset layout_presets[] = {
	{"twitter", {INT64_C(1288834974657), 1, 41, 10, 12, false}},
	{"discord", {INT64_C(1420070400000), 1, 42, 10, 12, false}},
	{"instagram", {INT64_C(1314220021721), 1, 41, 13, 10, false}},
	{"sonyflake", {INT64_C(1409529600000), 10, 39, 16, 8, true}},
	{"mastodon", {0, 1, 48, 0, 16, false}},
	{NULL, {0}},
};

/* Returns NULL if the layout is valid, or else a clause that says why not. */
const char *
layout_check(const Layout *layout)
{
	if (layout->tick_ms != 1 && layout->tick_ms != 10 && layout->tick_ms != 1000)
		return "the tick must be 1ms, 10ms or 1s";
	if (layout->time_bits < 1)
		return "the time field is missing or has no bits";
	if (layout->time_bits + layout->node_bits + layout->sequence_bits > 64)
		return "the fields take more than 64 bits";
	if (layout->node_bits > LAYOUT_MAX_FIELD_BITS || layout->sequence_bits > LAYOUT_MAX_FIELD_BITS)
		return "node and sequence can have at most 31 bits each";
	if (layout->sequence_first && (layout->node_bits == 0 || layout->sequence_bits == 0))
		return "an empty field has no place in the order";
	if (layout->epoch_ms < FIRST_EPOCH_MS || layout->epoch_ms > LAST_EPOCH_MS)
		return "the epoch must be in the years 1 to 9999";

	/* So that all layouts with one tick length can share a counter. */
	if (layout->epoch_ms % layout->tick_ms != 0)
		return "the epoch must be a whole number of ticks";
	return NULL;
}

void
layout_pack(const Layout *layout, uint8_t *bytes)
{
	store_be64(bytes, (uint64_t) layout->epoch_ms);
	bytes[8] = (uint8_t) (layout->tick_ms >> 8);
	bytes[9] = (uint8_t) layout->tick_ms;
	bytes[10] = (uint8_t) layout->time_bits;
	bytes[11] = (uint8_t) layout->node_bits;
	bytes[12] = (uint8_t) layout->sequence_bits;
	bytes[13] = layout->sequence_first;
}

void
layout_unpack(const uint8_t *bytes, Layout *layout)
{
	layout->epoch_ms = (int64_t) load_be64(bytes);
	layout->tick_ms = bytes[8] << 8 | bytes[9];
	layout->time_bits = bytes[10];
	layout->node_bits = bytes[11];
	layout->sequence_bits = bytes[12];
	layout->sequence_first = bytes[13] != 0;
}

void
layout_to_format(const Layout *layout, IdFormat *format)
{
	int shift = layout->node_bits + layout->sequence_bits;
	int node_start = 64 - (layout->sequence_first ? layout->node_bits : shift);
	int sequence_start = 64 - (layout->sequence_first ? shift : layout->sequence_bits);

	/* A layout of all 64 bits loses the top one to the sign. */
	int time_bits = layout->time_bits + shift == 64 ? layout->time_bits - 1 : layout->time_bits;

	format->name = "snowflake";
	format->width = sizeof(int64_t);
	format->uuid_version = 0;
	format->epoch = ID_TIME_FROM_UNIX_MS(layout->epoch_ms);
	format->tick_us = layout->tick_ms * US_PER_MS;
	format->subticks = 1;
	format->time_shift = shift;
	format->last_stamp = LOW_BITS(time_bits);

	/* An empty field would start at bit 64, outside the ID. */
	format->nfields = 2;
	format->fields[SNOWFLAKE_NODE] =
		(IdField){"node", FIELD_INT32, node_start < 64 ? node_start : 63, layout->node_bits};
	format->fields[SNOWFLAKE_SEQUENCE] =
		(IdField){"sequence", FIELD_INT32, sequence_start < 64 ? sequence_start : 63,
				  layout->sequence_bits};
}
