/*
 * layout.c
 *		Snowflake layouts, as text and as the bytes of binary input.
 */
#include "core/layout.h"
#include "fuzz.h"

/* Whatever is accepted must survive a dump, and be safe to compute with. */
static void
assert_usable(const Layout *layout)
{
	char text[LAYOUT_MAX_TEXT_LEN];
	uint8_t bytes[LAYOUT_WIDTH];
	uint8_t bytes_again[LAYOUT_WIDTH];
	uint8_t id[8];
	Layout again;
	IdFormat format;
	IdTime time;
	size_t offset;

	layout_pack(layout, bytes);
	layout_unpack(bytes, &again);
	layout_print(&again, text);
	assert(layout_parse(text, strlen(text), &again, &offset) == NULL);
	layout_pack(&again, bytes_again);
	assert(memcmp(bytes, bytes_again, LAYOUT_WIDTH) == 0);

	layout_to_format(layout, &format);
	assert(format_check(&format) == NULL);
	assert(format_upper_bound(&format, INT64_MAX, true, id) && id[0] < 0x80);
	assert(format_time(&format, id, &time) && time > format.epoch && time <= ID_TIME_LAST);
	assert(field_get(&format.fields[SNOWFLAKE_NODE], id) == LOW_BITS(layout->node_bits));
	assert(field_get(&format.fields[SNOWFLAKE_SEQUENCE], id) == LOW_BITS(layout->sequence_bits));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	Layout layout;
	size_t offset;

	if (layout_parse((const char *) data, len, &layout, &offset) == NULL)
		assert_usable(&layout);
	else
		assert(offset <= len);

	if (len == LAYOUT_WIDTH)
	{
		layout_unpack(data, &layout);
		if (layout_check(&layout) == NULL)
			assert_usable(&layout);
	}
	return 0;
}
