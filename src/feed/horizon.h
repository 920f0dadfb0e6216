/*
 * horizon.h
 *		The position below which the calling statement's snapshot is final.
 */
#ifndef KSID_HORIZON_H
#define KSID_HORIZON_H

#include "fmgr.h"

#include "generator/ordered.h"
#include "generator/sequence.h"

extern Position ordered_horizon(FunctionCallInfo fcinfo, const OrderedGenerator *generator);
extern Position millisecond_horizon(FunctionCallInfo fcinfo, const OrderedGenerator *generator);
extern Position sequence_horizon(const SequenceGenerator *generator);

#endif /* KSID_HORIZON_H */
