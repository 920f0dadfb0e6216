/*
 * public_id.h
 *		The text of a public ID: a TypeID of the enciphered ID, then six digits of a tag.
 */
#ifndef KSID_PUBLIC_ID_H
#define KSID_PUBLIC_ID_H

#include "core/typeid.h"

#define PUBLIC_ID_TAG_LEN 6
#define PUBLIC_ID_TAG_BITS (PUBLIC_ID_TAG_LEN * BASE32_DIGIT_BITS)
#define PUBLIC_ID_MAX_LEN (TYPEID_MAX_LEN + PUBLIC_ID_TAG_LEN)

typedef struct PublicId
{
	uint8_t block[16]; /* the enciphered ID */
	uint32_t tag;	   /* tells a public ID from junk */
} PublicId;

extern size_t public_id_encode(const char *prefix, size_t prefix_len, const PublicId *id,
							   char *text);
extern bool public_id_match(const char *prefix, size_t prefix_len, const char *text, size_t len,
							PublicId *id);

#endif /* KSID_PUBLIC_ID_H */
