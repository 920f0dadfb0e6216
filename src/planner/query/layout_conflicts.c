/*
 * layout_conflicts.c
 *		Finding a call whose layout, epoch or format contradicts a column's default.
 *
 * A call meets a column in one of three ways: it reads the column's time, it makes a
 * bound that the column is compared with, or it makes an ID that is assigned to it.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "planner/query/layout_conflicts.h"
#include "server.h"

#define REMEMBERED_AGREEMENTS 64
#define UUID_VERSION_BITS 4

/* What a call takes an ID's bits for.  This and the next have no padding, for memcmp(). */
typedef struct Meaning
{
	IdTime epoch;
	int32 tick_us;
	int32 bits_below_time;
	int32 first_field_start;
	int32 first_field_bits;
} Meaning;

/* The column's default was found not to contradict this meaning. */
typedef struct Agreement
{
	uint64 catalog_changes; /* how many we had seen by then */
	Oid table;
	int32 column;
	Meaning meaning;
} Agreement;

static uint64 catalog_changes;

static bool
is(const GeneratorCall *call, const char *variant)
{
	return strcmp(call->variant, variant) == 0;
}

/* A UUID says what its version is, and those functions give NULL for another. */
static bool
reads_time(const GeneratorCall *call)
{
	return (is(call, "timestamp") || is(call, "parts")) && call->format.uuid_version == 0;
}

/*
 * The time rewrite adds the lower and upper bounds of the UUID version that a query reads,
 * which may rightly be another than the default makes.
 */
static bool
makes_bound(const GeneratorCall *call)
{
	if (is(call, "lower_bound") || is(call, "upper_bound"))
		return format_is_integer(&call->format);
	return is(call, "min") || is(call, "max") || is(call, "horizon") || is(call, "from_parts");
}

/* Such as snowflake_min('-infinity'), which is right for every layout. */
static bool
is_unlimited(const GeneratorCall *bound)
{
	const Const *time = format_is_integer(&bound->format) ? linitial(bound->args) : NULL;

	return time != NULL && IsA(time, Const) && time->consttype == TIMESTAMPTZOID &&
		   !time->constisnull && TIMESTAMP_NOT_FINITE(DatumGetTimestampTz(time->constvalue));
}

/* For these it is not enough that the times agree. */
static bool
minds_fields(const GeneratorCall *call)
{
	return format_is_integer(&call->format) &&
		   (is(call, "parts") || is(call, "from_parts") || is(call, "horizon"));
}

static Meaning
meaning_of(const GeneratorCall *call, bool with_fields)
{
	const IdFormat *format = &call->format;

	return (Meaning){
		.epoch = format->epoch,
		.tick_us = format->tick_us,
		.bits_below_time = format->time_shift + (format->uuid_version != 0 ? UUID_VERSION_BITS : 0),
		.first_field_start = with_fields ? format->fields[0].start : 0,
		.first_field_bits = with_fields ? format->fields[0].bits : 0,
	};
}

static bool
contradicts(const GeneratorCall *used, const GeneratorCall *made)
{
	Meaning a = meaning_of(used, minds_fields(used));
	Meaning b = meaning_of(made, minds_fields(used));

	return memcmp(&a, &b, sizeof(Meaning)) != 0;
}

/* Does search->used contradict this column's default, or that of a key that it refers to? */
static bool
contradicts_column(Oid table, AttrNumber column, LayoutSearch *search)
{
	Origins origins = {NIL};
	const ListCell *tables;
	const ListCell *columns;

	add_origin(&origins, table, column);
	forboth(tables, origins.tables, columns, origins.columns)
	{
		search->table = lfirst_oid(tables);
		search->column = (AttrNumber) lfirst_int(columns);
		if (!column_generator(search->table, search->column, &search->made))
			add_referenced_origins(&origins, search->table, search->column);
		else if (search->made.format_known && contradicts(&search->used, &search->made))
			return true;
	}
	return false;
}

static void
note_table_change(Datum unused, Oid table)
{
	catalog_changes++;
}

static void
note_domain_change(Datum unused, SysCacheIdentifier cache, uint32 hash)
{
	catalog_changes++;
}

