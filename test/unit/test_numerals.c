/*
 * test_numerals.c
 *		Base 32 and both base 62 forms against the schoolbook versions.
 */
#include "harness.h"
#include "numeral.h"

static const Numeral *const numerals[] = {&upper_base32, &lower_base32, &padded_base62,
										  &unpadded_base62, NULL};

static char
random_digit(const Numeral *numeral)
{
	return numeral->digits[random_below(strlen(numeral->digits))];
}

static void
check_decoding(const Numeral *numeral, const char *text, size_t len)
{
	subject = numeral->name;
	CHECK(numeral_decodes_right(numeral, unterminated(text, len), len));
}

static void
random_values(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		subject = (*numeral)->name;
		for (int i = 0; i < 10000; i++)
		{
			uint8_t id[NUMERAL_MAX_WIDTH];

			random_bytes(id, (*numeral)->width);
			CHECK(numeral_encodes_right(*numeral, id));
		}
	}
}

static void
powers_of_two_and_one_less(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		subject = (*numeral)->name;
		for (size_t bit = 0; bit < 8 * (*numeral)->width; bit++)
		{
			uint8_t id[NUMERAL_MAX_WIDTH] = {0};

			id[bit / 8] = 0x80 >> bit % 8;
			CHECK(numeral_encodes_right(*numeral, id));
			id[bit / 8]--;
			memset(id + bit / 8 + 1, 0xFF, sizeof(id) - bit / 8 - 1);
			CHECK(numeral_encodes_right(*numeral, id));
		}
	}
}

/* Runs of the first or last digit find a quotient that is off by one. */
static void
digits_of_every_length_with_runs(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		const char *digits = (*numeral)->digits;

		for (int i = 0; i < 20000; i++)
		{
			char text[2 * NUMERAL_MAX_LEN];
			size_t len = i % 2 ? (*numeral)->max_len : random_below(sizeof(text));
			size_t run = random_below(len + 1);

			for (size_t at = 0; at < len; at++)
				text[at] = random_digit(*numeral);
			memset(text + len - run, digits[random_below(2) * (strlen(digits) - 1)], run);
			check_decoding(*numeral, text, len);
		}
	}
}

/* In the largest value, this also overflows at every place that can. */
static void
every_byte_at_every_place(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		uint8_t ones[NUMERAL_MAX_WIDTH];

		memset(ones, 0xFF, sizeof(ones));
		for (size_t at = 0; at <= (*numeral)->max_len; at++)
		{
			for (int byte = 0; byte < 256; byte++)
			{
				char text[NUMERAL_MAX_LEN + 1];
				size_t len = (*numeral)->encode(ones, text);

				text[at] = (char) byte;
				check_decoding(*numeral, text, len + (at == len));
			}
		}
	}
}

static void
first_of_several_faults(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		for (int i = 0; i < 5000; i++)
		{
			char text[NUMERAL_MAX_LEN + 3];
			size_t len = (*numeral)->max_len - 3 + random_below(7);

			for (size_t at = 0; at < len; at++)
				text[at] = (char) (random_below(8) ? random_digit(*numeral) : (char) random_word());
			check_decoding(*numeral, text, len);
		}
	}
}

/* The length overstates the buffer, so reading on would fault. */
static void
huge_text_is_refused_unread(void)
{
	for (const Numeral *const *numeral = numerals; *numeral; numeral++)
	{
		size_t max_len = (*numeral)->max_len;
		char text[NUMERAL_MAX_LEN + 1];
		uint8_t id[NUMERAL_MAX_WIDTH];

		memset(text, '0', sizeof(text));
		CHECK_FAULT((*numeral)->decode(unterminated(text, max_len + 1), 1 << 30, id),
					PARSE_TOO_LONG, max_len);
	}
}

const Test tests[] = {
	TEST(random_values),
	TEST(powers_of_two_and_one_less),
	TEST(digits_of_every_length_with_runs),
	TEST(every_byte_at_every_place),
	TEST(first_of_several_faults),
	TEST(huge_text_is_refused_unread),
	END_OF_TESTS,
};
