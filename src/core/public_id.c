/*
 * public_id.c
 *		The text of a public ID: a TypeID of the enciphered ID, then six digits of a tag.
 *
 * As in a TypeID, the first digit is 0 to 7.  The two bits that this leaves
 * unused are kept for a later change of key.  spelling/cipher.c does the enciphering.
 */
#include "core/public_id.h"

/* The prefix must have passed typeid_check_prefix(). */
size_t
public_id_encode(const char *prefix, size_t prefix_len, const PublicId *id, char *text)
{
	size_t len = typeid_encode(prefix, prefix_len, id->block, text);

	UNROLLED
	for (int i = PUBLIC_ID_TAG_LEN - 1; i >= 0; i--)
		text[len++] = base32_lower_digit(id->tag >> i * BASE32_DIGIT_BITS);
	return len;
}

/* Decodes the text if it has the shape of a public ID with this prefix.  The tag is not checked. */
bool
public_id_match(const char *prefix, size_t prefix_len, const char *text, size_t len, PublicId *id)
{
	if (len < PUBLIC_ID_TAG_LEN ||
		!typeid_match(prefix, prefix_len, text, len - PUBLIC_ID_TAG_LEN, id->block))
		return false;

	id->tag = 0;
	for (size_t i = len - PUBLIC_ID_TAG_LEN; i < len; i++)
	{
		uint32_t digit = digit_value(&base32_lower, text[i]);

		if (digit & NOT_A_DIGIT)
			return false;
		id->tag = id->tag << BASE32_DIGIT_BITS | digit;
	}
	return true;
}
