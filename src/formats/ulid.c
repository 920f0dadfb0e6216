/*
 * ulid.c
 *		ULID: 48 bits of Unix milliseconds and 80 more.
 */
#include "postgres.h"

#include "formats/parts.h"
#include "generator/random_id.h"
#include "generator/monotonic.h"
#include "feed/millisecond.h"
#include "feed/horizon.h"
#include "types/io.h"

SQL_FUNCTION(ksid_ulid_in, id_input(fcinfo, &ulid_text));
SQL_FUNCTION(ksid_ulid_out, id_output(fcinfo, &ulid_text));
SQL_FUNCTION(ksid_ulid_recv, fixed_receive(fcinfo, ulid_format.name, ulid_format.width));
SQL_FUNCTION(ksid_ulid_from_text, id_from_text(fcinfo, &ulid_text));
SQL_FUNCTION(ksid_ulid_or_null, id_or_null(fcinfo, &ulid_text));
SQL_FUNCTION(ksid_ulid_from_bytea, fixed_from_bytea(fcinfo, ulid_format.name, ulid_format.width));

/* A uuid has the same 16 bytes, so the same code spells it as a ULID. */
SQL_FUNCTION(ksid_ulid_encode, id_to_text(fcinfo, &ulid_text));
SQL_FUNCTION(ksid_ulid_decode, id_from_text(fcinfo, &ulid_text));

SQL_FUNCTION(ksid_ulid_timestamp, id_timestamp(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_min, id_min(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_max, id_max(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_lower_bound, id_lower_bound(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_upper_bound, id_upper_bound(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_parts, id_parts(fcinfo, &ulid_kind));
SQL_FUNCTION(ksid_ulid_from_parts, id_from_parts(fcinfo, &ulid_kind));

const IdKind ulid_kind = {
	.name = "ulid",
	.format = &ulid_format,
	.input = ksid_ulid_in,
	.timestamp = ksid_ulid_timestamp,
	.lower_bound = ksid_ulid_lower_bound,
	.upper_bound = ksid_ulid_upper_bound,
};

SQL_FUNCTION(ksid_ulid_generate, PointerGetDatum(ulid_next()));

PG_FUNCTION_INFO_V1(ksid_ulid_generate_monotonic);
Datum
ksid_ulid_generate_monotonic(PG_FUNCTION_ARGS)
{
	Monotonic next = monotonic_next(claim_next(&ulid_generator, 1).time);
	uint8 *id = palloc(ulid_format.width);

	store_be64(id + 8, next.low);
	format_set_head(&ulid_format, id,
					stamp_or_error(&ulid_format, ID_TIME_FROM_UNIX_MS(next.unix_ms)), next.high);
	PG_RETURN_POINTER(id);
}

SQL_FUNCTION(ksid_ulid_horizon,
			 id_from_horizon(&ulid_format, millisecond_horizon(fcinfo, &ulid_generator)));

SQL_FUNCTION(ksid_ulid_generate_random,
			 PointerGetDatum(random_id(&ulid_format, claim_next(&ulid_generator, 1).time)));
SQL_FUNCTION(ksid_ulid_generate_at,
			 PointerGetDatum(random_id(&ulid_format, PG_GETARG_TIMESTAMPTZ(0))));
