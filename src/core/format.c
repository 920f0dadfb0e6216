/*
 * format.c
 *		From IDs to times, and from times to bounds on IDs.
 *
 * The format's epoch must be finite.  Nothing here can fail in any other way
 * than by returning false, which is what lets the SQL functions be LEAKPROOF.
 */
#include "core/format.h"

#include <string.h>

static const char *
field_check(const IdField *field, int width)
{
	bool is_bytes = field->type == FIELD_BYTES || field->type == FIELD_MAC;

	if (field->start + field->bits > 8 * width)
		return "a field ends beyond the ID";
	if (is_bytes && (field->start % 8 != 0 || field->bits % 8 != 0))
		return "a field of bytes begins or ends within a byte";
	if (field->type == FIELD_BYTES)
		return NULL;

	if (field->type == FIELD_MAC ? field->bits != 48
								 : field->bits > (field->type == FIELD_INT32 ? 31 : 63))
		return "a field does not fit its type";
	if (field->start % 64 + field->bits > 64)
		return "a field crosses from one 64-bit word into the next";
	if (field_word_offset(field) + sizeof(uint64_t) > (size_t) width)
		return "a field is in a 64-bit word that ends beyond the ID";
	return NULL;
}

/*
 * The functions that read and write IDs check no bounds, for speed.  Returns NULL
 * if they stay within an ID of this format, or else a clause that says why not.
 */
const char *
format_check(const IdFormat *format)
{
	const char *fault = NULL;

	if (format->width < (int) sizeof(uint64_t) || format->width > ID_MAX_WIDTH)
		return "the width is not between 8 and ID_MAX_WIDTH";
	if (format->uuid_version != 0 && format->width != 16)
		return "a UUID is not 16 bytes wide";
	if (format->nfields < 1 || format->nfields > ID_MAX_FIELDS)
		return "the number of fields is not between 1 and ID_MAX_FIELDS";

	for (int i = 0; i < format->nfields && fault == NULL; i++)
		fault = field_check(&format->fields[i], format->width);
	return fault;
}

/* The value of the time field, and of any bits above it. */
uint64_t
format_stamp_of(const IdFormat *format, const uint8_t *id)
{
	uint64_t head = load_be64(id);

	if (format->uuid_version != 0)
		head = (head >> 16) << UUID_VERSION_SHIFT | (head & LOW_BITS(UUID_VERSION_SHIFT));
	return head >> format->time_shift;
}

static IdTime
tick_start(const IdFormat *format, uint64_t tick)
{
	return (IdTime) ((uint64_t) format->epoch + tick * (uint64_t) format->tick_us);
}

/* The last tick that both the time field and IdTime can hold. */
static uint64_t
last_tick(const IdFormat *format)
{
	uint64_t by_field = format->last_stamp / (uint64_t) format->subticks;
	uint64_t by_time = format_tick_at(format, ID_TIME_LAST);

	return by_field < by_time ? by_field : by_time;
}

static void
first_id(const IdFormat *format, uint64_t stamp, uint8_t *id)
{
	memset(id, 0, format->width);
	format_set_head(format, id, stamp, 0);
}

static void
last_id(const IdFormat *format, uint64_t stamp, uint8_t *id)
{
	memset(id, 0xFF, format->width);
	format_set_head(format, id, stamp, UINT64_MAX);
}

static void
first_id_of_tick(const IdFormat *format, uint64_t tick, uint8_t *id)
{
	first_id(format, tick * format->subticks, id);
}

static void
last_id_of_tick(const IdFormat *format, uint64_t tick, uint8_t *id)
{
	uint64_t stamp = (tick + 1) * format->subticks - 1;

	last_id(format, stamp < format->last_stamp ? stamp : format->last_stamp, id);
}

