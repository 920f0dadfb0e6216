/*
 * fuzz.h
 *		What the libFuzzer targets share.
 */
#ifndef KSID_FUZZ_H
#define KSID_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "core/codec.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

/* Error messages read the byte at a fault, and count on only ASCII coming before it. */
static inline void
assert_fault_is_placed(ParseResult result, const uint8_t *data, size_t len)
{
	assert(result.status == PARSE_TOO_SHORT ? result.offset <= len : result.offset < len);
	for (size_t i = 0; i < result.offset; i++)
		assert(data[i] < 0x80);
}

#endif /* KSID_FUZZ_H */
