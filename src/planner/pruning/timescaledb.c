/*
 * timescaledb.c
 *		Keeping comparisons of IDs right on a hypertable that is divided by their time.
 *
 * TimescaleDB (2.19 to 2.31, at least) reads "id op constant" as a comparison of the
 * two times.  By that it skips chunks, and drops the condition for the chunks that
 * it believes to lie wholly within it.  But many IDs share a time, so "id < x" can
 * lose rows and "id >= x" can gain them.  A constant that holds no time is an error.
 *
 * It reads no stable expression, while an index can use one.  So we hide the
 * constant in one, and add "id <= x" or "id >= x" for it to skip chunks by.  That is
 * true of the times too, and does no harm if it is dropped.
 *
 * This is done whoever wrote the comparison, and also if the rewrite is off.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/nbtree.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "planner/pruning/pruning.h"
#include "types/btree_family.h"

/* TimescaleDB names so the constraints that hold a chunk's limits. */
#define CHUNK_CONSTRAINT "constraint_"

/* A column of IDs by which a hypertable is divided. */
typedef struct Dimension
{
	AttrNumber column;
	Oid type;
	const IdFormat *format; /* NULL if the time is read by a function that we do not know */
} Dimension;

static set_rel_pathlist_hook_type previous_pathlist_hook;
static bool is_hooked;

/* What the first of a chunk's limits is compared with: a column, or a function of one. */
static Expr *
limited_expression(HeapTuple tuple, TupleDesc columns)
{
	const FormData_pg_constraint *constraint = (Form_pg_constraint) GETSTRUCT(tuple);
	bool isnull;
	Datum stored = heap_getattr(tuple, Anum_pg_constraint_conbin, columns, &isnull);
	const OpExpr *limit;

	if (isnull ||
		strncmp(NameStr(constraint->conname), CHUNK_CONSTRAINT, strlen(CHUNK_CONSTRAINT)) != 0)
		return NULL;
	limit = linitial(make_ands_implicit(stringToNode(TextDatumGetCString(stored))));
	return IsA(limit, OpExpr) ? linitial(limit->args) : NULL;
}

static bool
is_id_type(Oid type)
{
	type = getBaseType(type);
	return type == UUIDOID || kind_of_type(type) != NULL;
}

/*
 * NIL unless the expression is a column of IDs or its time.  Otherwise the table's column
 * number and the function, both in a list of OIDs, since survey() can keep only nodes.
 */
static List *
describe_dimension(Oid table, Oid chunk, Expr *limited)
{
	const FuncExpr *call = (const FuncExpr *) limited;
	bool is_call = IsA(limited, FuncExpr) && call->args != NIL;
	const Var *column = (const Var *) strip_relabels(is_call ? linitial(call->args) : limited);
	const char *name;

	/* A hash is not ordered.  Without a function, only UUIDs are divided by their time. */
	if (!IsA(column, Var) || !is_id_type(column->vartype) ||
		(is_call ? call->funcresulttype == INT4OID : column->vartype != UUIDOID))
		return NIL;
	name = get_attname(chunk, column->varattno, true);
	return name ? list_make2_oid(get_attnum(table, name), is_call ? call->funcid : InvalidOid)
				: NIL;
}

/* A Question.  TimescaleDB's own catalog changes between versions, so ask a chunk. */
static Node *
chunk_dimensions(Oid table, const List *members, Oid unused)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	List *dimensions = NIL;
	bool has_limits = false;

	/* A chunk may have no limits, if it is a foreign table or is being dropped. */
	for (int i = 1; !has_limits && i < list_length(members); i++)
	{
		Oid chunk = list_nth_oid(members, i);
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple tuple;

		ScanKeyInit(&key, Anum_pg_constraint_conrelid, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(chunk));
		scan = systable_beginscan(catalog, ConstraintRelidTypidNameIndexId, true, NULL, 1, &key);
		while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		{
			Expr *limited = limited_expression(tuple, catalog->rd_att);
			List *dimension = limited ? describe_dimension(table, chunk, limited) : NIL;

			has_limits |= limited != NULL;
			if (dimension != NIL)
				dimensions = lappend(dimensions, dimension);
		}
		systable_endscan(scan);
	}
	table_close(catalog, AccessShareLock);
	return (Node *) dimensions;
}

static bool
is_timescaledb_loaded(void)
{
	static void **loader;

	if (loader == NULL)
		loader = find_rendezvous_variable("timescaledb.loader_present");
	return *loader != NULL;
}

static bool
may_be_hypertable(const RangeTblEntry *entry)
{
	return entry->rtekind == RTE_RELATION && entry->relkind == RELKIND_RELATION &&
		   has_subclass(entry->relid);
}

