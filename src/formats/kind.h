/*
 * kind.h
 *		An ID format as SQL sees it, and the vocabulary that all of them share.
 */
#ifndef KSID_KIND_H
#define KSID_KIND_H

#include "core/counter.h"
#include "core/idtext.h"
#include "server.h"
#include "types/time_error.h"

typedef struct IdKind
{
	const char *name; /* the F of F_generate() */

	/*
	 * If there is a "configure", it derives the format from the last argument
	 * of each call, or returns false; "format" is then only the default.
	 */
	const IdFormat *format;
	bool (*configure)(Datum option, IdFormat *format);

	/* The SQL type is a built-in one, or else the one with this input. */
	Oid builtin_type;
	PGFunction input;

	/* The planner knows our functions by address, which cannot be forged. */
	PGFunction timestamp;
	PGFunction lower_bound;
	PGFunction upper_bound;
} IdKind;

/* The one list of formats, in the order in which ksid_inspect() tries them. */
#define FOR_EACH_FORMAT(X) \
	X(ulid) X(ksuid) X(uuidv7) X(uuidv6) X(uuidv8) X(snowflake) X(simpleflake) X(flake)

#define DECLARE_KIND(name) extern const IdKind name##_kind;
FOR_EACH_FORMAT(DECLARE_KIND)

extern const IdKind *const id_kinds[]; /* ends with NULL */

/* Is shown each ID that is made from a time, the call's first argument.  It must not raise. */
extern void (*bound_observer)(FunctionCallInfo fcinfo, Datum id);

extern void check_id_kinds(void);
extern const IdKind *kind_of_type(Oid type);
extern void report_infinite_epoch(const IdKind *kind) __attribute__((noreturn));
extern const IdFormat *call_format(FunctionCallInfo fcinfo, const IdKind *kind, IdFormat *buffer);

extern Datum id_from_horizon(const IdFormat *format, Position horizon);

extern Datum return_bound(FunctionCallInfo fcinfo, const IdFormat *format, const uint8 *id);
extern Datum id_timestamp(FunctionCallInfo fcinfo, const IdKind *kind);
extern Datum id_min(FunctionCallInfo fcinfo, const IdKind *kind);
extern Datum id_max(FunctionCallInfo fcinfo, const IdKind *kind);
extern Datum id_lower_bound(FunctionCallInfo fcinfo, const IdKind *kind);
extern Datum id_upper_bound(FunctionCallInfo fcinfo, const IdKind *kind);

/* The bytes of an ID; those of a bigint are put in "buffer". */
static inline const uint8 *
id_from_datum(const IdFormat *format, Datum datum, uint8 buffer[ID_MAX_WIDTH])
{
	if (!format_is_integer(format))
		return DatumGetIdBytes(datum);
	store_be64(buffer, (uint64) DatumGetInt64(datum));
	return buffer;
}

static inline Datum
id_to_datum(const IdFormat *format, const uint8 *id)
{
	if (format_is_integer(format))
		return Int64GetDatum((int64) load_be64(id));
	return PointerGetDatum(memcpy(palloc(format->width), id, format->width));
}

#endif /* KSID_KIND_H */
