/*
 * base62_128.c
 *		The text of a Flake, against the schoolbook version.
 */
#include "fuzz.h"
#include "numeral.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	assert(numeral_decodes_right(&unpadded_base62, (const char *) data, len));
	assert(len != unpadded_base62.width || numeral_encodes_right(&unpadded_base62, data));
	return 0;
}
