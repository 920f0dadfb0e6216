/*
 * parts.h
 *		Taking IDs apart into their fields, and putting them together.
 */
#ifndef KSID_PARTS_H
#define KSID_PARTS_H

#include "formats/kind.h"

#define RECORD_MAX_COLUMNS 5

/* The result of a function with OUT parameters, built a column at a time. */
typedef struct Record
{
	int ncolumns;
	Datum values[RECORD_MAX_COLUMNS];
	bool nulls[RECORD_MAX_COLUMNS];
} Record;

extern void record_add(Record *record, Datum value, bool isnull);
extern bool record_add_parts(Record *record, const IdFormat *format, Datum value);
extern Datum record_finish(FunctionCallInfo fcinfo, Record *record);

extern Datum macaddr_from_number(uint64 number);
extern Datum field_to_datum(const IdField *field, const uint8 *id, Oid *type);
extern void report_field_out_of_range(const IdFormat *format, const IdField *field, int64 value)
	__attribute__((noreturn));

extern Datum id_parts(FunctionCallInfo fcinfo, const IdKind *kind);
extern Datum id_from_parts(FunctionCallInfo fcinfo, const IdKind *kind);

static inline void
field_set_or_error(const IdFormat *format, const IdField *field, uint8 *id, int64 value)
{
	if (unlikely((uint64) value > LOW_BITS(field->bits)))
		report_field_out_of_range(format, field, value);
	field_set(field, id, (uint64) value);
}

#endif /* KSID_PARTS_H */
