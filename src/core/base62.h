/*
 * base62.h
 *		The two base 62 forms: KSUID's and Flake's.
 */
#ifndef KSID_BASE62_H
#define KSID_BASE62_H

#include "core/codec.h"

#define BASE62_160_LEN 27
#define BASE62_128_LEN 22

/* 160 bits as exactly 27 digits. */
extern size_t base62_encode_160(const uint8_t *id, char *text);
extern ParseResult base62_decode_160(const char *text, size_t len, uint8_t *id);

/* 128 bits as 1 to 22 digits, written without leading zeros. */
extern size_t base62_encode_128(const uint8_t *id, char *text);
extern ParseResult base62_decode_128(const char *text, size_t len, uint8_t *id);

#endif /* KSID_BASE62_H */
