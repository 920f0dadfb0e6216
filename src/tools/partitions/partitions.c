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
#include "miscadmin.h"
#include "partitioning/partdesc.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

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

PartitionBound
bound_from_datum(const IdFormat *format, Datum id)
{
	PartitionBound bound = {.kind = PARTITION_RANGE_DATUM_VALUE};
	uint8 buffer[ID_MAX_WIDTH];

	memcpy(bound.id, id_from_datum(format, id, buffer), format->width);
	return bound;
}

static PartitionBound
read_bound(const IdFormat *format, const List *datums)
{
	const PartitionRangeDatum *datum = linitial(datums);

	if (datum->kind != PARTITION_RANGE_DATUM_VALUE)
		return (PartitionBound){.kind = datum->kind};
	return bound_from_datum(format, castNode(Const, datum->value)->constvalue);
}

/* False if the partition has been detached concurrently. */
bool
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
 * layout follows its format.  No lock is kept: two transactions that went on to
 * change the table would deadlock on it.
 */
void
read_partitioned_table(PartitionedTable *table, FunctionCallInfo fcinfo, int format_arg)
{
	Relation relation;
	PartitionDesc partitions;

	check_not_null(fcinfo, 0, "parent");
	*table = (PartitionedTable){.relid = PG_GETARG_OID(0)};
	relation = try_relation_open(table->relid, AccessShareLock);
	if (relation == NULL)
		ereport(ERROR,
				errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table->relid));

	table->key_type = partition_key_type(relation);
	table->key_name =
		get_attname(table->relid, RelationGetPartitionKey(relation)->partattrs[0], false);
	table->owner = relation->rd_rel->relowner;
	table->has_row_security = relation->rd_rel->relrowsecurity;
	table->has_full_replica_identity = relation->rd_rel->relreplident == REPLICA_IDENTITY_FULL;

	partitions = RelationGetPartitionDesc(relation, false);
	choose_key_format(table, partitions->oids, partitions->nparts, fcinfo, format_arg);

	table->partitions = palloc(sizeof(Partition) * partitions->nparts);
	for (int i = 0; i < partitions->nparts; i++)
	{
		if (read_partition(&table->format, partitions->oids[i],
						   &table->partitions[table->npartitions]))
			table->npartitions++;
	}
	relation_close(relation, AccessShareLock);
}

/* This comes before any lock, so that a stranger cannot hold up the table's users. */
void
check_parent_owner(FunctionCallInfo fcinfo)
{
	const char *name;

	check_not_null(fcinfo, 0, "parent");
	name = get_rel_name(PG_GETARG_OID(0));
	if (name != NULL && !relation_ownercheck(PG_GETARG_OID(0), GetUserId()))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, name);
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
	read_partitioned_table(&table, fcinfo, 1);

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