void
watch_column_defaults(void)
{
	CacheRegisterRelcacheCallback(note_table_change, (Datum) 0);
	CacheRegisterSyscacheCallback(TYPEOID, note_domain_change, (Datum) 0);
}

/* Remember what has passed, since reading a default takes half as long as planning. */
static bool
column_conflicts(Oid table, AttrNumber column, LayoutSearch *search)
{
	static Agreement agreements[REMEMBERED_AGREEMENTS];
	Agreement *known = &agreements[(table + column) % lengthof(agreements)];
	Agreement wanted = {catalog_changes, table, column,
						meaning_of(&search->used, minds_fields(&search->used))};

	if (memcmp(known, &wanted, sizeof(Agreement)) == 0)
		return false;
	if (contradicts_column(table, column, search))
		return true;
	*known = wanted;
	return false;
}

static bool
conflicts_with(Node *expression, LayoutSearch *search)
{
	Origins origins = find_origins(expression, search->scope);
	const ListCell *table;
	const ListCell *column;

	forboth(table, origins.tables, column, origins.columns)
	{
		if (column_conflicts(lfirst_oid(table), (AttrNumber) lfirst_int(column), search))
			return true;
	}
	return false;
}

/* Is this a call of a function that is not built in? */
static bool
is_users_call(const Node *node)
{
	return IsA(node, FuncExpr) && ((const FuncExpr *) node)->funcid >= FirstNormalObjectId;
}

static bool
read_known_call(Node *node, GeneratorCall *call)
{
	return is_users_call(node) && read_format_call(node, call) && call->format_known;
}

static bool
call_conflicts(Node *call, LayoutSearch *search)
{
	return read_known_call(call, &search->used) && reads_time(&search->used) &&
		   conflicts_with(linitial(search->used.args), search);
}

/* A number that is off by one is what has become of "snowflake_min(t) - 1". */
static bool
may_be_value_of(const Const *constant, const FoldedBound *bound)
{
	if (constant->constisnull || constant->constlen != bound->width)
		return false;
	if (bound->width == sizeof(int64))
		return constant->consttype == INT8OID &&
			   DatumGetUInt64(constant->constvalue) - DatumGetUInt64(bound->value) + 1 <= 2;
	return datumIsEqual(constant->constvalue, bound->value, false, bound->width);
}

/*
 * Read the call that this node is or was.  Two layouts give one number for different
 * times, so a constant that calls of both have given may be either, and says nothing.
 */
static bool
read_origin(Node *node, LayoutSearch *search)
{
	const ListCell *cell;
	bool found = false;

	if (!IsA(node, Const))
		return read_known_call(node, &search->used);

	foreach(cell, search->folded)
	{
		const FoldedBound *bound = lfirst(cell);
		GeneratorCall call;

		if (!may_be_value_of((Const *) node, bound) || !read_known_call(bound->call, &call))
			continue;
		if (found && contradicts(&call, &search->used))
			return false;
		search->used = call;
		found = true;
	}
	return found;
}

/* Look through the sum in "snowflake_min(t) - 1", which is a bound too. */
static Node *
strip_offset(Node *node)
{
	while (IsA(node, OpExpr) && exprType(node) == INT8OID &&
		   IsA(llast(((OpExpr *) node)->args), Const))
		node = linitial(((OpExpr *) node)->args);
	return node;
}

static bool
bound_conflicts(Node *column, Node *bound, LayoutSearch *search)
{
	const ListCell *cell;

	foreach(cell, find_origins(strip_offset(bound), search->scope).expressions)
	{
		if (read_origin(lfirst(cell), search) && makes_bound(&search->used) &&
			!is_unlimited(&search->used) && conflicts_with(column, search))
			return true;
	}
	return false;
}

static bool
comparison_conflicts(Node *left, Node *right, LayoutSearch *search)
{
	return bound_conflicts(left, right, search) || bound_conflicts(right, left, search);
}

