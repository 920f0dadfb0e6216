/*
 * hex.h
 *		UUIDs and MAC addresses in hexadecimal.
 */
#ifndef KSID_HEX_H
#define KSID_HEX_H

#include "core/codec.h"

#define MAC_WIDTH 6

extern const Alphabet hex_digits; /* of either case */

extern ParseResult hex_decode_uuid(const char *text, size_t len, uint8_t *id);
extern ParseResult hex_decode_mac(const char *text, size_t len, uint8_t *mac);

#endif /* KSID_HEX_H */
