/*
 * epoch.c
 *		The epoch of a layout: Unix milliseconds, or an ISO 8601 date or time.
 *
 * The server's parser would make the meaning of stored IDs depend on DateStyle
 * and TimeZone, and would accept "now".
 */
#include "core/scanner.h"

#define MS_PER_MINUTE INT64_C(60000)
#define MINUTES_PER_DAY 1440
#define DAYS_FROM_YEAR_1_TO_1970 719162

static bool
scan_two_digits(Scanner *s, int64_t largest, int64_t *value)
{
	return scan_number(s, 2, 2, value) && *value <= largest;
}

static int
days_in_month(int64_t year, int64_t month)
{
	static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month == 2 && leap);
}

/* "MM-DD" of the given year, as days since 1970. */
static bool
scan_month_and_day(Scanner *s, int64_t year, int64_t *days)
{
	int64_t past = year - 1;
	int64_t month;
	int64_t day;

	if (year < 1 || !scan_two_digits(s, 12, &month) || month < 1 || !scan_word(s, "-") ||
		!scan_two_digits(s, days_in_month(year, month), &day) || day < 1)
		return false;

	*days = past * 365 + past / 4 - past / 100 + past / 400 - DAYS_FROM_YEAR_1_TO_1970 + day - 1;
	while (--month > 0)
		*days += days_in_month(year, month);
	return true;
}

/* "SS[.fff]"; further decimals must be zeros. */
static bool
scan_seconds(Scanner *s, int64_t *ms)
{
	if (!scan_two_digits(s, 59, ms))
		return false;
	*ms *= 1000;
	if (!scan_word(s, "."))
		return true;
	if (!scan_at_digit(s))
		return false;
	for (int64_t weight = 100; scan_at_digit(s); weight /= 10, s->at++)
	{
		if (weight == 0 && *s->at != '0')
			return false;
		*ms += (*s->at - '0') * weight;
	}
	return true;
}

/* Nothing, "Z", "+HH", "+HHMM" or "+HH:MM", as minutes east of UTC. */
static bool
scan_offset(Scanner *s, int64_t *east)
{
	bool west = scan_word(s, "-");
	int64_t hours;
	int64_t minutes = 0;

	*east = 0;
	if (!west && !scan_word(s, "+"))
	{
		scan_word(s, "z");
		return true;
	}
	if (!scan_two_digits(s, 23, &hours))
		return false;
	if ((scan_word(s, ":") || scan_at_digit(s)) && !scan_two_digits(s, 59, &minutes))
		return false;
	*east = (hours * 60 + minutes) * (west ? -1 : 1);
	return true;
}

/* A space leads to a time of day only if a digit follows: no key has one. */
static bool
scan_time_separator(Scanner *s)
{
	Scanner ahead = *s;

	if (scan_word(&ahead, " ") && scan_at_digit(&ahead))
		return scan_word(s, " ");
	return scan_word(s, "t");
}

/* On failure the scanner stays at or just after the fault. */
bool
scan_epoch(Scanner *s, int64_t *unix_ms)
{
	bool negative = scan_word(s, "-");
	const char *start = s->at;
	int64_t number;
	int64_t days;
	int64_t hours = 0;
	int64_t minutes = 0;
	int64_t ms = 0;
	int64_t east = 0;

	if (!scan_number(s, 1, 18, &number))
		return false;
	if (negative || s->at - start != 4 || !scan_word(s, "-"))
	{
		*unix_ms = negative ? -number : number;
		return true;
	}

	if (!scan_month_and_day(s, number, &days))
		return false;
	if (scan_time_separator(s) &&
		(!scan_two_digits(s, 23, &hours) || !scan_word(s, ":") ||
		 !scan_two_digits(s, 59, &minutes) || (scan_word(s, ":") && !scan_seconds(s, &ms)) ||
		 !scan_offset(s, &east)))
		return false;

	*unix_ms = (days * MINUTES_PER_DAY + hours * 60 + minutes - east) * MS_PER_MINUTE + ms;
	return true;
}
