/*
 * kind.c
 *		The vocabulary that all formats share: times and bounds.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "catalog_function.h"
#include "formats/kind.h"

StaticAssertDecl(ID_TIME_FIRST == MIN_TIMESTAMP && ID_TIME_LAST == END_TIMESTAMP - 1,
				 "IdTime must be timestamptz");

#define KIND_ADDRESS(name) &name##_kind,
const IdKind *const id_kinds[] = {FOR_EACH_FORMAT(KIND_ADDRESS) NULL};

void (*bound_observer)(FunctionCallInfo fcinfo, Datum id);

typedef void (*EdgeFunction)(const IdFormat *format, IdTime time, uint8_t *id);
typedef bool (*BoundFunction)(const IdFormat *format, IdTime time, bool inclusive, uint8_t *id);

/*
 * Refuse to load with a description that would read past an ID.  Snowflake has
 * no fixed one; layout_check() keeps its fields within a bigint.
 */
void
check_id_kinds(void)
{
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		const char *fault = (*kind)->format ? format_check((*kind)->format) : NULL;

		if (fault != NULL)
			elog(ERROR, "invalid description of format %s: %s", (*kind)->name, fault);
	}
}

/* The format that this is the type of, or NULL if it is not one of ours. */
const IdKind *
kind_of_type(Oid type)
{
	Oid input;
	Oid io_param;
	PGFunction address;

	getTypeInputInfo(type, &input, &io_param);
	address = function_address(input);
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if ((*kind)->input == address)
			return *kind;
	}
	return NULL;
}

/* NULL if the call's last argument describes no format.  Never raises. */
static inline const IdFormat *
try_call_format(FunctionCallInfo fcinfo, const IdKind *kind, IdFormat *buffer)
{
	if (kind->configure == NULL)
		return kind->format;
	return kind->configure(PG_GETARG_DATUM(PG_NARGS() - 1), buffer) ? buffer : NULL;
}

void
report_infinite_epoch(const IdKind *kind)
{
	ereport(ERROR,
			errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("epoch of %s must be finite", kind->name));
}

const IdFormat *
call_format(FunctionCallInfo fcinfo, const IdKind *kind, IdFormat *buffer)
{
	const IdFormat *format = try_call_format(fcinfo, kind, buffer);

	if (format == NULL)
		report_infinite_epoch(kind);
	return format;
}

/* The smallest ID at a position, or the format's nearer end if it cannot hold the time. */
Datum
id_from_horizon(const IdFormat *format, Position horizon)
{
	uint8 id[ID_MAX_WIDTH];
	uint64 stamp;

	format_min(format, horizon.time, id);
	if (format_stamp_at(format, horizon.time, &stamp))
	{
		/* In a format with subticks, those are the count. */
		if (format->subticks > 1)
			format_set_head(format, id, stamp + horizon.count, 0);
		else
			format_set_head(format, id, stamp, horizon.count);
	}
	return id_to_datum(format, id);
}

/* F_timestamp(id).  LEAKPROOF, so it must never raise. */
Datum
id_timestamp(FunctionCallInfo fcinfo, const IdKind *kind)
{
	IdFormat configured;
	const IdFormat *format = try_call_format(fcinfo, kind, &configured);
	uint8 buffer[ID_MAX_WIDTH];
	IdTime time;

	if (format == NULL ||
		!format_time(format, id_from_datum(format, PG_GETARG_DATUM(0), buffer), &time))
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(time);
}

Datum
return_bound(FunctionCallInfo fcinfo, const IdFormat *format, const uint8 *id)
{
	Datum result = id_to_datum(format, id);

	if (bound_observer != NULL)
		bound_observer(fcinfo, result);
	return result;
}

static Datum
id_edge(FunctionCallInfo fcinfo, const IdKind *kind, EdgeFunction edge)
{
	IdFormat configured;
	const IdFormat *format = call_format(fcinfo, kind, &configured);
	uint8 id[ID_MAX_WIDTH];

	edge(format, PG_GETARG_TIMESTAMPTZ(0), id);
	return return_bound(fcinfo, format, id);
}

/* F_min(time) */
Datum
id_min(FunctionCallInfo fcinfo, const IdKind *kind)
{
	return id_edge(fcinfo, kind, format_min);
}

/* F_max(time) */
Datum
id_max(FunctionCallInfo fcinfo, const IdKind *kind)
{
	return id_edge(fcinfo, kind, format_max);
}

/* LEAKPROOF, so it must never raise. */
static Datum
id_bound(FunctionCallInfo fcinfo, const IdKind *kind, BoundFunction bound)
{
	IdFormat configured;
	const IdFormat *format = try_call_format(fcinfo, kind, &configured);
	uint8 id[ID_MAX_WIDTH];

	if (format == NULL || !bound(format, PG_GETARG_TIMESTAMPTZ(0), PG_GETARG_BOOL(1), id))
		PG_RETURN_NULL();
	return return_bound(fcinfo, format, id);
}

/* F_lower_bound(time, inclusive) */
Datum
id_lower_bound(FunctionCallInfo fcinfo, const IdKind *kind)
{
	return id_bound(fcinfo, kind, format_lower_bound);
}

/* F_upper_bound(time, inclusive) */
Datum
id_upper_bound(FunctionCallInfo fcinfo, const IdKind *kind)
{
	return id_bound(fcinfo, kind, format_upper_bound);
}
