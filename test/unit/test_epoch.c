/*
 * test_epoch.c
 *		The epoch of a layout, as a number, a date or a time.
 */
#include <time.h>

#include "core/scanner.h"
#include "harness.h"

#define MS_AT_2020 INT64_C(1577836800000)

/* True if the whole text is an epoch. */
static bool
parse(const char *text, int64_t *unix_ms)
{
	const char *copy = unterminated(text, strlen(text));
	Scanner s = {copy, copy + strlen(text)};

	subject = text;
	return scan_epoch(&s, unix_ms) && s.at == s.end;
}

static void
spellings(void)
{
	static const struct
	{
		const char *text;
		int64_t unix_ms;
	} cases[] = {
		{"0", 0},
		{"-1", -1},
		{"2020", 2020},
		{"1577836800000", MS_AT_2020},
		{"2020-01-01", MS_AT_2020},
		{"2020-01-01T00:00", MS_AT_2020},
		{"2020-01-01t00:00:00z", MS_AT_2020},
		{"2020-01-01 00:00:00.5", MS_AT_2020 + 500},
		{"2020-01-01 00:00:00.123000Z", MS_AT_2020 + 123},
		{"2020-01-01 05:30+05:30", MS_AT_2020},
		{"2020-01-01 05:30+0530", MS_AT_2020},
		{"2019-12-31 16:00-08", MS_AT_2020},
		{"2019-12-31 23:30-00:30", MS_AT_2020},
		{"2000-02-29", INT64_C(951782400000)},
		{"0001-01-01", INT64_C(-62135596800000)},
		{"9999-12-31T23:59:59.999", INT64_C(253402300799999)},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		int64_t unix_ms = 0;

		CHECK(parse(cases[i].text, &unix_ms));
		CHECK_EQ(unix_ms, cases[i].unix_ms);
	}
}

static void
refusals(void)
{
	static const char *const texts[] = {
		"",
		"-",
		"+1",
		"now",
		"1e12",
		"1234567890123456789",
		"20-01-01",
		"-2020-01-01",
		"0000-01-01",
		"2020-1-1",
		"2020-00-01",
		"2020-13-01",
		"2020-01-00",
		"2020-04-31",
		"2021-02-29",
		"1900-02-29",
		"2020-01-01T",
		"2020-01-01T00",
		"2020-01-01T24:00",
		"2020-01-01T00:60",
		"2020-01-01T00:00:60",
		"2020-01-01T00:00:00.",
		"2020-01-01T00:00:00.0001",
		"2020-01-01T00:00+5",
		"2020-01-01T00:00+24",
		"2020-01-01T00:00+05:",
		"2020-01-01T00:00+05:60",
	};
	int64_t unix_ms;

	for (size_t i = 0; i < LENGTH(texts); i++)
		CHECK(!parse(texts[i], &unix_ms));
}

static void
agrees_with_the_c_library(void)
{
	for (int i = 0; i < 20000; i++)
	{
		/* A narrow time_t wraps to some other second, which serves as well. */
		time_t seconds = (time_t) (INT64_C(-62135596800) + (int64_t) random_below(315537897600));
		const struct tm *utc = gmtime(&seconds);
		int64_t unix_ms = 0;
		char text[80];

		snprintf(text, sizeof(text), "%04d-%02d-%02dT%02d:%02d:%02d.%03d", utc->tm_year + 1900,
				 utc->tm_mon + 1, utc->tm_mday, utc->tm_hour, utc->tm_min, utc->tm_sec, i % 1000);
		CHECK(parse(text, &unix_ms));
		CHECK_EQ(unix_ms, (int64_t) seconds * 1000 + i % 1000);
	}
}

const Test tests[] = {
	TEST(spellings),
	TEST(refusals),
	TEST(agrees_with_the_c_library),
	END_OF_TESTS,
};
