/*
 * test_bytes.c
 *		Comparison and distance of byte strings.
 */
#include "harness.h"

static int
sign(double number)
{
	return (number > 0) - (number < 0);
}

static void
both_agree_with_memcmp(void)
{
	for (int i = 0; i < 20000; i++)
	{
		int width = 1 + i % 20;
		uint8_t a[20];
		uint8_t b[20];

		random_bytes(a, sizeof(a));
		random_bytes(b, sizeof(b));
		memcpy(b, a, random_below(sizeof(a) + 1));
		CHECK_EQ(bytes_compare(a, b, width), sign((double) memcmp(a, b, width)));
		CHECK_EQ(sign(bytes_distance(a, b, width)), sign((double) memcmp(b, a, width)));
	}
}

static void
neighbours_across_a_carry_are_one_apart(void)
{
	uint8_t below[20];
	uint8_t above[20] = {0x80};

	memset(below, 0xFF, sizeof(below));
	below[0] = 0x7F;
	CHECK(bytes_distance(below, above, 20) == 1);
}

static void
bytes_beyond_the_width_are_ignored(void)
{
	for (int width = 1; width <= 24; width++)
	{
		uint8_t a[32] = {0};
		uint8_t b[32] = {0};

		memset(b + width, 0xFF, sizeof(b) - width);
		CHECK_EQ(bytes_compare(a, b, width), 0);
		a[width - 1] = 1;
		CHECK_EQ(bytes_compare(a, b, width), 1);
	}
}

const Test tests[] = {
	TEST(bytes_beyond_the_width_are_ignored),
	TEST(both_agree_with_memcmp),
	TEST(neighbours_across_a_carry_are_one_apart),
	END_OF_TESTS,
};