static List *
dimensions_of(const RangeTblEntry *entry)
{
	return may_be_hypertable(entry)
			   ? (List *) survey(chunk_dimensions, entry->relid, true, InvalidOid)
			   : NIL;
}

static const IdFormat *
format_read_by(Oid function)
{
	const IdKind *kind;

	if (!OidIsValid(function) || function == CORE_UUIDV7_TIMESTAMP)
		return &uuidv7_format;
	kind = extractor_kind(function);
	return kind != NULL && kind->configure == NULL ? kind->format : NULL;
}

/* Another relation's column counts too, since TimescaleDB carries conditions over joins. */
static bool
match_dimension(const Place *place, Expr *expr, Dimension *dimension)
{
	const RangeTblEntry *entry = planner_rt_fetch(place->rel->relid, place->root);
	const Var *column = (const Var *) strip_relabels(expr);
	const List *dimensions = IsA(column, Var) ? dimensions_of(entry) : NIL;
	const ListCell *cell;

	foreach(cell, dimensions)
	{
		dimension->column = (AttrNumber) linitial_oid(lfirst(cell));
		dimension->type = getBaseType(get_atttype(entry->relid, dimension->column));
		if (column->varno == place->rel->relid ? column->varattno == dimension->column
											   : getBaseType(column->vartype) == dimension->type)
		{
			dimension->format = format_read_by(lsecond_oid(lfirst(cell)));
			return true;
		}
	}
	return false;
}

static bool
holds_time(const Dimension *dimension, Datum id)
{
	IdTime time;

	return dimension->format == NULL || format_time(dimension->format, DatumGetIdBytes(id), &time);
}

static bool
all_hold_time(const Dimension *dimension, Datum ids)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(ids), 0, NULL);
	Datum id;
	bool isnull;

	while (array_iterate(iterator, &id, &isnull))
	{
		if (!isnull && !holds_time(dimension, id))
			return false;
	}
	return true;
}

/* Does "id op constant" take in a whole tick, and so mean just what it does for the times? */
static bool
takes_whole_tick(const IdFormat *format, int strategy, Datum id)
{
	uint8 edge[ID_MAX_WIDTH];
	IdTime time;

	if (format == NULL || !format_time(format, DatumGetIdBytes(id), &time))
		return false;
	if (strategy == BTGreaterEqualStrategyNumber
			? format_lower_bound(format, time, true, edge)
			: strategy == BTLessEqualStrategyNumber && format_upper_bound(format, time, true, edge))
		return memcmp(edge, DatumGetIdBytes(id), format->width) == 0;
	return false;
}

