/*
 * ksuid.c
 *		KSUID: 32 bits of seconds since May 2014 and 128 more.
 */
#include "postgres.h"

#include "utils/uuid.h"

#include "formats/parts.h"
#include "generator/random_id.h"
#include "feed/claim.h"
#include "feed/horizon.h"
#include "types/io.h"

SQL_FUNCTION(ksid_ksuid_in, id_input(fcinfo, &ksuid_text));
SQL_FUNCTION(ksid_ksuid_out, id_output(fcinfo, &ksuid_text));
SQL_FUNCTION(ksid_ksuid_recv, fixed_receive(fcinfo, ksuid_format.name, ksuid_format.width));
SQL_FUNCTION(ksid_ksuid_from_text, id_from_text(fcinfo, &ksuid_text));
SQL_FUNCTION(ksid_ksuid_or_null, id_or_null(fcinfo, &ksuid_text));
SQL_FUNCTION(ksid_ksuid_from_bytea,
			 fixed_from_bytea(fcinfo, ksuid_format.name, ksuid_format.width));

SQL_FUNCTION(ksid_ksuid_timestamp, id_timestamp(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_min, id_min(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_max, id_max(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_lower_bound, id_lower_bound(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_upper_bound, id_upper_bound(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_parts, id_parts(fcinfo, &ksuid_kind));
SQL_FUNCTION(ksid_ksuid_from_parts, id_from_parts(fcinfo, &ksuid_kind));

const IdKind ksuid_kind = {
	.name = "ksuid",
	.format = &ksuid_format,
	.input = ksid_ksuid_in,
	.timestamp = ksid_ksuid_timestamp,
	.lower_bound = ksid_ksuid_lower_bound,
	.upper_bound = ksid_ksuid_upper_bound,
};

static const OrderedGenerator generator = {
	.name = "ksuid",
	.id = GENERATOR_KSUID,
	.shape = {.tick_us = US_PER_SECOND, .span = INT64CONST(1) << 32, .seed_mask = LOW_BITS(31)},
};

/* Time, a 32-bit counter and 96 random bits. */
PG_FUNCTION_INFO_V1(ksid_ksuid_generate);
Datum
ksid_ksuid_generate(PG_FUNCTION_ARGS)
{
	uint8 *id = random_tail(&ksuid_format);
	Position position = claim_next(&generator, 1);

	format_set_head(&ksuid_format, id, stamp_or_error(&ksuid_format, position.time),
					position.count);
	PG_RETURN_POINTER(id);
}

SQL_FUNCTION(ksid_ksuid_horizon,
			 id_from_horizon(&ksuid_format, ordered_horizon(fcinfo, &generator)));

SQL_FUNCTION(ksid_ksuid_generate_random,
			 PointerGetDatum(random_id(&ksuid_format, GetCurrentTimestamp())));
SQL_FUNCTION(ksid_ksuid_generate_at,
			 PointerGetDatum(random_id(&ksuid_format, PG_GETARG_TIMESTAMPTZ(0))));

/* The casts keep the front, so that time and order survive. */
SQL_FUNCTION(ksid_ksuid_to_uuid,
			 PointerGetDatum(memcpy(palloc(UUID_LEN), PG_GETARG_ID_BYTES(0), UUID_LEN)));
SQL_FUNCTION(ksid_ksuid_from_uuid,
			 PointerGetDatum(memcpy(palloc0(ksuid_format.width), PG_GETARG_ID_BYTES(0), UUID_LEN)));
