/*
 * harness.c
 *		Runs the tests of one program, and prints a line of TAP for each.
 */
#include "harness.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>

const char *subject;

static jmp_buf end_of_test;
static uint64_t random_state;

void
check_equal(int64_t got, int64_t want, const char *what, const char *file, int line)
{
	if (got == want)
		return;
	printf("# %s:%d: %s is %" PRId64 ", not %" PRId64 " (%s)\n", file, line, what, got, want,
		   subject);
	longjmp(end_of_test, 1);
}

void
check_fault(ParseResult result, ParseStatus status, size_t offset, const char *file, int line)
{
	check_equal(result.status, status, "the status", file, line);
	check_equal((int64_t) result.offset, (int64_t) offset, "the offset", file, line);
}

/* SplitMix64 */
uint64_t
random_word(void)
{
	uint64_t z = random_state += UINT64_C(0x9E3779B97F4A7C15);

	z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
	return z ^ z >> 31;
}

uint64_t
random_below(uint64_t limit)
{
	return random_word() % limit;
}

/* Half of the results have a run of 0x00 or 0xFF, since that is where carries go wrong. */
void
random_bytes(uint8_t *bytes, size_t len)
{
	size_t cut = random_below(len + 1);
	int fill = random_below(2) ? 0xFF : 0;
	uint64_t shape = random_below(4);

	for (size_t i = 0; i < len; i++)
		bytes[i] = (uint8_t) random_word();
	if (shape == 0)
		memset(bytes, fill, cut);
	else if (shape == 1)
		memset(bytes + cut, fill, len - cut);
}

/* A copy that ends where its allocation does, so that a sanitizer sees any read past it. */
const char *
unterminated(const char *text, size_t len)
{
	static char *block;

	free(block);
	block = malloc(1 + len);
	if (block == NULL)
		abort();
	return memcpy(block + 1, text, len);
}

const uint8_t *
from_hex(const char *hex)
{
	static uint8_t bytes[32];

	for (size_t i = 0; i < sizeof(bytes) && hex[2 * i] != '\0'; i++)
	{
		const char pair[] = {hex[2 * i], hex[2 * i + 1], '\0'};
		char *end;

		bytes[i] = (uint8_t) strtoul(pair, &end, 16);
		CHECK_EQ(end - pair, 2);
	}
	return bytes;
}

static bool
passes(const Test *test)
{
	subject = test->name;
	random_state = 1;
	if (setjmp(end_of_test) != 0)
		return false;
	test->run();
	return true;
}

int
main(void)
{
	int status = EXIT_SUCCESS;

	setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
	for (const Test *test = tests; test->name != NULL; test++)
	{
		bool passed = passes(test);

		printf("%s - %s\n", passed ? "ok" : "not ok", test->name);
		if (!passed)
			status = EXIT_FAILURE;
	}
	return status;
}
