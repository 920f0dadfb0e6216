/*
 * foreign.c
 *		Other systems' IDs, and every spelling with and without a prefix.
 */
#include <ctype.h>

#include "core/foreign.h"
#include "core/spelling.h"
#include "fuzz.h"

/* How a format's bits are cut into digits.  Bits outside the ID are zero. */
typedef struct Writing
{
	bool (*decode)(const char *text, size_t len, uint8_t *id);
	const IdFormat *format;
	const char *digits;
	bool either_case;
	size_t len;
	int bits_per_digit;
	int first_bit;
} Writing;

static const Writing writings[] = {
	{objectid_decode, &objectid_format, "0123456789abcdef", true, 24, 4, 32},
	{xid_decode, &xid_format, "0123456789abcdefghijklmnopqrstuv", false, 20, 5, 32},
	{tsid_decode, &tsid_format, "0123456789abcdefghjkmnpqrstvwxyz", true, 13, 5, -1},
	{tid_decode, &tid_format, "234567abcdefghijklmnopqrstuvwxyz", false, 13, 5, -1},
};

/* Text that is read must have a time, and must come back when written one bit at a time. */
static void
try_as(const Writing *writing, const uint8_t *data, size_t len)
{
	uint8_t id[ID_MAX_WIDTH];
	int bit = writing->first_bit;
	IdTime time;

	if (!writing->decode((const char *) data, len, id))
		return;
	assert(len == writing->len && format_time(writing->format, id, &time));

	for (size_t i = 0; i < len; i++)
	{
		int digit = 0;

		for (int n = 0; n < writing->bits_per_digit; n++, bit++)
		{
			bool within = bit >= 0 && bit < 8 * writing->format->width;

			digit = digit << 1 | (within ? id[bit / 8] >> (7 - bit % 8) & 1 : 0);
		}
		assert(writing->digits[digit] == (writing->either_case ? tolower(data[i]) : data[i]));
	}
}

/* ksid_inspect() puts the prefix into JSON, and counts on a reading of what follows it. */
static void
try_with_prefix(const uint8_t *data, size_t len)
{
	const char *text = (const char *) data;
	size_t prefix_len = spelling_prefix_len(text, len);
	uint8_t id[ID_MAX_WIDTH];
	int readings = 0;

	if (prefix_len == 0)
		return;
	assert(prefix_len < len && prefix_len <= SPELLING_MAX_PREFIX_LEN);
	for (size_t i = 0; i <= prefix_len; i++)
		assert(isgraph(data[i]));
	for (const Spelling *spelling = spellings; spelling->decode != NULL; spelling++)
		readings +=
			spelling_follows_prefix(spelling, text + prefix_len + 1, len - prefix_len - 1, id);
	assert(readings > 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	uint8_t id[ID_MAX_WIDTH];

	for (size_t i = 0; i < sizeof(writings) / sizeof(writings[0]); i++)
		try_as(&writings[i], data, len);
	try_with_prefix(data, len);

	/* Here only the sanitizers judge. */
	for (const Spelling *spelling = spellings; spelling->decode != NULL; spelling++)
		spelling->decode((const char *) data, len, id);
	return 0;
}
