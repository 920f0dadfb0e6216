/*
 * operand.h
 *		The other side of a comparison, as a time.
 */
#ifndef KSID_OPERAND_H
#define KSID_OPERAND_H

#include "calendar/limit.h"

/* An array that is unknown at plan time is searched as this many ranges. */
#define ARRAY_RUNS 16

typedef struct Operand
{
	Datum value;
	Oid type;
} Operand;

extern bool is_time_type(Oid type);
extern bool is_number_type(Oid type);
extern Oid time_range_element(Oid type);

extern Timestamp operand_time(Operand operand);
extern Timestamp operand_unix_time(Operand operand, bool round_up);
extern bool operand_range_end(Operand operand, bool is_upper, Timestamp *time, bool *inclusive);
extern bool operand_run_end(Operand operand, int run, bool is_upper, Timestamp *time);

#endif /* KSID_OPERAND_H */
