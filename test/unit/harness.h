/*
 * harness.h
 *		What a unit test needs: checks, and randomness that repeats.
 *
 * Each test_*.c is a program.  It defines "tests", and harness.c runs them.
 */
#ifndef KSID_HARNESS_H
#define KSID_HARNESS_H

#include <stdio.h>
#include <string.h>

#include "core/codec.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Test
{
	const char *name;
	void (*run)(void);
} Test;

/* clang-format off */
#define TEST(function) {#function, function}
#define END_OF_TESTS {NULL, NULL}
/* clang-format on */

extern const Test tests[];

/* Names the case in hand, for the report of a failure. */
extern const char *subject;

/* A failed check ends its test. */
#define CHECK(condition) CHECK_EQ(!!(condition), true)
#define CHECK_EQ(got, want) check_equal((int64_t) (got), (int64_t) (want), #got, __FILE__, __LINE__)
#define CHECK_SAME(got, want, len) CHECK_EQ(memcmp(got, want, len), 0)
#define CHECK_FAULT(result, status, offset) check_fault(result, status, offset, __FILE__, __LINE__)

extern void check_equal(int64_t got, int64_t want, const char *what, const char *file, int line);
extern void check_fault(ParseResult result, ParseStatus status, size_t offset, const char *file,
						int line);

/* Every test starts from the same seed. */
extern uint64_t random_word(void);
extern uint64_t random_below(uint64_t limit);
extern void random_bytes(uint8_t *bytes, size_t len);

/* These results last until the next call. */
extern const char *unterminated(const char *text, size_t len);
extern const uint8_t *from_hex(const char *hex);

/* The two arguments that a decoder takes. */
#define TEXT(string) unterminated(string, strlen(string)), strlen(string)

#endif /* KSID_HARNESS_H */
