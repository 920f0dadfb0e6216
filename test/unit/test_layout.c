/*
 * test_layout.c
 *		Snowflake layouts: their text, their bytes and their fields.
 */
#include "core/layout.h"
#include "harness.h"

static Layout
parse(const char *text)
{
	Layout layout;
	size_t offset;

	subject = text;
	CHECK(layout_parse(TEXT(text), &layout, &offset) == NULL);
	return layout;
}

static Layout
random_layout(void)
{
	static const int ticks[] = {1, 10, 1000};
	Layout layout = {.tick_ms = ticks[random_below(LENGTH(ticks))]};

	layout.epoch_ms = ((int64_t) random_below(120000000000) - 60000000000) * layout.tick_ms;
	layout.node_bits = (int) random_below(32);
	layout.sequence_bits = (int) random_below(32);
	layout.time_bits = 1 + (int) random_below(64 - layout.node_bits - layout.sequence_bits);
	layout.sequence_first = layout.node_bits && layout.sequence_bits && random_below(2);
	return layout;
}

static void
check_same_layout(const Layout *got, const Layout *want)
{
	CHECK_EQ(got->epoch_ms, want->epoch_ms);
	CHECK_EQ(got->tick_ms, want->tick_ms);
	CHECK_EQ(got->time_bits, want->time_bits);
	CHECK_EQ(got->node_bits, want->node_bits);
	CHECK_EQ(got->sequence_bits, want->sequence_bits);
	CHECK_EQ(got->sequence_first, want->sequence_first);
}

static void
canonical_spellings(void)
{
	static const char *const pairs[][2] = {
		{" TWITTER\n", "twitter"},
		{"twitter epoch=2010-11-04T01:42:54.657Z", "twitter"},
		{"twitter\tEpoch=2020-01-01", "twitter epoch=1577836800000"},
		{"epoch=1288834974657 time=41 node=10 sequence=12", "twitter"},
		{"epoch=2015-01-01 time=42 node=10 sequence=12", "discord"},
		{"epoch=2011-08-24 21:07:01.721 time=41 node=13 sequence=10", "instagram"},
		{"time=39 sequence=8 node=16 tick=10ms epoch=2014-09-01", "sonyflake"},
		{"epoch=0 time=48 sequence=16", "mastodon"},
		{"epoch=0 time=48 sequence=16 node=0", "mastodon"},
		{"epoch=0 time=39 node=16 sequence=8", "epoch=0 tick=1ms time=39 node=16 sequence=8"},
		{"epoch=-1000 tick=1000ms time=64", "epoch=-1000 tick=1s time=64 node=0 sequence=0"},
	};

	for (size_t i = 0; i < LENGTH(pairs); i++)
	{
		Layout layout = parse(pairs[i][0]);
		char text[LAYOUT_MAX_TEXT_LEN];

		layout_print(&layout, text);
		CHECK_EQ(strcmp(text, pairs[i][1]), 0);
	}
}

static void
text_and_bytes_round_trip(void)
{
	for (int i = 0; i < 20000; i++)
	{
		Layout layout = random_layout();
		Layout back;
		char text[LAYOUT_MAX_TEXT_LEN];
		uint8_t bytes[LAYOUT_WIDTH];

		layout_print(&layout, text);
		back = parse(text);
		check_same_layout(&back, &layout);

		layout_pack(&layout, bytes);
		layout_unpack(bytes, &back);
		check_same_layout(&back, &layout);
	}
}

static void
faults_and_their_places(void)
{
	static const struct
	{
		const char *text; /* "|" marks the place of the fault */
		const char *clause;
	} cases[] = {
		{"|", "is required"},
		{"time=41|", "is required"},
		{"  |twiter", "no such"},
		{"|twitterx", "no such"},
		{"twitter |discord", "no such"},
		{"twitter |node=5", "only the epoch"},
		{"twitter epoch=0 |epoch=0", "twice"},
		{"twitter epoch=|2020-02-30", "ISO date"},
		{"twitter epoch=|1x", "ISO date"},
		{"epoch=0 |node=10 time=41", "first field"},
		{"epoch=0 time=|", "number of bits"},
		{"epoch=0 time=|-1", "number of bits"},
		{"epoch=0 time=|4294967337", "number of bits"},
		{"epoch=0 time=41 tick=|1", "1ms, 10ms or 1s"},
		{"epoch=0 time=41 tick=0ms|", "1ms, 10ms or 1s"},
		{"epoch=0 time=41 tick=10s|", "1ms, 10ms or 1s"},
		{"epoch=0|", "time field"},
		{"epoch=0 time=43 node=10 sequence=12|", "64 bits"},
		{"epoch=0 time=297|", "64 bits"},
		{"epoch=0 time=20 node=32|", "31 bits"},
		{"epoch=0 time=20 sequence=32|", "31 bits"},
		{"sonyflake epoch=-5|", "whole number"},
		{"twitter epoch=253402300800000|", "years"},
		{"twitter epoch=-62135596800001|", "years"},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		int mark = (int) strcspn(cases[i].text, "|");
		char text[LAYOUT_MAX_TEXT_LEN];
		Layout layout;
		size_t offset;
		const char *fault;

		subject = cases[i].text;
		snprintf(text, sizeof(text), "%.*s%s", mark, subject, subject + mark + 1);
		fault = layout_parse(TEXT(text), &layout, &offset);
		CHECK(fault != NULL && strstr(fault, cases[i].clause) != NULL);
		CHECK_EQ(offset, mark);
	}
}

static void
length_is_limited(void)
{
	char text[LAYOUT_MAX_TEXT_LEN + 2];
	Layout layout;
	size_t offset;

	snprintf(text, sizeof(text), "twitter%*s", LAYOUT_MAX_TEXT_LEN - 7, "epoch=0");
	CHECK_EQ(parse(text).epoch_ms, 0);
	snprintf(text, sizeof(text), "twitter%*s", LAYOUT_MAX_TEXT_LEN - 6, "epoch=0");
	CHECK(layout_parse(TEXT(text), &layout, &offset) != NULL);
	CHECK_EQ(offset, LAYOUT_MAX_TEXT_LEN);
}

static void
fields_lie_where_the_layout_says(void)
{
	for (int i = 0; i < 20000; i++)
	{
		Layout layout = random_layout();
		uint64_t node = random_word() & LOW_BITS(layout.node_bits);
		uint64_t sequence = random_word() & LOW_BITS(layout.sequence_bits);
		uint64_t low = layout.sequence_first ? sequence << layout.node_bits | node
											 : node << layout.sequence_bits | sequence;
		uint64_t stamp;
		uint8_t id[8];
		IdFormat format;

		layout_to_format(&layout, &format);
		stamp = random_word() & format.last_stamp;
		format_set_head(&format, id, stamp, random_word());
		field_set(&format.fields[SNOWFLAKE_NODE], id, node);
		field_set(&format.fields[SNOWFLAKE_SEQUENCE], id, sequence);

		CHECK_EQ(load_be64(id), stamp << (layout.node_bits + layout.sequence_bits) | low);
		CHECK((int64_t) load_be64(id) >= 0);
		CHECK_EQ(field_get(&format.fields[SNOWFLAKE_NODE], id), node);
		CHECK_EQ(field_get(&format.fields[SNOWFLAKE_SEQUENCE], id), sequence);
	}
}

const Test tests[] = {
	TEST(canonical_spellings),
	TEST(text_and_bytes_round_trip),
	TEST(faults_and_their_places),
	TEST(length_is_limited),
	TEST(fields_lie_where_the_layout_says),
	END_OF_TESTS,
};