/* "CASE WHEN now() IS NOT NULL THEN constant END" needs nothing from the extension's catalog. */
static Expr *
make_stable(const Const *constant)
{
	FuncExpr *now =
		makeFuncExpr(F_NOW, TIMESTAMPTZOID, NIL, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
	CaseWhen *arm = makeNode(CaseWhen);
	CaseExpr *result = makeNode(CaseExpr);

	arm->expr = make_null_test((Expr *) now, IS_NOT_NULL);
	arm->result = (Expr *) constant;
	result->casetype = constant->consttype;
	result->args = list_make1(arm);
	result->defresult = (Expr *) makeNullConst(constant->consttype, -1, InvalidOid);
	arm->location = result->location = -1;
	return (Expr *) result;
}

static List *
arguments_of(const Node *clause)
{
	if (IsA(clause, ScalarArrayOpExpr))
		return ((const ScalarArrayOpExpr *) clause)->args;
	return IsA(clause, OpExpr) ? ((const OpExpr *) clause)->args : NIL;
}

/* The conditions to be ANDed in place of the clause, or NIL to leave it. */
static List *
protect_comparison(const Place *place, Node *clause)
{
	const List *args = arguments_of(clause);
	int side; /* of the constant */
	const Const *constant;
	bool is_array = IsA(clause, ScalarArrayOpExpr);
	Dimension dimension;
	int strategy;
	bool has_time;
	Node *hidden;
	Expr *shown;

	if (list_length(args) != 2)
		return NIL;
	side = IsA(strip_relabels(linitial(args)), Var) ? 1 : 0;
	if (!match_dimension(place, list_nth(args, 1 - side), &dimension))
		return NIL;

	/* TimescaleDB simplifies the operand once more. */
	constant = (const Const *) eval_const_expressions(place->root, list_nth(args, side));
	if (!IsA(constant, Const) || constant->constisnull)
		return NIL;

	strategy = comparison_strategy(is_array ? ((ScalarArrayOpExpr *) clause)->opno
											: ((OpExpr *) clause)->opno,
								   dimension.type);
	if (strategy == InvalidStrategy)
		return NIL;
	if (side == 0)
		strategy = BTCommuteStrategyNumber(strategy);

	has_time = (is_array ? all_hold_time : holds_time)(&dimension, constant->constvalue);
	if (strategy == BTEqualStrategyNumber
			? has_time
			: !is_array && takes_whole_tick(dimension.format, strategy, constant->constvalue))
		return NIL;

	hidden = copyObject(clause);
	lfirst(list_nth_cell(arguments_of(hidden), side)) = make_stable(constant);
	if (is_array || !has_time)
		return list_make1(hidden);

	shown = make_comparison(relabel_as(list_nth(args, 1 - side), dimension.type),
							strategy < BTEqualStrategyNumber ? BTLessEqualStrategyNumber
															 : BTGreaterEqualStrategyNumber,
							(Expr *) constant);
	return plan_may_evaluate(place->root, (Node *) shown) ? list_make2(hidden, shown)
														  : list_make1(hidden);
}

/* An Editor.  TimescaleDB does not look into an OR. */
static List *
protect_comparisons(const Place *place, List *conditions)
{
	List *result = NIL;
	bool changed = false;
	ListCell *cell;

	foreach(cell, conditions)
	{
		List *replacement = protect_comparison(place, lfirst(cell));

		CHECK_FOR_INTERRUPTS();
		result =
			replacement != NIL ? list_concat(result, replacement) : lappend(result, lfirst(cell));
		changed |= replacement != NIL;
	}
	return changed ? result : conditions;
}

static bool
may_read_only_columns(PlannerInfo *root, Oid table)
{
	root->glob->dependsOnRole = true;
	return pg_class_aclcheck(table, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		   pg_attribute_aclcheck_all(table, GetUserId(), ACL_SELECT, ACLMASK_ANY) == ACLCHECK_OK;
}

/*
 * Under a LIMIT, TimescaleDB 2.31 may print the table's conditions and run them as a
 * query on each chunk, where we meet them again.  Ours might not parse there, or
 * might name a column that the role has no right to.
 */
bool
is_queried_by_chunk(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);

	if (root->parse->limitCount == NULL || !is_timescaledb_loaded() || !may_be_hypertable(entry))
		return false;

	/*
	 * If ksid was preloaded, we run before TimescaleDB has chosen how to scan.  It then
	 * avoids printing what would not parse, so only the rights are a risk.
	 */
	if (entry->inh)
		return may_read_only_columns(root, entry->relid);

	/*
	 * TimescaleDB has cleared "inh", and sets ctename if it will plan the chunks now.  A parent
	 * under ONLY looks the same, except that the server has counted its pages.
	 */
	return rel->pages == 0 && entry->ctename == NULL;
}

/*
 * Is this a hypertable divided by IDs, whose chunks TimescaleDB has yet to choose?  A
 * comparison that is added to it after pathlist_hook() below would go unprotected.
 */
bool
awaits_its_chunks(const RangeTblEntry *entry)
{
	return is_hooked && !entry->inh && dimensions_of(entry) != NIL;
}

/*
 * TimescaleDB has a hypertable pass for a plain table until this hook is called for
 * one, and then chooses the chunks of all.  By now each has its final conditions.
 */
static void
pathlist_hook(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *entry)
{
	bool chooses_chunks = !entry->inh && may_be_hypertable(entry);

	for (int i = 1; chooses_chunks && i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *other = root->simple_rel_array[i];

		if (other == NULL || !awaits_its_chunks(root->simple_rte_array[i]))
			continue;

		/* TimescaleDB makes a broken plan if it is the first to see that no row can match. */
		if (edit_restrictions(root, other, protect_comparisons) &&
			relation_excluded_by_constraints(root, other, root->simple_rte_array[i]))
			mark_dummy_rel(other);
		edit_query_conditions(root, other, protect_comparisons);
	}
	if (previous_pathlist_hook)
		previous_pathlist_hook(root, rel, rti, entry);
}

/*
 * Call this when a table is opened.  Our hook must run before TimescaleDB's, and so
 * be set after it, which is certain only once a hypertable has turned up.
 */
void
watch_for_hypertable(PlannerInfo *root, const RelOptInfo *rel)
{
	if (!is_timescaledb_loaded() || is_hooked ||
		dimensions_of(planner_rt_fetch(rel->relid, root)) == NIL)
		return;

	previous_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = pathlist_hook;
	is_hooked = true;
}