static bool
node_conflicts(Node *node, LayoutSearch *search)
{
	const List *args = NIL;
	const ListCell *left;
	const ListCell *right;

	if (is_users_call(node))
		return call_conflicts(node, search);

	if (IsA(node, RowCompareExpr))
	{
		forboth(left, ((RowCompareExpr *) node)->largs, right, ((RowCompareExpr *) node)->rargs)
		{
			if (comparison_conflicts(lfirst(left), lfirst(right), search))
				return true;
		}
	}
	else if (IsA(node, OpExpr) && exprType(node) == BOOLOID)
		args = ((OpExpr *) node)->args;
	else if (IsA(node, ScalarArrayOpExpr))
		args = ((ScalarArrayOpExpr *) node)->args;
	return list_length(args) == 2 && comparison_conflicts(linitial(args), lsecond(args), search);
}

/*
 * An ID that is stored under another layout would be read with a wrong time for good.
 * Only for a bigint: a uuid column may well hold several versions.
 */
static bool
assignment_conflicts(const TargetEntry *entry, AttrNumber column, LayoutSearch *search)
{
	const Query *query = search->scope->query;
	const ListCell *cell;

	if (getBaseType(exprType((Node *) entry->expr)) != INT8OID)
		return false;

	foreach(cell, find_origins((Node *) entry->expr, search->scope).expressions)
	{
		Node *value = lfirst(cell);

		/* A call that the query's text does not have is the default itself. */
		if (IsA(value, FuncExpr) && exprLocation(value) < 0)
			continue;
		if (read_origin(value, search) && !is_unlimited(&search->used) &&
			column_conflicts(rt_fetch(query->resultRelation, query->rtable)->relid, column, search))
			return true;
	}
	return false;
}

/* The planner numbers the targets of an update anew, and then lists their "columns". */
static bool
targets_conflict(const List *targets, const List *columns, LayoutSearch *search)
{
	const ListCell *cell;

	foreach(cell, targets)
	{
		const TargetEntry *entry = lfirst(cell);
		int column;

		if (entry->resjunk)
			continue;
		column = columns != NIL ? list_nth_int(columns, entry->resno - 1) : entry->resno;
		if (assignment_conflicts(entry, (AttrNumber) column, search))
			return true;
	}
	return false;
}

static bool
assignments_conflict(LayoutSearch *search)
{
	const Query *query = search->scope->query;
	const PlannerInfo *root = search->scope->root;
	const ListCell *cell;

	foreach(cell, merge_actions(query))
	{
		const MergeAction *action = lfirst(cell);

		if (targets_conflict(action->targetList, action->updateColnos, search))
			return true;
	}
	if (query->onConflict != NULL &&
		targets_conflict(query->onConflict->onConflictSet, NIL, search))
		return true;
	return (query->commandType == CMD_INSERT || query->commandType == CMD_UPDATE) &&
		   targets_conflict(query->targetList, root != NULL ? root->update_colnos : NIL, search);
}

static bool
find_conflict(Node *node, LayoutSearch *search)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return find_layout_conflict(&(Scope){(Query *) node, .outer = search->scope}, search);
	return node_conflicts(node, search) ||
		   expression_tree_walker(node, AS_WALKER(find_conflict), search);
}

/* Search the scope's query.  Once it is being planned, each subquery has a turn of its own. */
bool
find_layout_conflict(const Scope *scope, LayoutSearch *search)
{
	Query *query = (Query *) scope->query;
	const Scope *outer = search->scope;
	bool found;

	search->scope = scope;
	found = assignments_conflict(search) ||
			query_tree_walker(query, AS_WALKER(find_conflict), search,
							  scope->root != NULL ? QTW_IGNORE_RC_SUBQUERIES : 0);
	search->scope = outer;
	return found;
}

/*
 * Search a stored expression or query.  Outside any query, its columns are those of
 * "table", which a rule or a trigger sees twice, as OLD and NEW.
 */
bool
find_stored_layout_conflict(Node *definition, Oid table, LayoutSearch *search)
{
	RangeTblEntry entry = {.type = T_RangeTblEntry, .rtekind = RTE_RELATION, .relid = table};
	Query query = {.type = T_Query, .rtable = list_make2(&entry, &entry)};
	bool found;

	entry.relkind = get_rel_relkind(table);
	search->scope = &(Scope){&query};
	found = find_conflict(definition, search);
	search->scope = NULL;
	return found;
}
