/*
 * create_partitions.c
 *		ksid_create_partitions()
 *
 * Everything is checked before anything is made.  The partitions are then made
 * with ordinary DDL, so the caller's rights and event triggers apply.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "tools/partitions/partition_steps.h"

/* A partition to be made: a whole step, or what a displaced partition leaves of one. */
typedef struct Gap
{
	Partition partition; /* first, so that a list of gaps is a list of partitions */
	TimestampTz starts_at;
	bool starts_step;
} Gap;

/* A partition that overlaps a step must be that step's, or else a displaced neighbour. */
static void
check_overlap(const IdFormat *format, const Partition *other, const Boundary *from,
			  const Interval *step)
{
	const Boundary *to = from + 1;

	if ((bound_matches(format, &other->from, from, step) &&
		 bound_matches(format, &other->to, to, step)) ||
		bound_matches(format, &other->to, from, step) ||
		bound_matches(format, &other->from, to, step))
		return;

	ereport(ERROR,
			errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("partition from %s to %s would overlap partition \"%s\"",
				   time_to_cstring(from->time),
				   time_to_cstring(to->time),
				   get_rel_name(other->relid)),
			errhint("Use the same step and time zone each time, and a start on a boundary, such as date_trunc('day', now())."));
}

static List *
add_gap(List *gaps, const IdFormat *format, Gap gap, const PartitionBound *to)
{
	if (compare_bounds(format, &gap.partition.from, to) >= 0)
		return gaps;
	gap.partition.to = *to;
	return lappend(gaps, memcpy(palloc(sizeof(Gap)), &gap, sizeof(Gap)));
}

/* The parts of the steps that no partition covers. */
static List *
find_gaps(const PartitionedTable *table, const Boundary *boundaries, int count,
		  const Interval *step)
{
	const IdFormat *format = &table->format;
	List *gaps = NIL;
	int first = 0;

	for (const Boundary *from = boundaries; from < boundaries + count; from++)
	{
		const PartitionBound *to = &from[1].bound;
		Gap gap = {.partition.from = from->bound, .starts_at = from->time, .starts_step = true};

		for (int i = first; i < table->npartitions; i++)
		{
			const Partition *other = &table->partitions[i];

			if (other->is_default || compare_bounds(format, &other->from, to) >= 0)
				break;

			/* Both lists are in order, so later steps need not look at this one again. */
			if (compare_bounds(format, &other->to, &from->bound) <= 0)
			{
				first = i + 1;
				continue;
			}

			check_overlap(format, other, from, step);
			gaps = add_gap(gaps, format, gap, &other->from);
			gap = (Gap){.partition.from = other->to,
						.starts_at = bound_time(format, &other->to, true)};
		}
		gaps = add_gap(gaps, format, gap, to);
	}
	return gaps;
}

/* The local date, and as much of the time of day as it takes to tell partitions apart. */
static char *
name_suffix(const Gap *gap, const Interval *step)
{
	const char *pattern = "\"p\"YYYYMMDD";

	if (step->time % USECS_PER_SEC != 0)
		pattern = "\"p\"YYYYMMDD_HH24MISS_US";
	else if (step->time != 0 || !gap->starts_step)
		pattern = "\"p\"YYYYMMDD_HH24MISS";
	return TextDatumGetCString(DirectFunctionCall2(timestamptz_to_char,
												   TimestampTzGetDatum(gap->starts_at),
												   CStringGetTextDatum(pattern)));
}

static char *
bound_literal(const PartitionedTable *table, const PartitionBound *bound)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(table->key_type, &output, &varlena);
	return quote_literal_cstr(
		OidOutputFunctionCall(output, id_to_datum(&table->format, bound->id)));
}

