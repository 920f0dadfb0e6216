/*
 * parts.c
 *		Taking IDs apart into their fields, and putting them together.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/inet.h"
#include "utils/timestamp.h"

#include "core/hex.h"
#include "formats/parts.h"
#include "types/io.h"

StaticAssertDecl(sizeof(macaddr) == MAC_WIDTH, "macaddr must be its six bytes");

void
record_add(Record *record, Datum value, bool isnull)
{
	Assert(record->ncolumns < RECORD_MAX_COLUMNS);

	record->values[record->ncolumns] = value;
	record->nulls[record->ncolumns++] = isnull;
}

Datum
record_finish(FunctionCallInfo fcinfo, Record *record)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	/* Finding the row type costs far more than the rest of a call. */
	if (flinfo->fn_extra == NULL)
	{
		TupleDesc desc;
		MemoryContext caller;

		if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
			desc->natts != record->ncolumns)
			elog(ERROR, "return type must be a row type of %d columns", record->ncolumns);

		caller = MemoryContextSwitchTo(flinfo->fn_mcxt);
		flinfo->fn_extra = BlessTupleDesc(CreateTupleDescCopy(desc));
		MemoryContextSwitchTo(caller);
	}
	return HeapTupleGetDatum(heap_form_tuple(flinfo->fn_extra, record->values, record->nulls));
}

Datum
macaddr_from_number(uint64 number)
{
	uint8 word[sizeof(uint64)];

	store_be64(word, number << 16);
	return PointerGetDatum(memcpy(palloc(MAC_WIDTH), word, MAC_WIDTH));
}

Datum
field_to_datum(const IdField *field, const uint8 *id, Oid *type)
{
	switch (field->type)
	{
		case FIELD_INT32:
			*type = INT4OID;
			return Int32GetDatum((int32) field_get(field, id));
		case FIELD_INT64:
			*type = INT8OID;
			return Int64GetDatum((int64) field_get(field, id));
		case FIELD_MAC:
			*type = MACADDROID;
			return macaddr_from_number(field_get(field, id));
		case FIELD_BYTES:
			*type = BYTEAOID;
			return bytea_from_bytes(id + field->start / BITS_PER_BYTE, field->bits / BITS_PER_BYTE);
	}
	pg_unreachable();
}

void
report_field_out_of_range(const IdFormat *format, const IdField *field, int64 value)
{
	ereport(ERROR,
			errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s %lld is out of range for %s", field->name, (long long) value, format->name),
			errdetail("It must be between 0 and %llu.",
					  (unsigned long long) LOW_BITS(field->bits)));
}

static void
field_from_datum(const IdFormat *format, const IdField *field, uint8 *id, Datum value)
{
	uint8 *start = id + field->start / BITS_PER_BYTE;
	int width = field->bits / BITS_PER_BYTE;
	const bytea *bytes;

	switch (field->type)
	{
		case FIELD_INT32:
			field_set_or_error(format, field, id, DatumGetInt32(value));
			break;
		case FIELD_INT64:
			field_set_or_error(format, field, id, DatumGetInt64(value));
			break;
		case FIELD_MAC:
			memcpy(start, DatumGetMacaddrP(value), MAC_WIDTH);
			break;
		case FIELD_BYTES:
			bytes = DatumGetByteaPP(value);
			if ((int) VARSIZE_ANY_EXHDR(bytes) != width)
				ereport(ERROR,
						errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
						errmsg("invalid %s length for %s", field->name, format->name),
						errdetail("Expected %d bytes, got %d.",
								  width, (int) VARSIZE_ANY_EXHDR(bytes)));
			memcpy(start, VARDATA_ANY(bytes), width);
			break;
	}
}

/* Unless the fields cover the time bits, the parts begin with created_at. */
static bool
has_created_at(const IdFormat *format)
{
	return format->fields[0].start != 0;
}

/* Adds nothing, and returns false, if the value is not of this format. */
bool
record_add_parts(Record *record, const IdFormat *format, Datum value)
{
	uint8 buffer[ID_MAX_WIDTH];
	const uint8 *id = id_from_datum(format, value, buffer);

	if (!format_holds(format, id))
		return false;

	if (has_created_at(format))
	{
		IdTime time = 0;
		bool has_time = format_time(format, id, &time);

		record_add(record, TimestampTzGetDatum(time), !has_time);
	}
	for (int i = 0; i < format->nfields; i++)
	{
		Oid type;

		record_add(record, field_to_datum(&format->fields[i], id, &type), false);
	}
	return true;
}

/* F_parts(id) */
Datum
id_parts(FunctionCallInfo fcinfo, const IdKind *kind)
{
	IdFormat configured;
	Record record = {0};

	if (!record_add_parts(&record, call_format(fcinfo, kind, &configured), PG_GETARG_DATUM(0)))
		PG_RETURN_NULL();
	return record_finish(fcinfo, &record);
}

/* F_from_parts(...) */
Datum
id_from_parts(FunctionCallInfo fcinfo, const IdKind *kind)
{
	IdFormat configured;
	const IdFormat *format = call_format(fcinfo, kind, &configured);
	int first = has_created_at(format) ? 1 : 0;
	uint8 id[ID_MAX_WIDTH] = {0};

	format_set_head(format, id, first > 0 ? stamp_or_error(format, PG_GETARG_TIMESTAMPTZ(0)) : 0,
					0);
	for (int i = 0; i < format->nfields; i++)
		field_from_datum(format, &format->fields[i], id, PG_GETARG_DATUM(first + i));
	return first > 0 ? return_bound(fcinfo, format, id) : id_to_datum(format, id);
}
