/*
 * foreign.h
 *		Other systems' IDs, which ksid recognises but does not make or store.
 */
#ifndef KSID_FOREIGN_H
#define KSID_FOREIGN_H

#include "core/codec.h"
#include "core/format.h"

extern const IdFormat objectid_format;
extern const IdFormat xid_format;
extern const IdFormat tsid_format;
extern const IdFormat tid_format;
extern const IdFormat uuidv7_draft_format;
extern const IdFormat laravel_format;

/* Each writes as many bytes as its format is wide, or returns false. */
extern bool objectid_decode(const char *text, size_t len, uint8_t *id);
extern bool xid_decode(const char *text, size_t len, uint8_t *id);
extern bool tsid_decode(const char *text, size_t len, uint8_t *id);
extern bool tid_decode(const char *text, size_t len, uint8_t *id);

#endif /* KSID_FOREIGN_H */
