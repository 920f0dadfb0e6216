/*
 * test_format.c
 *		Times of IDs, and bounds on IDs.
 *
 * Published IDs pin format_time().  Each bound is then shown exact by it: the
 * bound has a time that qualifies, and the next ID outwards does not.
 */
#include "core/format.h"
#include "core/layout.h"
#include "harness.h"

#define ROUNDS 300

typedef void (*Property)(const IdFormat *format, IdTime time);

static IdFormat
snowflake(const char *text)
{
	Layout layout;
	IdFormat format;
	size_t offset;

	CHECK(layout_parse(TEXT(text), &layout, &offset) == NULL);
	layout_to_format(&layout, &format);
	format.name = text;
	return format;
}

static IdFormat
simpleflake(IdTime epoch)
{
	IdFormat format = simpleflake_format;

	format.epoch = epoch;
	return format;
}

static IdTime
time_of(const IdFormat *format, const uint8_t *id)
{
	IdTime time = 0;

	CHECK(format_time(format, id, &time));
	return time;
}

/* The next ID up or down, keeping a UUID's version and variant; false if there is none. */
static bool
step(const IdFormat *format, uint8_t *id, bool up)
{
	for (int bit = 8 * format->width - 1; bit >= 0; bit--)
	{
		int mask = 0x80 >> bit % 8;

		if (format->uuid_version != 0 && (bit / 4 == 12 || bit / 2 == 32))
			continue;
		id[bit / 8] ^= mask;
		if (((id[bit / 8] & mask) != 0) == up)
			return format_holds(format, id);
	}
	return false;
}

static bool
step_to_a_time(const IdFormat *format, uint8_t *id, bool up, IdTime *time)
{
	return step(format, id, up) && format_time(format, id, time);
}

/* The start of the last tick that has a time. */
static IdTime
last_time(const IdFormat *format)
{
	uint8_t id[ID_MAX_WIDTH];
	IdTime last;
	IdTime later;

	CHECK(format_upper_bound(format, INT64_MAX, true, id));
	last = time_of(format, id);
	CHECK(!step_to_a_time(format, id, true, &later));
	return last;
}

static bool
in_range(const IdFormat *format, IdTime time)
{
	return time >= format->epoch && time <= ID_TIME_LAST &&
		   time < last_time(format) + format->tick_us;
}

static void
for_times_around(Property property, const IdFormat *format, IdTime time)
{
	for (int ticks = -1; ticks <= 1; ticks++)
	{
		for (int us = -1; us <= 1; us++)
			property(format, time + ticks * format->tick_us + us);
	}
}

static void
for_all_formats_and_times(Property property)
{
	const IdFormat formats[] = {
		ulid_format,
		ksuid_format,
		uuidv6_format,
		uuidv7_format,
		uuidv8_format,
		flake_format,
		simpleflake_format,
		simpleflake(ID_TIME_FIRST),
		simpleflake(ID_TIME_LAST),
		simpleflake(-1),
		snowflake("twitter"),
		snowflake("discord"),
		snowflake("instagram"),
		snowflake("sonyflake"),
		snowflake("mastodon"),
		snowflake("epoch=0001-01-01 tick=1s time=64"),
		snowflake("epoch=9999-12-31 tick=10ms time=60 node=3"),
		snowflake("epoch=0 time=1"),
		snowflake("epoch=0 time=2 node=31 sequence=31"),
	};

	for (const IdFormat *format = formats; format < formats + LENGTH(formats); format++)
	{
		uint64_t ticks;

		subject = format->name;
		ticks = ((uint64_t) last_time(format) - format->epoch) / format->tick_us + 1;

		property(format, INT64_MIN);
		property(format, INT64_MAX);
		for_times_around(property, format, ID_TIME_FIRST);
		for_times_around(property, format, ID_TIME_LAST);
		for_times_around(property, format, 0);
		for_times_around(property, format, format->epoch);
		for_times_around(property, format, last_time(format));
		for (int i = 0; i < ROUNDS; i++)
		{
			for_times_around(property, format,
							 (IdTime) (format->epoch + random_below(ticks) * format->tick_us));
			property(format, (IdTime) random_word());
		}
	}
}

