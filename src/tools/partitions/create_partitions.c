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
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "tools/partitions/partition_steps.h"

/* A partition to be made: a whole step, or what a displaced partition leaves of one. */
typedef struct Gap
{
	Boundary from;
	PartitionBound to;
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
	if (compare_bounds(format, &gap.from.bound, to) >= 0)
		return gaps;
	gap.to = *to;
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
		Gap gap = {.from = *from, .starts_step = true};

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
			gap = (Gap){.from = {bound_time(format, &other->to, true), other->to}};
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
												   TimestampTzGetDatum(gap->from.time),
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

	run_ddl(psprintf("CREATE TABLE %s PARTITION OF %s FOR VALUES FROM (%s) TO (%s)",
					 quote_qualified_identifier(get_namespace_name(namespace), name),
					 qualified_name(table->relid), bound_literal(table, &gap->from.bound),
					 bound_literal(table, &gap->to)));
	return get_relname_relid(name, namespace);
}

PG_FUNCTION_INFO_V1(ksid_create_partitions);
Datum
ksid_create_partitions(PG_FUNCTION_ARGS)
{
	static const char *const required[] = {"parent", "start", "stop", "step"};
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	Boundary *boundaries = palloc(sizeof(Boundary) * (MAX_PARTITIONS + 1));
	const Interval *step;
	PartitionedTable table;
	List *gaps;
	ListCell *cell;
	int count;

	for (int i = 0; i < (int) lengthof(required); i++)
		check_not_null(fcinfo, i, required[i]);
	step = PG_GETARG_INTERVAL_P(3);
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	read_table_for_upkeep(&table, fcinfo, 4);

	count = plan_boundaries(&table, PG_GETARG_TIMESTAMPTZ(1), PG_GETARG_TIMESTAMPTZ(2), step,
							boundaries);
	gaps = find_gaps(&table, boundaries, count, step);

	foreach(cell, gaps)
	{
		Datum created = ObjectIdGetDatum(create_partition(&table, lfirst(cell), step));
		bool isnull = false;

		tuplestore_putvalues(set->setResult, set->setDesc, &created, &isnull);
	}
	return (Datum) 0;
}
