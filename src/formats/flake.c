/*
 * flake.c
 *		Boundary's Flake: 64 bits of Unix milliseconds, a worker and a sequence.
 */
#include "postgres.h"

#include "replication/logicalworker.h"

#include "formats/parts.h"
#include "generator/citus_node.h"
#include "feed/claim.h"
#include "generator/worker.h"
#include "feed/horizon.h"
#include "settings.h"
#include "types/io.h"

#define WORKER_FIELD (&flake_format.fields[0])
#define SEQUENCE_FIELD (&flake_format.fields[1])

/*
 * Before version 1.2.0, early Flakes were written without padding.  So that they
 * still load, short text is read from a subscription and during a restore.
 */
static inline const IdText *
input_form(void)
{
	return is_restoring() || IsLogicalWorker() ? &unpadded_flake_text : &flake_text;
}

SQL_FUNCTION(ksid_flake_in, id_input(fcinfo, input_form()));
SQL_FUNCTION(ksid_flake_out, id_output(fcinfo, &flake_text));
SQL_FUNCTION(ksid_flake_recv, fixed_receive(fcinfo, flake_format.name, flake_format.width));
SQL_FUNCTION(ksid_flake_from_text, id_from_text(fcinfo, input_form()));
SQL_FUNCTION(ksid_flake_or_null, id_or_null(fcinfo, &flake_text));
SQL_FUNCTION(ksid_flake_from_bytea,
			 fixed_from_bytea(fcinfo, flake_format.name, flake_format.width));

SQL_FUNCTION(ksid_flake_timestamp, id_timestamp(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_min, id_min(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_max, id_max(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_lower_bound, id_lower_bound(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_upper_bound, id_upper_bound(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_parts, id_parts(fcinfo, &flake_kind));
SQL_FUNCTION(ksid_flake_from_parts, id_from_parts(fcinfo, &flake_kind));

const IdKind flake_kind = {
	.name = "flake",
	.format = &flake_format,
	.input = ksid_flake_in,
	.timestamp = ksid_flake_timestamp,
	.lower_bound = ksid_flake_lower_bound,
	.upper_bound = ksid_flake_upper_bound,
};

static inline SequenceGenerator
generator_for(FunctionCallInfo fcinfo, Lease *lease)
{
	return (SequenceGenerator){
		.id = GENERATOR_FLAKE,
		.shape_number = sequence_shape_of(&flake_format, SEQUENCE_FIELD),
		.lease = lease,
		.function = fcinfo->flinfo->fn_oid,
	};
}

PG_FUNCTION_INFO_V1(ksid_flake_generate);
Datum
ksid_flake_generate(PG_FUNCTION_ARGS)
{
	static Lease lease;
	SequenceGenerator generator = generator_for(fcinfo, &lease);
	int64 worker = flake_worker_id();
	uint8 *id = palloc(flake_format.width);

	if (worker == WORKER_ID_SHARED)
		citus_refuse_flake_worker();
	if (worker == WORKER_ID_REJECTED)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the value given for ksid.flake_worker_id was rejected"),
				errhint_configure("ksid.flake_worker_id", "'02:00:00:00:00:01'"));

	store_be64(id + 8, (uint64) worker << field_shift(WORKER_FIELD));
	claim_in_sequence(&generator, &flake_format, SEQUENCE_FIELD, id);
	PG_RETURN_POINTER(id);
}

PG_FUNCTION_INFO_V1(ksid_flake_horizon);
Datum
ksid_flake_horizon(PG_FUNCTION_ARGS)
{
	static Lease lease;
	SequenceGenerator generator = generator_for(fcinfo, &lease);

	return id_from_horizon(&flake_format, sequence_horizon(&generator));
}
