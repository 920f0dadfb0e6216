/*
 * uuidv6.c
 *		UUID version 6 (RFC 9562): version 1 with its time in order.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "formats/parts.h"
#include "generator/random_id.h"
#include "feed/claim.h"
#include "feed/horizon.h"

/* A random node is marked as multicast, which no network card's is. */
#define MULTICAST (UINT64CONST(1) << 40)

SQL_FUNCTION(ksid_uuidv6_timestamp, id_timestamp(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_min, id_min(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_max, id_max(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_lower_bound, id_lower_bound(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_upper_bound, id_upper_bound(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_parts, id_parts(fcinfo, &uuidv6_kind));
SQL_FUNCTION(ksid_uuidv6_from_parts, id_from_parts(fcinfo, &uuidv6_kind));

const IdKind uuidv6_kind = {
	.name = "uuidv6",
	.format = &uuidv6_format,
	.builtin_type = UUIDOID,
	.timestamp = ksid_uuidv6_timestamp,
	.lower_bound = ksid_uuidv6_lower_bound,
	.upper_bound = ksid_uuidv6_upper_bound,
};

/* The count is the time's last decimal digit, which the clock does not give. */
static const OrderedGenerator generator = {
	.name = "uuidv6",
	.id = GENERATOR_UUIDV6,
	.shape = {.tick_us = 1, .span = 10, .seed_mask = 0},
};

static inline Datum
assemble(uint8 *id, uint64 stamp)
{
	store_be64(id + 8, load_be64(id + 8) | MULTICAST);
	format_set_head(&uuidv6_format, id, stamp, 0);
	PG_RETURN_POINTER(id);
}

PG_FUNCTION_INFO_V1(ksid_uuidv6_generate);
Datum
ksid_uuidv6_generate(PG_FUNCTION_ARGS)
{
	uint8 *id = random_tail(&uuidv6_format);
	Position position = claim_next(&generator, 1);

	return assemble(id, stamp_or_error(&uuidv6_format, position.time) + position.count);
}

SQL_FUNCTION(ksid_uuidv6_horizon,
			 id_from_horizon(&uuidv6_format, ordered_horizon(fcinfo, &generator)));

SQL_FUNCTION(ksid_uuidv6_generate_at,
			 assemble(random_tail(&uuidv6_format),
					  stamp_or_error(&uuidv6_format, PG_GETARG_TIMESTAMPTZ(0))));

static uint8 *
copy_of_version(const uint8 *id, int version)
{
	if (uuid_version_of(id) != version)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("UUID is not of version %d", version),
				uuid_version_of(id) != 0 ?
				errdetail("It is of version %d.", uuid_version_of(id)) :
				errdetail("It has no RFC 9562 version."));
	return memcpy(palloc(UUID_LEN), id, UUID_LEN);
}

PG_FUNCTION_INFO_V1(ksid_uuidv6_from_v1);
Datum
ksid_uuidv6_from_v1(PG_FUNCTION_ARGS)
{
	uint8 *id = copy_of_version(PG_GETARG_ID_BYTES(0), 1);

	uuid_v1_to_v6(id);
	PG_RETURN_POINTER(id);
}

PG_FUNCTION_INFO_V1(ksid_uuidv6_to_v1);
Datum
ksid_uuidv6_to_v1(PG_FUNCTION_ARGS)
{
	uint8 *id = copy_of_version(PG_GETARG_ID_BYTES(0), 6);
	uint64 stamp = format_stamp_of(&uuidv6_format, id);

	store_be64(id, stamp << 32 | (stamp >> 32 & LOW_BITS(16)) << 16 | 1 << UUID_VERSION_SHIFT |
					   stamp >> 48);
	PG_RETURN_POINTER(id);
}
