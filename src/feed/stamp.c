/*
 * stamp.c
 *		ksid_stamp(): a trigger that gives a row a new ID at each change.
 *
 * The server locks a row before it fires the triggers of an UPDATE, so a row's
 * stamps rise in the order in which its versions commit.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "catalog_function.h"
#include "feed/millisecond.h"
#include "feed/stamp.h"
#include "server.h"

#define STAMP_TRIGGER_TYPE \
	(TRIGGER_TYPE_BEFORE | TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_ROW)

/* What one trigger does to one table.  It is kept for the statement. */
typedef struct Stamp
{
	int column;
	bool is_uuid;
	Oid domain; /* invalid unless the column's type is one */
	void *domain_cache;
} Stamp;

/* A stamp that skipped some changes would lose them from the feed in silence. */
static void
check_declaration(FunctionCallInfo fcinfo)
{
	const Trigger *trigger =
		CALLED_AS_TRIGGER(fcinfo) ? ((TriggerData *) fcinfo->context)->tg_trigger : NULL;

	if (trigger == NULL || trigger->tgtype != STAMP_TRIGGER_TYPE || trigger->tgnargs != 1 ||
		trigger->tgnattr != 0 || trigger->tgqual != NULL)
		ereport(ERROR,
				errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("ksid_stamp() must be fired before every insert and update of a row"),
				errhint("Declare it BEFORE INSERT OR UPDATE ON the table FOR EACH ROW EXECUTE FUNCTION ksid_stamp(column), with no column list and no WHEN."));
}

/* The type moves with the extension, so it is always in the schema of our function. */
static bool
is_ulid(Oid type, Oid function)
{
	return type == GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(ulid_format.name),
								   ObjectIdGetDatum(get_func_namespace(function))) &&
		   get_typlen(type) == ulid_format.width;
}

static Stamp *
prepare_stamp(FunctionCallInfo fcinfo)
{
	const TriggerData *data = (TriggerData *) fcinfo->context;
	Form_pg_attribute attribute;
	const char *name;
	Stamp *stamp;
	int column;
	Oid type;

	check_declaration(fcinfo);
	name = data->tg_trigger->tgargs[0];
	column = SPI_fnumber(RelationGetDescr(data->tg_relation), name);
	if (column <= 0)
		ereport(ERROR,
				errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("column \"%s\" of relation \"%s\" does not exist", name,
					   RelationGetRelationName(data->tg_relation)),
				errdetail("Trigger \"%s\" stamps it.", data->tg_trigger->tgname));

	attribute = TupleDescAttr(RelationGetDescr(data->tg_relation), column - 1);
	type = getBaseType(attribute->atttypid);
	if (type != UUIDOID && !is_ulid(type, fcinfo->flinfo->fn_oid))
		ereport(ERROR,
				errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot stamp column \"%s\" of type %s", name,
					   format_type_be(attribute->atttypid)),
				errhint("Use a column of type ulid or uuid."));
	if (attribute->attgenerated)
		ereport(ERROR,
				errcode(ERRCODE_GENERATED_ALWAYS),
				errmsg("cannot stamp generated column \"%s\"", name));

	stamp = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Stamp));
	stamp->column = column;
	stamp->is_uuid = type == UUIDOID;
	stamp->domain = type != attribute->atttypid ? attribute->atttypid : InvalidOid;
	return stamp;
}

PG_FUNCTION_INFO_V1(ksid_stamp);
Datum
ksid_stamp(PG_FUNCTION_ARGS)
{
	const TriggerData *data = (TriggerData *) fcinfo->context;
	Stamp *stamp = fcinfo->flinfo->fn_extra;
	bool isnull = false;
	Datum id;

	if (stamp == NULL)
		stamp = fcinfo->flinfo->fn_extra = prepare_stamp(fcinfo);

	id = PointerGetDatum(stamp->is_uuid ? uuid_next(&uuidv7_format, &uuidv7_generator)
										: ulid_next());
	if (OidIsValid(stamp->domain))
		domain_check(id, false, stamp->domain, &stamp->domain_cache, fcinfo->flinfo->fn_mcxt);

	return PointerGetDatum(heap_modify_tuple_by_cols(TRIGGER_FIRED_BY_UPDATE(data->tg_event)
														 ? data->tg_newtuple
														 : data->tg_trigtuple,
													 RelationGetDescr(data->tg_relation), 1,
													 &stamp->column, &id, &isnull));
}

/* The trigger that stamps this column, enabled or not, or NULL. */
const Trigger *
stamp_of_column(Relation table, AttrNumber column)
{
	for (int i = 0; table->trigdesc != NULL && i < table->trigdesc->numtriggers; i++)
	{
		const Trigger *trigger = &table->trigdesc->triggers[i];

		if (trigger->tgnargs == 1 &&
			SPI_fnumber(RelationGetDescr(table), trigger->tgargs[0]) == column &&
			strcmp(function_symbol(trigger->tgfoid), "ksid_stamp") == 0)
			return trigger;
	}
	return NULL;
}
