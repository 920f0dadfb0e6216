/*
 * monotonic.h
 *		The ULID specification's monotonic mode, server-wide.
 */
#ifndef KSID_MONOTONIC_H
#define KSID_MONOTONIC_H

#include "core/counter.h"

extern Monotonic monotonic_next(IdTime tick);

#endif /* KSID_MONOTONIC_H */
