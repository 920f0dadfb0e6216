/*
 * spelling.h
 *		Recognising text whose format is not known.
 */
#ifndef KSID_SPELLING_H
#define KSID_SPELLING_H

#include "core/codec.h"
#include "core/format.h"

#define SPELLING_MAX_PREFIX_LEN 63

/* What the decoded bytes are. */
typedef enum Spelled
{
	SPELLS_FORMAT, /* an ID of one format */
	SPELLS_UUID,   /* a UUID of any version */
	SPELLS_BIGINT, /* an ID of any format that is 8 bytes wide */
	SPELLS_TYPEID  /* the UUID of a TypeID */
} Spelled;

/* One way in which IDs are written. */
typedef struct Spelling
{
	Spelled of;
	const IdFormat *format; /* for SPELLS_FORMAT */

	/* The text has no white space around it, and "id" has ID_MAX_WIDTH bytes. */
	bool (*decode)(const char *text, size_t len, uint8_t *id);

	/*
	 * Any number is a valid Snowflake, and a Flake may have more digits than
	 * today's.  Such spellings give the lengths that real IDs have; the others
	 * leave these 0.
	 */
	size_t usual_min_len;
	size_t usual_max_len;

	const char *hint; /* for someone who gave such text to the wrong type; may be NULL */
} Spelling;

extern const Spelling spellings[]; /* the most distinctive first, a NULL decode last */

extern size_t spelling_prefix_len(const char *text, size_t len);
extern bool spelling_follows_prefix(const Spelling *spelling, const char *text, size_t len,
									uint8_t *id);

static inline bool
spelling_is_usual(const Spelling *spelling, size_t len)
{
	return spelling->usual_max_len == 0 ||
		   (len >= spelling->usual_min_len && len <= spelling->usual_max_len);
}

#endif /* KSID_SPELLING_H */
