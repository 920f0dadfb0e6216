/*
 * memo.h
 *		Remembering the time that the last call of a function gave.
 */
#ifndef KSID_MEMO_H
#define KSID_MEMO_H

#include "fmgr.h"

extern bool memo_recall(FunctionCallInfo fcinfo, NullableDatum *result);
extern void memo_store(FunctionCallInfo fcinfo, NullableDatum result);

#endif /* KSID_MEMO_H */
