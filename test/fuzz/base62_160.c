/*
 * base62_160.c
 *		The text of a KSUID, against the schoolbook version.
 */
#include "fuzz.h"
#include "numeral.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	assert(numeral_decodes_right(&padded_base62, (const char *) data, len));
	assert(len != padded_base62.width || numeral_encodes_right(&padded_base62, data));
	return 0;
}
