/*
 * scanner.h
 *		A cursor over text, for the layout and epoch parsers.
 */
#ifndef KSID_SCANNER_H
#define KSID_SCANNER_H

#include "core/codec.h"

typedef struct Scanner
{
	const char *at;
	const char *end;
} Scanner;

static inline bool
scan_at_digit(const Scanner *s)
{
	return s->at < s->end && is_ascii_digit(*s->at);
}

static inline bool
scan_at_word_end(const Scanner *s)
{
	return s->at == s->end || is_ascii_space(*s->at);
}

/* Step over "word", given in lower case, if it comes next in either case. */
static inline bool
scan_word(Scanner *s, const char *word)
{
	const char *at = s->at;

	for (; *word != '\0'; word++, at++)
	{
		if (at == s->end || (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word)
			return false;
	}
	s->at = at;
	return true;
}

/* Read min_len to max_len digits, at most 18. */
static inline bool
scan_number(Scanner *s, int min_len, int max_len, int64_t *value)
{
	int len = 0;

	for (*value = 0; len < max_len && scan_at_digit(s); len++)
		*value = *value * 10 + (*s->at++ - '0');
	return len >= min_len;
}

/* epoch.c */
extern bool scan_epoch(Scanner *s, int64_t *unix_ms);

#endif /* KSID_SCANNER_H */
