/*
 * codec.h
 *		What the text codecs have in common.
 *
 * Decoders take a length, never read past it, and look at a bounded number of
 * bytes however long the text is.  Encoders write no terminator.
 */
#ifndef KSID_CODEC_H
#define KSID_CODEC_H

#include "core/bytes.h"

/* The codecs' loops are short and fixed; unrolled, their tables become constants. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef enum ParseStatus
{
	PARSE_OK,
	PARSE_BAD_CHARACTER,
	PARSE_TOO_SHORT,
	PARSE_TOO_LONG,
	PARSE_OVERFLOW
} ParseStatus;

typedef struct ParseResult
{
	ParseStatus status;
	size_t offset; /* of the first byte at fault */
} ParseResult;

typedef struct Alphabet
{
	uint8_t values[256]; /* value plus one, so that unlisted bytes are invalid */
} Alphabet;

/* No alphabet has this many digits, so it marks a byte that is none. */
#define NOT_A_DIGIT 64U

static inline ParseResult
parse_result(ParseStatus status, size_t offset)
{
	return (ParseResult){status, offset};
}

/* The value of a digit, or a number with NOT_A_DIGIT set. */
static inline uint32_t
digit_value(const Alphabet *alphabet, char c)
{
	return alphabet->values[(uint8_t) c] - 1U;
}

/* Unlike isspace(), the same in every locale. */
static inline bool
is_ascii_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool
is_ascii_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Drop surrounding white space; returns how many bytes went from the front. */
static inline size_t
trim_space(const char **text, size_t *len)
{
	size_t skipped = 0;

	while (skipped < *len && is_ascii_space((*text)[skipped]))
		skipped++;
	*text += skipped;
	*len -= skipped;
	while (*len > 0 && is_ascii_space((*text)[*len - 1]))
		(*len)--;
	return skipped;
}

/*
 * Find what is wrong with text that should be min_len to max_len digits.
 *
 * A stray character is reported before the length, since an invisible one,
 * such as a byte-order mark, is the usual cause of a wrong length.
 */
static inline ParseResult
diagnose_digits(const Alphabet *alphabet, const char *text, size_t len, size_t min_len,
				size_t max_len)
{
	for (size_t i = 0; i < len && i <= max_len; i++)
	{
		if (digit_value(alphabet, text[i]) & NOT_A_DIGIT)
			return parse_result(PARSE_BAD_CHARACTER, i);
	}
	if (len < min_len)
		return parse_result(PARSE_TOO_SHORT, len);
	return parse_result(PARSE_TOO_LONG, max_len);
}

#endif /* KSID_CODEC_H */