static void
published_times(void)
{
	const struct
	{
		IdFormat format;
		const char *hex;
		int64_t unix_ms;
	} cases[] = {
		{ulid_format, "01563e3ab5d3d6764c61efb99302bd5b", 1469922850259},
		{ksuid_format, "0669f7efb5a1cd34b5f99d1154fb6853345c9735", 1507608047000},
		{uuidv6_format, "1ec9414c232a6b00b3c89f6bdeced846", 1645557742000},
		{uuidv7_format, "017f22e279b07cc398c4dc0c0c07398f", 1645557742000},
		{flake_format, "00000134d4212d43109add5e0e8f0000", 1326408871235},
		{simpleflake_format, "3ae029408671d5d5", 1452440606092},
		{snowflake("twitter"), "0e92c5527c95b000", 1539202764211},
		{snowflake("discord"), "0271065ac1020007", 1462015105796},
		{snowflake("instagram"), "002957fa0c14f789", 1315607284721},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		subject = cases[i].format.name;
		CHECK_EQ(time_of(&cases[i].format, from_hex(cases[i].hex)),
				 ID_TIME_FROM_UNIX_MS(cases[i].unix_ms));
	}
}

static void
values_without_a_time(void)
{
	IdFormat narrow = snowflake("epoch=0 time=41 sequence=12");
	IdTime time;

	CHECK(!format_time(&uuidv7_format, from_hex("017f22e279b04cc398c4dc0c0c07398f"), &time));
	CHECK(!format_time(&uuidv7_format, from_hex("017f22e279b07cc3d8c4dc0c0c07398f"), &time));
	CHECK(!format_time(&uuidv7_format, from_hex("017f22e279b07cc318c4dc0c0c07398f"), &time));
	CHECK(!format_time(&flake_format, from_hex("ffffffffffffffff0000000000000000"), &time));
	CHECK(!format_time(&simpleflake_format, from_hex("8000000000000000"), &time));
	CHECK(!format_time(&narrow, from_hex("0020000000000000"), &time));
	CHECK(format_time(&narrow, from_hex("001fffffffffffff"), &time));
}

static void
check_edges(const IdFormat *format, IdTime time)
{
	uint8_t min[ID_MAX_WIDTH];
	uint8_t max[ID_MAX_WIDTH];
	uint64_t stamp;
	IdTime start;
	IdTime other;

	format_min(format, time, min);
	format_max(format, time, max);
	CHECK_EQ(format_stamp_at(format, time, &stamp), in_range(format, time));

	if (!in_range(format, time))
	{
		CHECK_SAME(min, max, format->width);
		CHECK(format_holds(format, min));
		CHECK(!step(format, min, time >= format->epoch));
		return;
	}

	start = time_of(format, min);
	CHECK(start <= time && time - start < format->tick_us);
	CHECK_EQ(time_of(format, max), start);
	CHECK_EQ(format_stamp_of(format, min), stamp);
	CHECK(!step_to_a_time(format, min, false, &other) || other == start - format->tick_us);
	CHECK(!step_to_a_time(format, max, true, &other) || other == start + format->tick_us);
}

static bool
is_after(IdTime a, IdTime b, bool or_at)
{
	return a > b || (or_at && a == b);
}

static void
check_lower_bound(const IdFormat *format, IdTime time)
{
	for (int inclusive = 0; inclusive <= 1; inclusive++)
	{
		uint8_t id[ID_MAX_WIDTH];
		bool exists = format_lower_bound(format, time, inclusive, id);
		IdTime below;

		CHECK_EQ(exists, is_after(last_time(format), time, inclusive));
		if (!exists)
			continue;
		CHECK(is_after(time_of(format, id), time, inclusive));
		CHECK(!step_to_a_time(format, id, false, &below) || !is_after(below, time, inclusive));
	}
}

static void
check_upper_bound(const IdFormat *format, IdTime time)
{
	for (int inclusive = 0; inclusive <= 1; inclusive++)
	{
		uint8_t id[ID_MAX_WIDTH];
		bool exists = format_upper_bound(format, time, inclusive, id);
		IdTime above;

		CHECK_EQ(exists, is_after(time, format->epoch, inclusive));
		if (!exists)
			continue;
		CHECK(is_after(time, time_of(format, id), inclusive));
		CHECK(!step_to_a_time(format, id, true, &above) || !is_after(time, above, inclusive));
	}
}

/* The result starts the first tick that reaches the cut or, rounding up, lies wholly from it. */
static void
check_cut(const IdFormat *format, const uint8_t *cut, bool round_up)
{
	void (*edge)(const IdFormat *, IdTime, uint8_t *) = round_up ? format_min : format_max;
	IdTime time = format_cut_time(format, cut, round_up);
	uint8_t id[ID_MAX_WIDTH];

	if (format_is_integer(format) && cut[0] >= 0x80)
	{
		CHECK_EQ(time, INT64_MIN);
		return;
	}
	if (time != INT64_MAX)
	{
		edge(format, time, id);
		CHECK_EQ(time_of(format, id), time);
		CHECK(memcmp(id, cut, format->width) >= 0);
	}
	if (time != format->epoch)
	{
		edge(format, time == INT64_MAX ? last_time(format) : time - 1, id);
		CHECK(memcmp(id, cut, format->width) < 0);
	}
}

