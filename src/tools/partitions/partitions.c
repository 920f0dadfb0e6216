/*
 * partitions.c
 *		A table that is range-partitioned by an ID, and its partitions.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "partitioning/partdesc.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "core/layout.h"
#include "tools/partitions/partitions.h"

/* For functions that cannot be strict because one argument may be null. */
void
check_not_null(FunctionCallInfo fcinfo, int argno, const char *name)
{
	if (PG_ARGISNULL(argno))
		ereport(ERROR,
				errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("%s must not be null", name));
}

/* The base type of the one column by which the table is range-partitioned. */
static Oid
partition_key_type(Relation relation)
{
	PartitionKey key = RelationGetPartitionKey(relation);
	Oid type = key ? getBaseType(key->parttypid[0]) : InvalidOid;
	const char *fault = NULL;

	if (key == NULL)
		fault = "It is not a partitioned table";
	else if (key->strategy != PARTITION_STRATEGY_RANGE)
		fault = "It is partitioned by list or hash";
	else if (key->partnatts != 1)
		fault = "Its partition key has several columns";
	else if (key->partattrs[0] == InvalidAttrNumber)
		fault = "Its partition key is an expression";
	else if (type != UUIDOID && type != INT8OID && kind_of_type(type) == NULL)
		fault = psprintf("Its partition key is of type %s", format_type_be(type));
	else if (key->partopfamily[0] != lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf)
		fault = "Its partition key is not in its type's default order";

	if (fault != NULL)
		ereport(ERROR,
				errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not range-partitioned by one ID column",
					   RelationGetRelationName(relation)),
				errdetail("%s.", fault));
	return type;
}

/* uuid and ulid hold each other's formats. */
static bool
type_holds_kind(Oid type, const IdKind *kind)
{
	const IdKind *own = kind_of_type(type);

	if (type == UUIDOID || own == &ulid_kind)
		return kind == &ulid_kind || kind->builtin_type == UUIDOID;
	return kind == own || kind->builtin_type == type;
}

static const IdKind *
choose_kind(Oid type, const char *name)
{
	StringInfoData choices;

	if (name == NULL && kind_of_type(type) != NULL)
		return kind_of_type(type);

	initStringInfo(&choices);
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if (!type_holds_kind(type, *kind))
			continue;
		if (name != NULL && pg_strcasecmp(name, (*kind)->name) == 0)
			return *kind;
		appendStringInfo(&choices, "%s%s", choices.len > 0 ? ", " : "", (*kind)->name);
	}

	ereport(ERROR,
			errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			name == NULL ?
			errmsg("format is required for a partition key of type %s", format_type_be(type)) :
			errmsg("\"%.*s\" is not a format for a partition key of type %s",
				   pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN), name, format_type_be(type)),
			errhint("The formats for this type are: %s.", choices.data));
}

static bool
is_default_layout(const uint8 *layout)
{
	uint8 twitter[LAYOUT_WIDTH];

	layout_pack(&layout_presets[0].layout, twitter);
	return memcmp(layout, twitter, LAYOUT_WIDTH) == 0;
}

static PartitionBound
read_bound(const IdFormat *format, const List *datums)
{
	const PartitionRangeDatum *datum = linitial(datums);
	PartitionBound bound = {.kind = datum->kind};
	uint8 buffer[ID_MAX_WIDTH];

	if (datum->kind == PARTITION_RANGE_DATUM_VALUE)
		memcpy(bound.id, id_from_datum(format, castNode(Const, datum->value)->constvalue, buffer),
			   format->width);
	return bound;
}

/* False if the partition has been detached concurrently. */
static bool
read_partition(const IdFormat *format, Oid relid, Partition *partition)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	const PartitionBoundSpec *spec = NULL;
	Datum stored;
	bool isnull;

	if (!HeapTupleIsValid(tuple))
		return false;
	stored = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_relpartbound, &isnull);
	if (!isnull)
		spec = stringToNode(TextDatumGetCString(stored));
	ReleaseSysCache(tuple);
	if (spec == NULL)
		return false;

	*partition = (Partition){.relid = relid, .is_default = spec->is_default};
	if (!spec->is_default)
	{
		partition->from = read_bound(format, spec->lowerdatums);
		partition->to = read_bound(format, spec->upperdatums);
	}
	return true;
}

/*
 * Read the table named by a call whose first argument is the parent, and whose
 * layout follows its format.  The lock is kept.
 */
