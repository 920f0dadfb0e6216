/*
 * ceiling.h
 *		How far the readers of this database have been told to go.
 */
#ifndef KSID_CEILING_H
#define KSID_CEILING_H

#include "core/history.h"

extern void attach_ceilings(void);
extern Position highest_ceiling(Generator generator);
extern bool is_followed(Generator generator);
extern void publish_ceiling(Generator generator, Position ceiling, Oid function);
extern void lower_ceilings(IdTime now);

#endif /* KSID_CEILING_H */
