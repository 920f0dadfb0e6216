/*
 * simpleflake.c
 *		Simpleflake: 41 bits of milliseconds and 23 more, in a bigint.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "formats/parts.h"
#include "generator/citus_node.h"
#include "generator/entropy.h"
#include "feed/claim.h"
#include "feed/horizon.h"

SQL_FUNCTION(ksid_simpleflake_timestamp, id_timestamp(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_min, id_min(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_max, id_max(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_lower_bound, id_lower_bound(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_upper_bound, id_upper_bound(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_parts, id_parts(fcinfo, &simpleflake_kind));
SQL_FUNCTION(ksid_simpleflake_from_parts, id_from_parts(fcinfo, &simpleflake_kind));

static bool
configure(Datum option, IdFormat *format)
{
	*format = simpleflake_format;
	format->epoch = DatumGetTimestampTz(option);
	return IS_VALID_TIMESTAMP(format->epoch);
}

const IdKind simpleflake_kind = {
	.name = "simpleflake",
	.format = &simpleflake_format,
	.configure = configure,
	.builtin_type = INT8OID,
	.timestamp = ksid_simpleflake_timestamp,
	.lower_bound = ksid_simpleflake_lower_bound,
	.upper_bound = ksid_simpleflake_upper_bound,
};

/*
 * Among 1,000 IDs in one millisecond, 23 random bits collide 5.8% of the time.
 * So they are a counter instead, which rises by random steps of 1 to 256: that
 * leaves room for about 32,000 IDs at least.  One counter serves all epochs.
 */
static const OrderedGenerator generator = {
	.name = "simpleflake",
	.id = GENERATOR_SIMPLEFLAKE,
	.shape = {.tick_us = US_PER_MS, .span = 1 << 23, .seed_mask = LOW_BITS(22)},
};

/* This avoids call_format(), through which the compiler cannot see the constants. */
static pg_attribute_always_inline Datum
assemble(Datum epoch, IdTime time, uint64 low_bits)
{
	IdFormat format;

	if (unlikely(!configure(epoch, &format)))
		report_infinite_epoch(&simpleflake_kind);
	PG_RETURN_INT64((int64) format_head(&format, stamp_or_error(&format, time), low_bits));
}

PG_FUNCTION_INFO_V1(ksid_simpleflake_generate);
Datum
ksid_simpleflake_generate(PG_FUNCTION_ARGS)
{
	uint8 step;
	Position position;

	if (unlikely(citus_possible))
		citus_check_nodeless("a Simpleflake");
	entropy_fill(&step, sizeof(step));
	position = claim_next(&generator, step + 1);
	return assemble(PG_GETARG_DATUM(0), position.time, position.count);
}

PG_FUNCTION_INFO_V1(ksid_simpleflake_horizon);
Datum
ksid_simpleflake_horizon(PG_FUNCTION_ARGS)
{
	IdFormat configured;
	const IdFormat *format = call_format(fcinfo, &simpleflake_kind, &configured);

	return id_from_horizon(format, ordered_horizon(fcinfo, &generator));
}

SQL_FUNCTION(ksid_simpleflake_generate_at,
			 assemble(PG_GETARG_DATUM(1), PG_GETARG_TIMESTAMPTZ(0), entropy_word()));
