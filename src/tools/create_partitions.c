/*
 * create_partitions.c
 *		ksid_create_partitions()
 *
 * Everything is checked before anything is made.  The partitions are then made
 * with ordinary DDL, so the caller's rights and event triggers apply.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "tools/partitions.h"

#define MAX_PARTITIONS 10000

typedef struct Boundary
{
	TimestampTz time;
	PartitionBound bound;
} Boundary;

static int
compare_bounds(const IdFormat *format, const PartitionBound *a, const PartitionBound *b)
{
	if (a->kind != b->kind)
		return (int) a->kind - (int) b->kind;
	if (format_is_integer(format) && (a->id[0] ^ b->id[0]) & 0x80)
		return b->id[0] - a->id[0];
	return memcmp(a->id, b->id, format->width);
}

static void
check_step(const IdFormat *format, const Interval *step)
{
	double length =
		((double) step->month * DAYS_PER_MONTH + step->day) * USECS_PER_DAY + (double) step->time;

	if (length <= 0)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("step must be positive"));
	if (length < format->tick_us)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("step is shorter than the tick of %s", format->name),
				errdetail("The tick is %d ms.", format->tick_us / US_PER_MS));
}

/* Multiplying, unlike repeated adding, comes back to the 31st after February. */
static TimestampTz
add_steps(TimestampTz start, Datum step, int count)
{
	Datum span = DirectFunctionCall2(interval_mul, step, Float8GetDatum(count));

	return DatumGetTimestampTz(
		DirectFunctionCall2(timestamptz_pl_interval, TimestampTzGetDatum(start), span));
}

/*
 * Fill "boundaries", and return the number of partitions between them.  The last
 * is a whole step too, so that a later call can go on from it.
 */
static int
plan_boundaries(const IdFormat *format, TimestampTz start, TimestampTz stop, Datum step,
				Boundary *boundaries)
{
	if (TIMESTAMP_NOT_FINITE(start) || TIMESTAMP_NOT_FINITE(stop))
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("start and stop must be finite"));
	if (stop < start)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("stop must not be before start"));
	check_step(format, DatumGetIntervalP(step));

	for (int n = 0; n <= MAX_PARTITIONS; n++)
	{
		Boundary *boundary = &boundaries[n];

		boundary->time = n == 0 ? start : add_steps(start, step, n);
		stamp_or_error(format, boundary->time);
		boundary->bound.kind = PARTITION_RANGE_DATUM_VALUE;
		format_min(format, boundary->time, boundary->bound.id);

		/* A step such as '1 month -29 days' goes backwards in February. */
		if (n > 0 && compare_bounds(format, &boundary->bound, &boundaries[n - 1].bound) <= 0)
			ereport(ERROR,
					errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("step must be positive"),
					errdetail("It does not lead forwards from %s.",
							  time_to_cstring(boundaries[n - 1].time)));
		if (boundary->time >= stop)
			return n;
	}

	ereport(ERROR,
			errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("cannot create more than %d partitions in one call", MAX_PARTITIONS),
			errhint("Use a longer step or a shorter range."));
}

/*
 * Is there already a partition from "from" to the next boundary?  Calls must come
 * in order; *cursor remembers how far the existing partitions have been read.
 */
static bool
partition_exists(const PartitionedTable *table, int *cursor, const Boundary *from)
{
	const IdFormat *format = &table->format;
	const Boundary *to = from + 1;

	for (; *cursor < table->npartitions; (*cursor)++)
	{
		const Partition *other = &table->partitions[*cursor];

		if (other->is_default || compare_bounds(format, &other->to, &from->bound) <= 0)
			continue;
		if (compare_bounds(format, &other->from, &to->bound) >= 0)
			break;
		if (compare_bounds(format, &other->from, &from->bound) == 0 &&
			compare_bounds(format, &other->to, &to->bound) == 0)
			return true;

		ereport(ERROR,
				errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("partition from %s to %s would overlap partition \"%s\"",
					   time_to_cstring(from->time),
					   time_to_cstring(to->time),
					   get_rel_name(other->relid)),
				errhint("Use the same step and time zone each time, and a start on a boundary, such as date_trunc('day', now())."));
	}
	return false;
}

/* The local date, and as much of the time of day as the step calls for. */
static char *
name_suffix(TimestampTz time, const Interval *step)
{
	const char *pattern = "\"p\"YYYYMMDD";

	if (step->time % USECS_PER_SEC != 0)
		pattern = "\"p\"YYYYMMDD_HH24MISS_US";
	else if (step->time != 0)
		pattern = "\"p\"YYYYMMDD_HH24MISS";
	return TextDatumGetCString(DirectFunctionCall2(timestamptz_to_char, TimestampTzGetDatum(time),
												   CStringGetTextDatum(pattern)));
}

static char *
bound_literal(const PartitionedTable *table, const Boundary *boundary)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(table->key_type, &output, &varlena);
	return quote_literal_cstr(
		OidOutputFunctionCall(output, id_to_datum(&table->format, boundary->bound.id)));
}

static Oid
create_partition(const PartitionedTable *table, const Boundary *from, const Interval *step)
{
	Oid namespace = get_rel_namespace(table->relid);
	const char *schema = get_namespace_name(namespace);
	const char *parent = get_rel_name(table->relid);

	/* This shortens the parent's name to fit, and numbers a name that is taken. */
	const char *name =
		ChooseRelationName(parent, NULL, name_suffix(from->time, step), namespace, false);
	const char *command = psprintf("CREATE TABLE %s PARTITION OF %s FOR VALUES FROM (%s) TO (%s)",
								   quote_qualified_identifier(schema, name),
								   quote_qualified_identifier(schema, parent),
								   bound_literal(table, from), bound_literal(table, from + 1));

	SPI_connect();
	if (SPI_execute(command, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not execute: %s", command);
	SPI_finish();
	return get_relname_relid(name, namespace);
}

/* Before locking it, so that a stranger cannot hold up the table's vacuum. */
static void
check_owner(Oid relid)
{
	const char *name = get_rel_name(relid);

	if (name != NULL && !relation_ownercheck(relid, GetUserId()))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, name);
}

PG_FUNCTION_INFO_V1(ksid_create_partitions);
Datum
ksid_create_partitions(PG_FUNCTION_ARGS)
{
	static const char *const required[] = {"parent", "start", "stop", "step"};
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	Boundary *boundaries = palloc(sizeof(Boundary) * (MAX_PARTITIONS + 1));
	List *missing = NIL;
	PartitionedTable table;
	ListCell *cell;
	int cursor = 0;
	int count;

	for (int i = 0; i < (int) lengthof(required); i++)
		check_not_null(fcinfo, i, required[i]);
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);

	/* This lock makes concurrent calls take turns, but blocks no query. */
	check_owner(PG_GETARG_OID(0));
	read_partitioned_table(&table, fcinfo, ShareUpdateExclusiveLock);

	count = plan_boundaries(&table.format, PG_GETARG_TIMESTAMPTZ(1), PG_GETARG_TIMESTAMPTZ(2),
							PG_GETARG_DATUM(3), boundaries);
	for (int i = 0; i < count; i++)
	{
		if (!partition_exists(&table, &cursor, &boundaries[i]))
			missing = lappend(missing, &boundaries[i]);
	}

	foreach(cell, missing)
	{
		Datum created =
			ObjectIdGetDatum(create_partition(&table, lfirst(cell), PG_GETARG_INTERVAL_P(3)));
		bool isnull = false;

		tuplestore_putvalues(set->setResult, set->setDesc, &created, &isnull);
	}
	return (Datum) 0;
}
