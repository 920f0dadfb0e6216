/*
 * base32.c
 *		Both base 32 alphabets, and the text of a ulid, which may be a UUID.
 */
#include <ctype.h>

#include "core/idtext.h"
#include "fuzz.h"
#include "numeral.h"

/* Apart from case and punctuation, the text must be the ID's own digits. */
static void
assert_spells(const uint8_t *id, const uint8_t *data, size_t len)
{
	char digits[32];
	char want[32];
	size_t count = 0;

	for (size_t i = 0; i < len; i++)
	{
		if (!isalnum(data[i]))
			continue;
		assert(count < sizeof(digits));
		digits[count++] = (char) toupper(data[i]);
	}

	if (count < sizeof(digits))
		assert(ulid_text.encode(id, want) == count);
	else
	{
		for (size_t i = 0; i < count; i++)
			want[i] = "0123456789ABCDEF"[i % 2 ? id[i / 2] & 15 : id[i / 2] >> 4];
	}
	assert(memcmp(digits, want, count) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const char *text = (const char *) data;
	uint8_t id[16];
	ParseResult result = idtext_parse(&ulid_text, text, len, id);

	if (result.status == PARSE_OK)
		assert_spells(id, data, len);
	else
		assert_fault_is_placed(result, data, len);

	assert(numeral_decodes_right(&upper_base32, text, len));
	assert(numeral_decodes_right(&lower_base32, text, len));
	assert(len != sizeof(id) || numeral_encodes_right(&upper_base32, data));
	return 0;
}
