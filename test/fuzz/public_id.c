/*
 * public_id.c
 *		Public IDs, of which each has exactly one spelling.
 */
#include "core/public_id.h"
#include "fuzz.h"

static void
try_with_prefix(const char *prefix, size_t prefix_len, const char *text, size_t len)
{
	char again[PUBLIC_ID_MAX_LEN];
	PublicId id;

	if (!public_id_match(prefix, prefix_len, text, len, &id))
		return;
	assert(typeid_check_prefix(prefix, prefix_len).status == PARSE_OK);
	assert(public_id_encode(prefix, prefix_len, &id, again) == len);
	assert(memcmp(again, text, len) == 0);
}

/* The input is a block, a tag and a prefix. */
static void
try_as_parts(const uint8_t *data, size_t len)
{
	const char *prefix = (const char *) data + sizeof(PublicId);
	size_t prefix_len = len - sizeof(PublicId);
	char text[PUBLIC_ID_MAX_LEN];
	PublicId id;
	PublicId again;

	if (typeid_check_prefix(prefix, prefix_len).status != PARSE_OK)
		return;
	memcpy(&id, data, sizeof(id));
	id.tag &= LOW_BITS(PUBLIC_ID_TAG_BITS);
	len = public_id_encode(prefix, prefix_len, &id, text);
	assert(public_id_match(prefix, prefix_len, text, len, &again));
	assert(memcmp(&id, &again, sizeof(id)) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const char *text = (const char *) data;
	size_t rest = 1 + BASE32_LEN + PUBLIC_ID_TAG_LEN;

	try_with_prefix("user", 4, text, len);
	try_with_prefix(text, len > rest ? len - rest : 0, text, len);
	if (len >= sizeof(PublicId))
		try_as_parts(data, len);
	return 0;
}
