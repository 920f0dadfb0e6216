/*
 * snowflake.c
 *		Snowflake: time, node and sequence in a bigint, as a layout arranges them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "core/layout.h"
#include "formats/parts.h"
#include "generator/citus_node.h"
#include "feed/claim.h"
#include "feed/horizon.h"
#include "settings.h"

/* Twitter splits its node into a datacenter and a worker of this many bits. */
#define HALF_NODE_BITS 5

SQL_FUNCTION(ksid_snowflake_timestamp, id_timestamp(fcinfo, &snowflake_kind));
SQL_FUNCTION(ksid_snowflake_min, id_min(fcinfo, &snowflake_kind));
SQL_FUNCTION(ksid_snowflake_max, id_max(fcinfo, &snowflake_kind));
SQL_FUNCTION(ksid_snowflake_lower_bound, id_lower_bound(fcinfo, &snowflake_kind));
SQL_FUNCTION(ksid_snowflake_upper_bound, id_upper_bound(fcinfo, &snowflake_kind));
SQL_FUNCTION(ksid_snowflake_from_parts, id_from_parts(fcinfo, &snowflake_kind));

static bool
configure(Datum option, IdFormat *format)
{
	Layout layout;

	layout_unpack(DatumGetIdBytes(option), &layout);
	layout_to_format(&layout, format);
	return true;
}

const IdKind snowflake_kind = {
	.name = "snowflake",
	.configure = configure,
	.builtin_type = INT8OID,
	.timestamp = ksid_snowflake_timestamp,
	.lower_bound = ksid_snowflake_lower_bound,
	.upper_bound = ksid_snowflake_upper_bound,
};

/* There is no default: two servers on node 0 would make the same IDs. */
static int
configured_node(const IdField *field)
{
	int node;

	if (unlikely(citus_possible) && citus_choose_node(field->bits, &node))
		return node;
	if (field->bits == 0)
		return 0;
	if (setting_node_id == NODE_ID_UNSET)
		ereport(ERROR,
				errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("ksid.node_id is not set"),
				errhint_configure("ksid.node_id", "1"));
	if ((uint64) setting_node_id > LOW_BITS(field->bits))
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("ksid.node_id %d is out of range for this layout", setting_node_id),
				errdetail("It must be between 0 and %d.", (int) LOW_BITS(field->bits)),
				errhint_configure("ksid.node_id", "1"));
	return setting_node_id;
}

static inline int
given_node(const IdField *field, int node)
{
	if (unlikely(citus_possible))
		citus_check_node_argument(field->bits, node);
	return node;
}

static inline SequenceGenerator
generator_for(FunctionCallInfo fcinfo, const IdFormat *format, Lease *lease)
{
	return (SequenceGenerator){
		.id = GENERATOR_SNOWFLAKE,
		.shape_number = sequence_shape_of(format, &format->fields[SNOWFLAKE_SEQUENCE]),
		.lease = lease,
		.function = fcinfo->flinfo->fn_oid,
	};
}

/* Not strict, since a null node means the setting. */
PG_FUNCTION_INFO_V1(ksid_snowflake_generate);
Datum
ksid_snowflake_generate(PG_FUNCTION_ARGS)
{
	static Lease lease;
	IdFormat format;
	SequenceGenerator generator;
	const IdField *node_field = &format.fields[SNOWFLAKE_NODE];
	uint8 node[sizeof(int64)] = {0};
	uint8 id[ID_MAX_WIDTH];

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	configure(PG_GETARG_DATUM(0), &format);

	field_set_or_error(&format, node_field, node,
					   PG_ARGISNULL(1) ? configured_node(node_field)
									   : given_node(node_field, PG_GETARG_INT32(1)));
	generator = generator_for(fcinfo, &format, &lease);
	claim_in_sequence(&generator, &format, &format.fields[SNOWFLAKE_SEQUENCE], id);
	PG_RETURN_INT64((int64) (load_be64(id) | load_be64(node)));
}

PG_FUNCTION_INFO_V1(ksid_snowflake_horizon);
Datum
ksid_snowflake_horizon(PG_FUNCTION_ARGS)
{
	static Lease lease;
	IdFormat format;
	SequenceGenerator generator;

	configure(PG_GETARG_DATUM(0), &format);
	generator = generator_for(fcinfo, &format, &lease);
	return id_from_horizon(&format, sequence_horizon(&generator));
}

PG_FUNCTION_INFO_V1(ksid_snowflake_parts);
Datum
ksid_snowflake_parts(PG_FUNCTION_ARGS)
{
	IdFormat format;
	Record record = {0};
	int32 node;
	bool split;

	configure(PG_GETARG_DATUM(1), &format);
	if (!record_add_parts(&record, &format, PG_GETARG_DATUM(0)))
		PG_RETURN_NULL();

	node = DatumGetInt32(record.values[1 + SNOWFLAKE_NODE]);
	split = format.fields[SNOWFLAKE_NODE].bits == 2 * HALF_NODE_BITS;
	record_add(&record, Int32GetDatum(node >> HALF_NODE_BITS), !split);
	record_add(&record, Int32GetDatum(node & LOW_BITS(HALF_NODE_BITS)), !split);
	return record_finish(fcinfo, &record);
}
