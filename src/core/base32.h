/*
 * base32.h
 *		128 bits as 26 digits of Crockford's base 32.
 */
#ifndef KSID_BASE32_H
#define KSID_BASE32_H

#include "core/codec.h"

#define BASE32_LEN 26
#define BASE32_DIGIT_BITS 5

extern const Alphabet base32_upper; /* writes upper case, reads both */
extern const Alphabet base32_lower; /* writes and reads lower case */

extern char base32_lower_digit(uint32_t value);
extern void base32_encode(const Alphabet *alphabet, const uint8_t *id, char *text);
extern ParseResult base32_decode(const Alphabet *alphabet, const char *text, size_t len,
								 uint8_t *id);

#endif /* KSID_BASE32_H */
