/*
 * numeral.h
 *		The positional text forms, each beside a schoolbook version of itself.
 *
 * The fuzz targets use this too.
 */
#ifndef KSID_NUMERAL_H
#define KSID_NUMERAL_H

#include "core/codec.h"

#define NUMERAL_MAX_WIDTH 20
#define NUMERAL_MAX_LEN 27

typedef struct Numeral
{
	const char *name;
	const char *digits;
	bool reads_lower_case; /* as the upper-case digits */
	size_t width;
	size_t min_len;
	size_t max_len;

	/* The code under test. */
	size_t (*encode)(const uint8_t *id, char *text);
	ParseResult (*decode)(const char *text, size_t len, uint8_t *id);
} Numeral;

extern const Numeral upper_base32;
extern const Numeral lower_base32;
extern const Numeral padded_base62;
extern const Numeral unpadded_base62;

extern bool numeral_encodes_right(const Numeral *numeral, const uint8_t *id);
extern bool numeral_decodes_right(const Numeral *numeral, const char *text, size_t len);

#endif /* KSID_NUMERAL_H */
