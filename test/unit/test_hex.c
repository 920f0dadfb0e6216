/*
 * test_hex.c
 *		UUIDs and MAC addresses in hexadecimal.
 */
#include <ctype.h>

#include "core/hex.h"
#include "harness.h"

#define DIGITS "017f22e279b07cc398c4dc0c0c07398f"

static void
every_uuid_spelling(void)
{
	/* A bit for each of the seven hyphens, and one for the braces. */
	for (int options = 0; options < 256; options++)
	{
		bool braces = options >> 7;
		uint8_t want[16];
		uint8_t got[16];
		char text[48];
		int len = sprintf(text, "%s", braces ? "{" : "");

		random_bytes(want, sizeof(want));
		for (int i = 0; i < 16; i++)
		{
			len += sprintf(text + len, random_below(2) ? "%02x" : "%02X", want[i]);
			if (i % 2 == 1 && i < 15 && options >> i / 2 & 1)
				text[len++] = '-';
		}
		sprintf(text + len, "%s", braces ? "}" : "");

		subject = text;
		CHECK_EQ(hex_decode_uuid(TEXT(text), got).status, PARSE_OK);
		CHECK_SAME(got, want, sizeof(want));
	}
}

static void
only_hex_digits_are_read(void)
{
	for (size_t at = 1; at < 32; at += 2)
	{
		for (int byte = 0; byte < 256; byte++)
		{
			char text[] = DIGITS;
			uint8_t id[16];

			text[at] = (char) byte;
			if (isxdigit(byte))
				CHECK_EQ(hex_decode_uuid(text, 32, id).status, PARSE_OK);
			else
				CHECK_FAULT(hex_decode_uuid(text, 32, id), PARSE_BAD_CHARACTER, at);
		}
	}
}

static void
every_truncation_is_too_short(void)
{
	static const char text[] = "{017f22e2-79b0-7cc3-98c4-dc0c0c07398f}";
	uint8_t id[16];

	for (size_t len = 0; len < strlen(text); len++)
		CHECK_FAULT(hex_decode_uuid(unterminated(text, len), len, id), PARSE_TOO_SHORT, len);
}

static void
misplaced_punctuation(void)
{
	uint8_t id[16];

	CHECK_FAULT(hex_decode_uuid(TEXT("-" DIGITS), id), PARSE_BAD_CHARACTER, 0);
	CHECK_FAULT(hex_decode_uuid(TEXT("01-" DIGITS), id), PARSE_BAD_CHARACTER, 2);
	CHECK_FAULT(hex_decode_uuid(TEXT("017f--" DIGITS), id), PARSE_BAD_CHARACTER, 5);
	CHECK_FAULT(hex_decode_uuid(TEXT(DIGITS "-"), id), PARSE_BAD_CHARACTER, 32);
	CHECK_FAULT(hex_decode_uuid(TEXT(DIGITS "}"), id), PARSE_BAD_CHARACTER, 32);
	CHECK_FAULT(hex_decode_uuid(TEXT("{" DIGITS ")"), id), PARSE_BAD_CHARACTER, 33);
	CHECK_FAULT(hex_decode_uuid(TEXT("{" DIGITS "}}"), id), PARSE_BAD_CHARACTER, 34);
	CHECK_FAULT(hex_decode_uuid(TEXT("{" DIGITS "0}"), id), PARSE_TOO_LONG, 33);

	/* strchr() would take a zero byte for a separator. */
	CHECK_FAULT(hex_decode_uuid("017f\0" DIGITS, 33, id), PARSE_BAD_CHARACTER, 4);
}

static void
mac_addresses(void)
{
	static const char *const spellings[] = {"10:9a:dd:5e:0e:8f", "10-9A-DD-5E-0E-8F",
											"109a.dd5e.0e8f", "109add:5e0e8f", "109add5e0e8f"};
	uint8_t mac[MAC_WIDTH];

	for (size_t i = 0; i < LENGTH(spellings); i++)
	{
		subject = spellings[i];
		CHECK_EQ(hex_decode_mac(TEXT(subject), mac).status, PARSE_OK);
		CHECK_SAME(mac, from_hex("109add5e0e8f"), MAC_WIDTH);
	}
	CHECK_FAULT(hex_decode_mac(TEXT("10:9a:dd:5e:0e"), mac), PARSE_TOO_SHORT, 14);
	CHECK_FAULT(hex_decode_mac(TEXT("10:9a:dd:5e:0e:8f0"), mac), PARSE_TOO_LONG, 17);
	CHECK_FAULT(hex_decode_mac(TEXT("1:9a:dd:5e:0e:8f"), mac), PARSE_BAD_CHARACTER, 1);
}

const Test tests[] = {
	TEST(every_uuid_spelling),
	TEST(only_hex_digits_are_read),
	TEST(every_truncation_is_too_short),
	TEST(misplaced_punctuation),
	TEST(mac_addresses),
	END_OF_TESTS,
};
