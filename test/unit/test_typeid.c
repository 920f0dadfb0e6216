/*
 * test_typeid.c
 *		TypeID 0.3.
 */
#include "core/typeid.h"
#include "harness.h"

/* From the specification's valid.yml. */
#define SUFFIX "01h455vb4pex5vsknk084sn02q"
#define SUFFIX_HEX "01890a5dac96774bbcceb302099a8057"

static void
known_answer(void)
{
	char text[TYPEID_MAX_LEN];

	CHECK_EQ(typeid_encode("prefix", 6, from_hex(SUFFIX_HEX), text), 33);
	CHECK_SAME(text, "prefix_" SUFFIX, 33);
	CHECK_EQ(typeid_encode("", 0, from_hex(SUFFIX_HEX), text), 26);
	CHECK_SAME(text, SUFFIX, 26);
}

static void
round_trips(void)
{
	for (int round = 0; round < 5000; round++)
	{
		char prefix[TYPEID_MAX_PREFIX_LEN];
		char text[TYPEID_MAX_LEN];
		uint8_t id[16];
		uint8_t back[16];
		size_t prefix_len = round % (TYPEID_MAX_PREFIX_LEN + 1);
		size_t found_len;
		size_t len;

		for (size_t i = 0; i < prefix_len; i++)
		{
			bool underscore = i > 0 && i < prefix_len - 1 && random_below(3) == 0;

			prefix[i] = (char) (underscore ? '_' : 'a' + random_below(26));
		}
		random_bytes(id, sizeof(id));
		len = typeid_encode(prefix, prefix_len, id, text);

		CHECK_EQ(typeid_decode(unterminated(text, len), len, &found_len, back).status, PARSE_OK);
		CHECK_EQ(found_len, prefix_len);
		CHECK_SAME(text, prefix, prefix_len);
		CHECK_SAME(back, id, sizeof(id));
	}
}

static void
prefix_alphabet(void)
{
	for (size_t at = 0; at < 3; at++)
	{
		for (int byte = 0; byte < 256; byte++)
		{
			char prefix[] = "abc";

			prefix[at] = (char) byte;
			if ((byte >= 'a' && byte <= 'z') || (byte == '_' && at == 1))
				CHECK_EQ(typeid_check_prefix(prefix, 3).status, PARSE_OK);
			else
				CHECK_FAULT(typeid_check_prefix(prefix, 3), PARSE_BAD_CHARACTER, at);
		}
	}
}

static void
prefix_of_64_is_too_long(void)
{
	char text[TYPEID_MAX_LEN + 2];
	uint8_t id[16];
	size_t prefix_len;

	memset(text, 'a', 64);
	memcpy(text + 64, "_" SUFFIX, sizeof("_" SUFFIX));
	CHECK_FAULT(typeid_decode(TEXT(text), &prefix_len, id), PARSE_TOO_LONG, 63);
}

static void
faults_and_their_places(void)
{
	static const struct
	{
		const char *text;
		ParseStatus status;
		size_t offset;
		size_t prefix_len;
	} cases[] = {
		{"", PARSE_TOO_SHORT, 0, 0},
		{"_", PARSE_BAD_CHARACTER, 0, 0},
		{"_" SUFFIX, PARSE_BAD_CHARACTER, 0, 0},
		{"_a_" SUFFIX, PARSE_BAD_CHARACTER, 0, 2},
		{"a__" SUFFIX, PARSE_BAD_CHARACTER, 1, 2},
		{" a_" SUFFIX, PARSE_BAD_CHARACTER, 0, 2},
		{"a_" SUFFIX " ", PARSE_BAD_CHARACTER, 28, 1},
		{"a_" SUFFIX "0", PARSE_TOO_LONG, 28, 1},
		{"a_", PARSE_TOO_SHORT, 2, 1},
		{"a_01H455VB4PEX5VSKNK084SN02Q", PARSE_BAD_CHARACTER, 4, 1},
		{"a_8zzzzzzzzzzzzzzzzzzzzzzzzz", PARSE_OVERFLOW, 2, 1},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		uint8_t id[16];
		size_t prefix_len;

		subject = cases[i].text;
		CHECK_FAULT(typeid_decode(TEXT(subject), &prefix_len, id), cases[i].status,
					cases[i].offset);
		CHECK_EQ(prefix_len, cases[i].prefix_len);
	}
}

const Test tests[] = {
	TEST(known_answer),
	TEST(round_trips),
	TEST(prefix_alphabet),
	TEST(prefix_of_64_is_too_long),
	TEST(faults_and_their_places),
	END_OF_TESTS,
};