static Oid
create_partition(const PartitionedTable *table, const Gap *gap, const Interval *step)
{
	Oid namespace = get_rel_namespace(table->relid);

	/* This shortens the parent's name to fit, and numbers a name that is taken. */
	const char *name = ChooseRelationName(get_rel_name(table->relid), NULL, name_suffix(gap, step),
										  namespace, false);
	const char *quoted = quote_qualified_identifier(get_namespace_name(namespace), name);

	run_ddl(psprintf("CREATE TABLE %s PARTITION OF %s FOR VALUES FROM (%s) TO (%s)", quoted,
					 qualified_name(table->relid), bound_literal(table, &gap->partition.from),
					 bound_literal(table, &gap->partition.to)));
	if (table->format_note != NULL)
		run_ddl(
			psprintf("COMMENT ON TABLE %s IS %s", quoted, quote_literal_cstr(table->format_note)));

	/* The parent's policies do not apply to a query that names the partition. */
	if (table->has_row_security)
		run_ddl(psprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY", quoted));

	/* Without this, a published table that has no primary key refuses updates. */
	if (table->has_full_replica_identity)
		run_ddl(psprintf("ALTER TABLE %s REPLICA IDENTITY FULL", quoted));

	/* The owner could not alter the table, or drop from it, if a partition were a superuser's. */
	if (table->owner != GetUserId() && superuser())
		run_ddl(psprintf("ALTER TABLE %s OWNER TO %s", quoted,
						 quote_identifier(GetUserNameFromId(table->owner, false))));
	return get_relname_relid(name, namespace);
}

/* Read the table, and return the gaps that the call has to fill. */
static List *
plan_partitions(PartitionedTable *table, FunctionCallInfo fcinfo)
{
	Boundary *boundaries = palloc(sizeof(Boundary) * (MAX_PARTITIONS + 1));
	const Interval *step = PG_GETARG_INTERVAL_P(3);
	List *gaps;
	int count;

	read_partitioned_table(table, fcinfo, 4);
	count = plan_boundaries(table, PG_GETARG_TIMESTAMPTZ(1), PG_GETARG_TIMESTAMPTZ(2), step,
							boundaries);
	gaps = find_gaps(table, boundaries, count, step);
	pfree(boundaries);
	return gaps;
}

/* Returns the OIDs of the new partitions. */
static List *
create_missing(Locker *locker, void *argument)
{
	FunctionCallInfo fcinfo = argument;
	PartitionedTable table;
	Tuplestorestate *rows;
	List *created = NIL;
	List *gaps;
	ListCell *cell;

	lock_parent(locker, PG_GETARG_OID(0));
	lock_foreign_keys(locker, PG_GETARG_OID(0));

	/* Another call may have come first. */
	gaps = plan_partitions(&table, fcinfo);
	rows = take_default_rows(&table, &gaps);

	/* A guess on record would be taken to speak for the older partitions too. */
	if (table.layout_is_assumed && table.npartitions > 0 && !table.partitions[0].is_default)
		table.format_note = NULL;

	foreach(cell, gaps)
	{
		Gap *gap = lfirst(cell);

		gap->partition.relid = create_partition(&table, gap, PG_GETARG_INTERVAL_P(3));
		created = lappend_oid(created, gap->partition.relid);
	}
	put_default_rows(&table, gaps, rows);
	return created;
}

PG_FUNCTION_INFO_V1(ksid_create_partitions);
Datum
ksid_create_partitions(PG_FUNCTION_ARGS)
{
	static const char *const required[] = {"parent", "start", "stop", "step"};
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	PartitionedTable table;
	List *created = NIL;
	ListCell *cell;

	for (int i = 0; i < (int) lengthof(required); i++)
		check_not_null(fcinfo, i, required[i]);
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	check_parent_owner(fcinfo);

	/* With nothing to make, nobody is blocked. */
	if (plan_partitions(&table, fcinfo) != NIL)
		created = run_giving_way(create_missing, fcinfo);

	foreach(cell, created)
	{
		Datum relid = ObjectIdGetDatum(lfirst_oid(cell));
		bool isnull = false;

		tuplestore_putvalues(set->setResult, set->setDesc, &relid, &isnull);
	}
	return (Datum) 0;
}