/* Cuts at the edges of a tick, inside it, and at bytes that are no ID of the format. */
static void
check_cuts(const IdFormat *format, IdTime time)
{
	uint8_t cuts[3][ID_MAX_WIDTH];
	size_t kept = random_below(format->width);

	format_min(format, time, cuts[0]);
	format_max(format, time, cuts[1]);
	random_bytes(cuts[2], format->width);
	memcpy(cuts[2], cuts[0], kept);

	for (size_t i = 0; i < LENGTH(cuts); i++)
		check_cut(format, cuts[i], random_below(2));
}

static void
min_and_max_span_the_tick_or_clamp(void)
{
	for_all_formats_and_times(check_edges);
}

static void
lower_bounds_are_exact(void)
{
	for_all_formats_and_times(check_lower_bound);
}

static void
upper_bounds_are_exact(void)
{
	for_all_formats_and_times(check_upper_bound);
}

static void
cut_times_are_exact(void)
{
	for_all_formats_and_times(check_cuts);
}

static void
unix_time_is_floored(void)
{
	CHECK_EQ(id_time_to_unix_ms(999), UNIX_MS_AT_2000);
	CHECK_EQ(id_time_to_unix_ms(-1), UNIX_MS_AT_2000 - 1);
	CHECK_EQ(id_time_to_unix_ms(-1000), UNIX_MS_AT_2000 - 1);
	CHECK_EQ(id_time_to_unix_ms(-1001), UNIX_MS_AT_2000 - 2);
}

static void
check_description(const IdFormat *format, IdTime time)
{
	(void) time;
	CHECK(format_check(format) == NULL);
}

static void
our_descriptions_are_accepted(void)
{
	for_all_formats_and_times(check_description);
}

static bool
accepts(int width, IdFieldType type, uint8_t start, uint8_t bits)
{
	IdFormat format = {.width = width, .nfields = 2};

	format.fields[0] = (IdField){"sound", FIELD_INT32, 32, 8};
	format.fields[1] = (IdField){"in doubt", type, start, bits};
	return format_check(&format) == NULL;
}

static void
descriptions_that_would_overrun_are_refused(void)
{
	IdFormat short_uuid = simpleflake_format;

	/* The counter of a 12-byte ObjectID: as a number, it would be read from bytes 8 to 15. */
	CHECK(!accepts(12, FIELD_INT32, 72, 24));
	CHECK(accepts(12, FIELD_BYTES, 72, 24));
	CHECK(accepts(16, FIELD_INT32, 72, 24));
	CHECK(!accepts(20, FIELD_INT32, 144, 16));

	CHECK(!accepts(12, FIELD_BYTES, 72, 32));
	CHECK(!accepts(16, FIELD_BYTES, 68, 32));
	CHECK(!accepts(16, FIELD_INT64, 32, 40));
	CHECK(!accepts(16, FIELD_INT64, 64, 64));
	CHECK(!accepts(16, FIELD_INT32, 64, 32));
	CHECK(!accepts(16, FIELD_MAC, 120, 8));
	CHECK(!accepts(7, FIELD_BYTES, 40, 8));
	CHECK(!accepts(ID_MAX_WIDTH + 1, FIELD_BYTES, 40, 8));

	short_uuid.uuid_version = 7;
	CHECK(format_check(&short_uuid) != NULL);
}

static void
timeless_values_are_placed(void)
{
	IdFormat twitter = snowflake("twitter");
	IdFormat narrow = snowflake("epoch=1990-01-01 tick=1s time=31 sequence=4");
	IdFormat long_lived = snowflake("epoch=0 tick=1s time=63");

	CHECK(format_timeless_places(&ulid_format) == 0);
	CHECK(format_timeless_places(&ksuid_format) == 0);
	CHECK(format_timeless_places(&uuidv7_format) == TIMELESS_AMONG);
	CHECK(format_timeless_places(&flake_format) == TIMELESS_ABOVE);
	CHECK(format_timeless_places(&twitter) == TIMELESS_BELOW);
	CHECK(format_timeless_places(&narrow) == (TIMELESS_BELOW | TIMELESS_ABOVE));
	CHECK(format_timeless_places(&long_lived) == (TIMELESS_BELOW | TIMELESS_ABOVE));
}

const Test tests[] = {
	TEST(our_descriptions_are_accepted),
	TEST(descriptions_that_would_overrun_are_refused),
	TEST(published_times),
	TEST(values_without_a_time),
	TEST(timeless_values_are_placed),
	TEST(min_and_max_span_the_tick_or_clamp),
	TEST(lower_bounds_are_exact),
	TEST(upper_bounds_are_exact),
	TEST(cut_times_are_exact),
	TEST(unix_time_is_floored),
	END_OF_TESTS,
};
