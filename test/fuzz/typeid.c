/*
 * typeid.c
 *		TypeIDs, of which each has exactly one spelling.
 */
#include "core/typeid.h"
#include "fuzz.h"

static void
try_as_typeid(const uint8_t *data, size_t len)
{
	const char *text = (const char *) data;
	char again[TYPEID_MAX_LEN];
	uint8_t id[16];
	size_t prefix_len;
	ParseResult result = typeid_decode(text, len, &prefix_len, id);

	assert(prefix_len <= len);
	if (result.status != PARSE_OK)
		assert_fault_is_placed(result, data, len);
	else
		assert(typeid_encode(text, prefix_len, id, again) == len && memcmp(again, text, len) == 0);
}

static void
try_as_prefix(const uint8_t *data, size_t len)
{
	const char *prefix = (const char *) data;
	char text[TYPEID_MAX_LEN];
	uint8_t id[16] = {0};
	size_t text_len;
	size_t prefix_len;
	ParseResult result = typeid_check_prefix(prefix, len);

	if (result.status != PARSE_OK)
	{
		assert_fault_is_placed(result, data, len);
		return;
	}
	text_len = typeid_encode(prefix, len, id, text);
	assert(typeid_decode(text, text_len, &prefix_len, id).status == PARSE_OK && prefix_len == len);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	try_as_typeid(data, len);
	try_as_prefix(data, len);
	return 0;
}