static void
read_partitioned_table(PartitionedTable *table, FunctionCallInfo fcinfo, int format_arg,
					   LOCKMODE lockmode)
{
	int layout_arg = format_arg + 1;
	Relation relation;
	const IdKind *kind;
	PartitionDesc partitions;

	check_not_null(fcinfo, 0, "parent");
	table->relid = PG_GETARG_OID(0);
	relation = try_relation_open(table->relid, lockmode);
	if (relation == NULL)
		ereport(ERROR,
				errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table->relid));

	table->key_type = partition_key_type(relation);
	kind = choose_kind(table->key_type, PG_ARGISNULL(format_arg)
											? NULL
											: text_to_cstring(PG_GETARG_TEXT_PP(format_arg)));
	if (kind == &snowflake_kind)
	{
		check_not_null(fcinfo, layout_arg, "layout");
		kind->configure(PG_GETARG_DATUM(layout_arg), &table->format);
	}
	else if (PG_ARGISNULL(layout_arg) || is_default_layout(PG_GETARG_ID_BYTES(layout_arg)))
		table->format = *kind->format;
	else
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("layout applies only to the format snowflake"),
				errhint("For Simpleflakes with another epoch, use snowflake with the layout \"epoch=... time=41 sequence=23\"."));

	partitions = RelationGetPartitionDesc(relation, false);
	table->partitions = palloc(sizeof(Partition) * partitions->nparts);
	table->npartitions = 0;
	for (int i = 0; i < partitions->nparts; i++)
	{
		if (read_partition(&table->format, partitions->oids[i],
						   &table->partitions[table->npartitions]))
			table->npartitions++;
	}
	relation_close(relation, NoLock);
}

/* The same for a caller that may change the table.  The lock makes such calls take turns, but blocks no query. */
void
read_table_for_upkeep(PartitionedTable *table, FunctionCallInfo fcinfo, int format_arg)
{
	const char *name;

	/* Check the owner before locking, so that a stranger cannot hold up the table's vacuum. */
	check_not_null(fcinfo, 0, "parent");
	name = get_rel_name(PG_GETARG_OID(0));
	if (name != NULL && !relation_ownercheck(PG_GETARG_OID(0), GetUserId()))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, name);

	read_partitioned_table(table, fcinfo, format_arg, ShareUpdateExclusiveLock);
}

int
compare_bounds(const IdFormat *format, const PartitionBound *a, const PartitionBound *b)
{
	if (a->kind != b->kind)
		return (int) a->kind - (int) b->kind;
	if (format_is_integer(format) && (a->id[0] ^ b->id[0]) & 0x80)
		return b->id[0] - a->id[0];
	return memcmp(a->id, b->id, format->width);
}

TimestampTz
bound_time(const IdFormat *format, const PartitionBound *bound, bool round_up)
{
	if (bound->kind != PARTITION_RANGE_DATUM_VALUE)
		return bound->kind == PARTITION_RANGE_DATUM_MINVALUE ? DT_NOBEGIN : DT_NOEND;
	return format_cut_time(format, bound->id, round_up);
}

/* The relation's name with its schema, quoted for use in a command. */
char *
qualified_name(Oid relid)
{
	const char *name = get_rel_name(relid);

	if (name == NULL)
		elog(ERROR, "cache lookup failed for relation %u", relid);
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relid)), name);
}

void
run_ddl(const char *command)
{
	SPI_connect();
	if (SPI_execute(command, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not execute: %s", command);
	SPI_finish();
}

/* Times are rounded outwards, so that retention never drops a newer row. */
PG_FUNCTION_INFO_V1(ksid_partitions);
Datum
ksid_partitions(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	PartitionedTable table;

	InitMaterializedSRF(fcinfo, 0);
	read_partitioned_table(&table, fcinfo, 1, AccessShareLock);

	/* Kept, this could deadlock two transactions that go on to create partitions. */
	UnlockRelationOid(table.relid, AccessShareLock);

	for (int i = 0; i < table.npartitions; i++)
	{
		const Partition *partition = &table.partitions[i];
		Datum values[] = {
			ObjectIdGetDatum(partition->relid),
			TimestampTzGetDatum(bound_time(&table.format, &partition->from, false)),
			TimestampTzGetDatum(bound_time(&table.format, &partition->to, true)),
		};
		bool nulls[] = {false, partition->is_default, partition->is_default};

		tuplestore_putvalues(set->setResult, set->setDesc, values, nulls);
	}
	return (Datum) 0;
}
