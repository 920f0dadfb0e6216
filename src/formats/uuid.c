/*
 * uuid.c
 *		UUID versions 7 and 8 (RFC 9562): 48 bits of Unix milliseconds first.
 *
 * Our version 8 is version 7 with a tag in place of 16 of the random bits.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "formats/parts.h"
#include "generator/random_id.h"
#include "formats/uuid.h"
#include "feed/millisecond.h"
#include "feed/horizon.h"

SQL_FUNCTION(ksid_uuidv7_timestamp, id_timestamp(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_min, id_min(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_max, id_max(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_lower_bound, id_lower_bound(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_upper_bound, id_upper_bound(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_parts, id_parts(fcinfo, &uuidv7_kind));
SQL_FUNCTION(ksid_uuidv7_from_parts, id_from_parts(fcinfo, &uuidv7_kind));

const IdKind uuidv7_kind = {
	.name = "uuidv7",
	.format = &uuidv7_format,
	.builtin_type = UUIDOID,
	.timestamp = ksid_uuidv7_timestamp,
	.lower_bound = ksid_uuidv7_lower_bound,
	.upper_bound = ksid_uuidv7_upper_bound,
};

SQL_FUNCTION(ksid_uuidv8_timestamp, id_timestamp(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_min, id_min(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_max, id_max(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_lower_bound, id_lower_bound(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_upper_bound, id_upper_bound(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_parts, id_parts(fcinfo, &uuidv8_kind));
SQL_FUNCTION(ksid_uuidv8_from_parts, id_from_parts(fcinfo, &uuidv8_kind));

const IdKind uuidv8_kind = {
	.name = "uuidv8",
	.format = &uuidv8_format,
	.builtin_type = UUIDOID,
	.timestamp = ksid_uuidv8_timestamp,
	.lower_bound = ksid_uuidv8_lower_bound,
	.upper_bound = ksid_uuidv8_upper_bound,
};

const IdField uuidv8_tag_field = {"tag", FIELD_INT32, 70, 16};

uint8 *
uuidv7_next(void)
{
	return uuid_next(&uuidv7_format, &uuidv7_generator);
}

SQL_FUNCTION(ksid_uuidv7_generate, PointerGetDatum(uuidv7_next()));
SQL_FUNCTION(ksid_uuidv7_generate_random,
			 PointerGetDatum(random_id(&uuidv7_format, claim_next(&uuidv7_generator, 1).time)));
SQL_FUNCTION(ksid_uuidv7_generate_at,
			 PointerGetDatum(random_id(&uuidv7_format, PG_GETARG_TIMESTAMPTZ(0))));

/* Both begin with the same 48 bits of time, so only the version and variant change. */
PG_FUNCTION_INFO_V1(ksid_uuidv7_from_ulid);
Datum
ksid_uuidv7_from_ulid(PG_FUNCTION_ARGS)
{
	const uint8 *ulid = PG_GETARG_ID_BYTES(0);
	uint8 *id = memcpy(palloc(UUID_LEN), ulid, UUID_LEN);

	format_set_head(&uuidv7_format, id, format_stamp_of(&ulid_format, ulid), load_be64(ulid));
	PG_RETURN_POINTER(id);
}

static inline Datum
with_tag(uint8 *id, int32 tag)
{
	field_set_or_error(&uuidv8_format, &uuidv8_tag_field, id, tag);
	PG_RETURN_POINTER(id);
}

SQL_FUNCTION(ksid_uuidv8_generate,
			 with_tag(uuid_next(&uuidv8_format, &uuidv8_generator), PG_GETARG_INT32(0)));
SQL_FUNCTION(ksid_uuidv8_generate_at,
			 with_tag(random_id(&uuidv8_format, PG_GETARG_TIMESTAMPTZ(0)), PG_GETARG_INT32(1)));

/*
 * The last UUID of the millisecond before the horizon.  The first of the horizon's own
 * would not do, since a ULID of that millisecond can sort before the version bits.
 */
static Datum
horizon(FunctionCallInfo fcinfo, const IdFormat *format, const OrderedGenerator *generator)
{
	IdTime time = millisecond_horizon(fcinfo, generator).time;
	uint8 *id = palloc(UUID_LEN);

	/* A floor that is not known is before all times. */
	if (time <= format->epoch)
		format_min(format, time, id);
	else
		format_max(format, time - 1, id);
	PG_RETURN_POINTER(id);
}

SQL_FUNCTION(ksid_uuidv7_horizon, horizon(fcinfo, &uuidv7_format, &uuidv7_generator));
SQL_FUNCTION(ksid_uuidv8_horizon, horizon(fcinfo, &uuidv8_format, &uuidv8_generator));

PG_FUNCTION_INFO_V1(ksid_uuidv8_tag);
Datum
ksid_uuidv8_tag(PG_FUNCTION_ARGS)
{
	const uint8 *id = PG_GETARG_ID_BYTES(0);

	if (!format_holds(&uuidv8_format, id))
		PG_RETURN_NULL();
	PG_RETURN_INT32((int32) field_get(&uuidv8_tag_field, id));
}
