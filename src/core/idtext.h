/*
 * idtext.h
 *		The text forms of the formats that have a type of their own.
 */
#ifndef KSID_IDTEXT_H
#define KSID_IDTEXT_H

#include "core/codec.h"
#include "core/format.h"

/* The longest text that any of them writes. */
#define ID_MAX_TEXT_LEN 27

/*
 * A Flake has this many digits from 1975 to 2284.  Earlier ones are padded to it,
 * so that a short word such as "yesterday" can be refused.
 */
#define FLAKE_MIN_LEN 18

typedef struct IdText
{
	const IdFormat *format;
	const char *expected; /* completes "A ulid is ..." */
	size_t (*encode)(const uint8_t *id, char *text);
	ParseResult (*decode)(const char *text, size_t len, uint8_t *id);
} IdText;

extern const IdText ulid_text;
extern const IdText ksuid_text;
extern const IdText flake_text;
extern const IdText unpadded_flake_text;

/* Decode, ignoring surrounding white space. */
static inline ParseResult
idtext_parse(const IdText *form, const char *text, size_t len, uint8_t *id)
{
	size_t skipped = trim_space(&text, &len);
	ParseResult result = form->decode(text, len, id);

	result.offset += skipped;
	return result;
}

#endif /* KSID_IDTEXT_H */
