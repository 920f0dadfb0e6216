/*
 * typeid.h
 *		TypeID 0.3: a prefix, an underscore and a UUID in lower-case base 32.
 */
#ifndef KSID_TYPEID_H
#define KSID_TYPEID_H

#include "core/base32.h"

#define TYPEID_MAX_PREFIX_LEN 63
#define TYPEID_MAX_LEN (TYPEID_MAX_PREFIX_LEN + 1 + BASE32_LEN)

extern ParseResult typeid_check_prefix(const char *prefix, size_t len);
extern size_t typeid_encode(const char *prefix, size_t prefix_len, const uint8_t *id, char *text);
extern ParseResult typeid_decode(const char *text, size_t len, size_t *prefix_len, uint8_t *id);
extern bool typeid_match(const char *prefix, size_t prefix_len, const char *text, size_t len,
						 uint8_t *id);

#endif /* KSID_TYPEID_H */
