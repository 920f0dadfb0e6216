/*
 * column_default.c
 *		Which generator, with which layout or epoch, is a column's default.
 *
 * Nothing else says what a uuid or bigint column holds.  The planner asks too, so
 * this only reads the catalog: it locks no user's table, raises no error, and
 * evaluates no part of a default, which could run anyone's code.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "catalog_function.h"
#include "core/layout.h"
#include "formats/column_default.h"

/* Look through the casts that keep a value's bytes. */
static Node *
strip_free_casts(Node *node)
{
	while (IsA(node, RelabelType) || IsA(node, CoerceToDomain))
		node = (Node *) (IsA(node, RelabelType) ? ((RelabelType *) node)->arg
												: ((CoerceToDomain *) node)->arg);
	return node;
}

/* What follows "prefix" in "string", or NULL if either is not there. */
static const char *
after(const char *string, const char *prefix)
{
	size_t length = strlen(prefix);

	return string != NULL && strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

/* If this calls a C function, its symbol, and its arguments if it is ours; otherwise "". */
static const char *
read_c_call(Node *node, List **args)
{
	const FuncExpr *call = (const FuncExpr *) node;
	const char *symbol = IsA(node, FuncExpr) ? function_symbol(call->funcid) : "";
	HeapTuple tuple;

	if (after(symbol, "ksid_") == NULL)
		return symbol;
	tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(call->funcid));
	if (!HeapTupleIsValid(tuple))
		return "";
	*args = expand_function_arguments(call->args, false, call->funcresulttype, tuple);
	return symbol;
}

static bool
read_constant(Node *node, Datum *value)
{
	node = strip_free_casts(node);
	if (!IsA(node, Const) || ((Const *) node)->constisnull)
		return false;
	*value = ((Const *) node)->constvalue;
	return true;
}

/* A constant, or a layout given as constant text, as ORMs write it. */
static bool
read_option(Node *node, Datum *option)
{
	List *args = NIL;
	const char *written;
	uint8 *bytes;
	Layout layout;
	size_t offset;

	if (strcmp(read_c_call(node, &args), "ksid_layout_from_text") != 0 || args == NIL)
		return read_constant(node, option);
	if (!read_constant(linitial(args), option))
		return false;

	written = TextDatumGetCString(*option);
	if (layout_parse(written, strlen(written), &layout, &offset) != NULL)
		return false;
	bytes = palloc(LAYOUT_WIDTH);
	layout_pack(&layout, bytes);
	*option = PointerGetDatum(bytes);
	return true;
}

static void
read_format(GeneratorCall *call)
{
	Node *option;

	if (call->kind->configure == NULL)
	{
		call->format = *call->kind->format;
		call->format_known = true;
		return;
	}

	/* The layout or epoch comes last, unless a node does. */
	option = exprType(llast(call->args)) == INT4OID ? linitial(call->args) : llast(call->args);
	call->option_type = exprType(option);
	call->format_known =
		read_option(option, &call->option) && call->kind->configure(call->option, &call->format);
}

static bool
read_call(Node *expression, const char *stem, GeneratorCall *call)
{
	List *args = NIL;
	const char *symbol;

	if (expression == NULL)
		return false;
	expression = strip_free_casts(expression);
	symbol = after(read_c_call(expression, &args), "ksid_");

	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		const char *variant = after(after(symbol, (*kind)->name), stem);

		if (variant == NULL)
			continue;
		*call = (GeneratorCall){
			.kind = *kind,
			.function = ((FuncExpr *) expression)->funcid,
			.variant = variant,
			.args = args,
		};
		read_format(call);
		return true;
	}
	return false;
}

/* Is this a call of one of our generators, bare or under casts that keep its bytes? */
bool
read_generator_call(Node *expression, GeneratorCall *call)
{
	return read_call(expression, "_generate", call);
}

/* The same for any function of a format.  The variant is then a word such as "timestamp". */
bool
read_format_call(Node *expression, GeneratorCall *call)
{
	return read_call(expression, "_", call);
}

/* The format of which this is a call of F_horizon(), or NULL. */
const IdKind *
read_horizon_call(Node *expression)
{
	GeneratorCall call;

	return read_call(expression, "_horizon", &call) ? call.kind : NULL;
}

/* The table's own default for the column, or NULL.  The relation cache would need a lock. */
static Node *
own_default(Oid table, AttrNumber column)
{
	HeapTuple tuple = SearchSysCacheCopyAttNum(table, column);
	Node *expression = NULL;
	ScanKeyData keys[2];
	Relation catalog;
	SysScanDesc scan;
	bool isnull;

	if (!HeapTupleIsValid(tuple) || !((Form_pg_attribute) GETSTRUCT(tuple))->atthasdef)
		return NULL;

	ScanKeyInit(&keys[0], Anum_pg_attrdef_adrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	ScanKeyInit(&keys[1], Anum_pg_attrdef_adnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(column));
	catalog = table_open(AttrDefaultRelationId, AccessShareLock);
	scan = systable_beginscan(catalog, AttrDefaultIndexId, true, NULL, lengthof(keys), keys);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
		expression = stringToNode(TextDatumGetCString(
			heap_getattr(tuple, Anum_pg_attrdef_adbin, RelationGetDescr(catalog), &isnull)));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return expression;
}

/* ATTACH PARTITION copies no default, yet rows get the one of the table that they came through. */
static Node *
ancestors_default(Oid table, AttrNumber column)
{
	const char *name = get_attname(table, column, true);
	Node *expression = NULL;
	ListCell *cell;

	if (name == NULL || !get_rel_relispartition(table))
		return NULL;
	foreach(cell, get_partition_ancestors(table))
	{
		if (expression == NULL)
			expression = own_default(lfirst_oid(cell), get_attnum(lfirst_oid(cell), name));
	}
	return expression;
}

static Node *
domain_default(Oid type)
{
	HeapTuple tuple = SearchSysCacheCopy1(TYPEOID, ObjectIdGetDatum(type));
	Datum stored = 0;
	bool isnull = true;

	if (HeapTupleIsValid(tuple))
		stored = SysCacheGetAttr(TYPEOID, tuple, Anum_pg_type_typdefaultbin, &isnull);
	return isnull ? NULL : stringToNode(TextDatumGetCString(stored));
}

/* The column's default, or failing that a parent's or its domain's.  NULL if there is none. */
Node *
column_default(Oid table, AttrNumber column)
{
	Node *expression = own_default(table, column);

	if (expression == NULL)
		expression = ancestors_default(table, column);
	if (expression == NULL)
		expression = domain_default(get_atttype(table, column));
	return expression;
}

/* Is that default one of our generators? */
bool
column_generator(Oid table, AttrNumber column, GeneratorCall *call)
{
	return read_generator_call(column_default(table, column), call);
}
