/*
 * uuid.h
 *		What other files need of UUID versions 7 and 8.
 */
#ifndef KSID_UUID_H
#define KSID_UUID_H

#include "core/format.h"

extern const IdField uuidv8_tag_field;

extern uint8 *uuidv7_next(void);

#endif /* KSID_UUID_H */