/* Is it of this format: the right UUID version, no sign or excess bits? */
bool
format_holds(const IdFormat *format, const uint8_t *id)
{
	if (format->uuid_version != 0)
		return uuid_version_of(id) == format->uuid_version;
	return format_stamp_of(format, id) <= format->last_stamp;
}

/* The start of the ID's tick; false if it holds no time. */
bool
format_time(const IdFormat *format, const uint8_t *id, IdTime *time)
{
	uint64_t tick = format_stamp_of(format, id);

	if (!format_holds(format, id))
		return false;
	if (format->subticks > 1)
		tick /= (uint64_t) format->subticks;
	if (tick > format_tick_at(format, ID_TIME_LAST))
		return false;
	*time = tick_start(format, tick);
	return true;
}

/* Outside the format's range, give its nearer end and return true. */
static bool
clamp(const IdFormat *format, IdTime time, uint8_t *id)
{
	uint64_t stamp;

	if (format_stamp_at(format, time, &stamp))
		return false;
	if (time < format->epoch)
		first_id(format, 0, id);
	else
		last_id(format, format->last_stamp, id);
	return true;
}

void
format_min(const IdFormat *format, IdTime time, uint8_t *id)
{
	if (!clamp(format, time, id))
		first_id_of_tick(format, format_tick_at(format, time), id);
}

void
format_max(const IdFormat *format, IdTime time, uint8_t *id)
{
	if (!clamp(format, time, id))
		last_id_of_tick(format, format_tick_at(format, time), id);
}

/* The smallest ID whose time is after (or at) "time"; false if none is. */
bool
format_lower_bound(const IdFormat *format, IdTime time, bool inclusive, uint8_t *id)
{
	uint64_t tick = 0;

	if (time > format->epoch || (time == format->epoch && !inclusive))
	{
		tick = format_tick_at(format, inclusive ? time - 1 : time);
		if (tick >= last_tick(format))
			return false;
		tick++;
	}
	first_id_of_tick(format, tick, id);
	return true;
}

/* The largest ID whose time is before (or at) "time"; false if none is. */
bool
format_upper_bound(const IdFormat *format, IdTime time, bool inclusive, uint8_t *id)
{
	uint64_t last = last_tick(format);
	uint64_t tick;

	if (time < format->epoch || (time == format->epoch && !inclusive))
		return false;
	tick = format_tick_at(format, inclusive ? time : time - 1);
	last_id_of_tick(format, tick < last ? tick : last, id);
	return true;
}

/* The TIMELESS_ flags that apply; 0 if every value of the type holds a time. */
int
format_timeless_places(const IdFormat *format)
{
	uint8_t largest[ID_MAX_WIDTH];
	IdTime time;
	int places = 0;

	if (format->uuid_version != 0)
		return TIMELESS_AMONG;

	memset(largest, 0xFF, sizeof(largest));
	if (format_is_integer(format))
	{
		places |= TIMELESS_BELOW;
		store_be64(largest, INT64_MAX);
	}
	return format_time(format, largest, &time) ? places : places | TIMELESS_ABOVE;
}

/*
 * The time at which "cut" divides the format's IDs.  No ID from the cut upwards
 * is older than the result or, with round_up, every ID below the cut is older.
 * The two differ when the cut falls inside a tick.
 *
 * A cut need not be an ID of the format, so this searches instead of decoding.
 */
IdTime
format_cut_time(const IdFormat *format, const uint8_t *cut, bool round_up)
{
	uint64_t end = last_tick(format) + 1;
	uint64_t low = 0;
	uint64_t high = end;

	if (format_is_integer(format) && (int64_t) load_be64(cut) < 0)
		return INT64_MIN;

	while (low < high)
	{
		uint64_t middle = low + (high - low) / 2;
		uint8_t id[ID_MAX_WIDTH];

		if (round_up)
			first_id_of_tick(format, middle, id);
		else
			last_id_of_tick(format, middle, id);

		if (memcmp(id, cut, format->width) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low == end ? INT64_MAX : tick_start(format, low);
}
