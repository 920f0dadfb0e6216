/*
 * wrong_layout.c
 *		Refusing a query that reads a column's time under another layout than its default has.
 *
 * A bigint does not say what its layout is, and the functions assume one if none is
 * given.  Under the wrong one, new rows can seem years old, and retention deletes
 * them.  The same goes for Simpleflake's epoch, and for the formats that fit a uuid.
 *
 * We look at a query before it is planned.  In two cases we look again once the
 * planner has simplified it: if that may reveal more, by inlining a function or
 * filling in a parameter, and if the library was loaded too late for the first look.
 * By then a bound with constant arguments has become a mere number, so we note such
 * calls as the planner makes them.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "formats/column_default.h"
#include "planner/query/origins.h"
#include "planner/wrong_layout.h"

/* A query seldom has the right layout that often and then a wrong one. */
#define MAX_NOTED_BOUNDS 64

/* One call of the planner. */
typedef struct Planning
{
	bool look_again;
	MemoryContext context;
	List *values; /* a Const for each of "bounds" */
	List *bounds; /* the calls that the planner has made */
} Planning;

typedef struct Search
{
	const Scope *scope;
	bool incomplete; /* simplifying the query may reveal more */

	/* The conflict that ended the search. */
	Oid table;
	AttrNumber column;
	GeneratorCall made;
	GeneratorCall used;
} Search;

/* Until our hook first runs, we may have been loaded in the middle of planning. */
static Planning planning = {.look_again = true};
static bool hook_has_run;

static planner_hook_type previous_planner_hook;
static build_simple_rel_hook_type previous_relation_hook;
static create_upper_paths_hook_type previous_upper_hook;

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

static bool
makes_bound(const GeneratorCall *call)
{
	return is(call, "min") || is(call, "max") || is(call, "lower_bound") ||
		   is(call, "upper_bound") || is(call, "horizon") || is(call, "from_parts");
}

/* Such as snowflake_min('-infinity'), which is right for every layout. */
static bool
is_unlimited(const GeneratorCall *bound)
{
	const Const *time = format_is_integer(&bound->format) ? linitial(bound->args) : NULL;

	return time != NULL && IsA(time, Const) && time->consttype == TIMESTAMPTZOID &&
		   !time->constisnull && TIMESTAMP_NOT_FINITE(DatumGetTimestampTz(time->constvalue));
}

/* The bits below the time, with a UUID's version among them. */
static int
bits_below_time(const IdFormat *format)
{
	return format->time_shift + (format->uuid_version != 0 ? 4 : 0);
}

static bool
contradicts(const GeneratorCall *used, const GeneratorCall *made)
{
	const IdFormat *a = &used->format;
	const IdFormat *b = &made->format;

	if (a->epoch != b->epoch || a->tick_us != b->tick_us ||
		bits_below_time(a) != bits_below_time(b))
		return true;

	/* The times agree, but for some functions so must the fields below them. */
	return format_is_integer(a) &&
		   (is(used, "parts") || is(used, "from_parts") || is(used, "horizon")) &&
		   (used->kind != made->kind || a->fields[0].start != b->fields[0].start ||
			a->fields[0].bits != b->fields[0].bits);
}

/* Does the call in search->used contradict the default of one of these columns, or of its key? */
static bool
conflicts_with(Origins *origins, Search *search)
{
	const ListCell *table;
	const ListCell *column;

	forboth(table, origins->tables, column, origins->columns)
	{
		search->table = lfirst_oid(table);
		search->column = (AttrNumber) lfirst_int(column);

		/* Spare the usual query a visit to the catalog: a type of ours needs no default to tell. */
		if (!OidIsValid(search->used.kind->builtin_type) &&
			getBaseType(get_atttype(search->table, search->column)) != UUIDOID)
			continue;
		if (!column_generator(search->table, search->column, &search->made))
			add_referenced_origins(origins, search->table, search->column);
		else if (search->made.format_known && contradicts(&search->used, &search->made))
			return true;
	}
	return false;
}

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
call_conflicts(FuncExpr *call, Search *search)
{
	Origins origins;

	if (!read_known_call((Node *) call, &search->used))
	{
		search->incomplete = true;
		return false;
	}
	if (!reads_time(&search->used))
		return false;
	origins = find_origins(linitial(search->used.args), search->scope);
	return conflicts_with(&origins, search);
}

/* The call whose value this constant is, if we noted one; otherwise the node itself. */
static Node *
unfold(Node *node)
{
	const ListCell *value;
	const ListCell *bound;

	forboth(value, planning.values, bound, planning.bounds)
	{
		if (equal(node, lfirst(value)))
			return lfirst(bound);
	}
	return node;
}

/* Look through the sum in "snowflake_min(t) - 1", or the second look would see more than the first. */
static Node *
strip_offset(Node *node)
{
	while (IsA(node, OpExpr) && exprType(node) == INT8OID &&
		   IsA(llast(((OpExpr *) node)->args), Const))
		node = linitial(((OpExpr *) node)->args);
	return node;
}

static bool
bound_conflicts(Node *column, Node *bound, Search *search)
{
	const ListCell *cell;

	foreach(cell, find_origins(strip_offset(bound), search->scope).expressions)
	{
		Origins origins;

		if (!read_known_call(unfold(lfirst(cell)), &search->used) || !makes_bound(&search->used) ||
			is_unlimited(&search->used))
			continue;
		origins = find_origins(column, search->scope);
		if (conflicts_with(&origins, search))
			return true;
	}
	return false;
}

static bool
comparison_conflicts(Node *left, Node *right, Search *search)
{
	return bound_conflicts(left, right, search) || bound_conflicts(right, left, search);
}

static bool
node_conflicts(Node *node, Search *search)
{
	const List *args = NIL;
	const ListCell *left;
	const ListCell *right;

	if (is_users_call(node))
		return call_conflicts((FuncExpr *) node, search);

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
assignment_conflicts(const Query *query, Search *search)
{
	const ListCell *target;
	const ListCell *cell;

	if (query->commandType != CMD_INSERT && query->commandType != CMD_UPDATE)
		return false;
	foreach(target, query->targetList)
	{
		const TargetEntry *entry = lfirst(target);

		if (entry->resjunk || getBaseType(exprType((Node *) entry->expr)) != INT8OID)
			continue;
		foreach(cell, find_origins((Node *) entry->expr, search->scope).expressions)
		{
			Origins origins = {NIL};

			/* A call that the query's text does not have is the default itself. */
			if (exprLocation(lfirst(cell)) < 0 || !read_known_call(lfirst(cell), &search->used))
				continue;
			add_origin(&origins, rt_fetch(query->resultRelation, query->rtable)->relid,
					   entry->resno);
			if (conflicts_with(&origins, search))
				return true;
		}
	}
	return false;
}

static bool
find_conflict(Node *node, Search *search)
{
	const Scope *outer = search->scope;
	bool found;

	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return node_conflicts(node, search) ||
			   expression_tree_walker(node, AS_WALKER(find_conflict), search);

	search->scope = &(Scope){(Query *) node, .outer = outer};
	found = assignment_conflicts((Query *) node, search) ||
			query_tree_walker((Query *) node, AS_WALKER(find_conflict), search, 0);
	search->scope = outer;
	return found;
}

/* Such as "snowflake IDs with layout 'discord'". */
static const char *
describe(const GeneratorCall *call)
{
	Oid output;
	bool varlena;

	if (call->kind->configure == NULL)
		return psprintf("%s IDs", call->kind->name);
	getTypeOutputInfo(call->option_type, &output, &varlena);
	return psprintf("%s IDs with %s %s", call->kind->name,
					call->option_type == TIMESTAMPTZOID ? "epoch" : "layout",
					quote_literal_cstr(OidOutputFunctionCall(output, call->option)));
}

/*
 * Search a stored expression or query.  Outside any query, its columns are those of
 * "table", which a rule or a trigger sees twice, as OLD and NEW.
 */
static bool
definition_conflicts(Node *definition, Oid table, Search *search)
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

/* A sentence on what is wrong with a stored definition, or NULL. */
const char *
find_wrong_layout(Node *definition, Oid table)
{
	Search search = {0};

	if (!definition_conflicts(definition, table, &search))
		return NULL;
	return psprintf(
		"Its call of %s() is for %s, but the default of column \"%s\" of \"%s\" makes %s.",
		get_func_name(search.used.function), describe(&search.used),
		get_attname(search.table, search.column, true), get_rel_name(search.table),
		describe(&search.made));
}

static void
report_conflict(const Search *search)
{
	ereport(ERROR,
			errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("column \"%s\" of relation \"%s\" holds %s",
				   get_attname(search->table, search->column, false), get_rel_name(search->table),
				   describe(&search->made)),
			errdetail("Those are what its default makes, but the call of %s() is for %s.",
					  get_func_name(search->used.function), describe(&search->used)),
			errhint("Correct the call. If it is in a view, a policy or a generated column, ksid_check() finds that. To mix both kinds of ID on purpose, write \"%s\" after the column or the value assigned to it.",
					format_is_integer(&search->made.format) ? "+ 0" : "::text::uuid"));
}

/* A restore, which turns this setting off, must be able to fill a materialized view. */
static bool
is_enforced(void)
{
	return check_function_bodies;
}

/* Every query comes here, so this only turns away those that call nothing but the server's own. */
static bool
has_users_call(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, AS_WALKER(has_users_call), context, 0);
	return is_users_call(node) || expression_tree_walker(node, AS_WALKER(has_users_call), context);
}

static void
note_bound(FunctionCallInfo fcinfo, Datum value)
{
	FuncExpr *call = fcinfo->flinfo != NULL ? (FuncExpr *) fcinfo->flinfo->fn_expr : NULL;
	GeneratorCall bound;
	MemoryContext caller;
	uint64 stamp;

	if (!planning.look_again || list_length(planning.bounds) >= MAX_NOTED_BOUNDS || call == NULL ||
		!is_users_call((Node *) call) || !IsA(linitial(call->args), Const) ||
		!read_known_call((Node *) call, &bound))
		return;

	/* At its ends, one layout has the same values as another. */
	if (!format_stamp_at(&bound.format, PG_GETARG_TIMESTAMPTZ(0), &stamp) || stamp == 0)
		return;

	caller = MemoryContextSwitchTo(planning.context != NULL ? planning.context : TopMemoryContext);
	planning.bounds = lappend(planning.bounds, copyObject(call));
	planning.values =
		lappend(planning.values,
				copyObject(makeConst(call->funcresulttype, -1, InvalidOid, bound.format.width,
									 value, false, get_typbyval(call->funcresulttype))));
	MemoryContextSwitchTo(caller);
}

static PlannedStmt *
plan_after_first_look(PLANNER_PARAMETERS)
{
	Planning outer = hook_has_run ? planning : (Planning){0};
	Search search = {0};
	PlannedStmt *plan;

	hook_has_run = true;
	planning = outer;
	if (is_enforced() && has_users_call((Node *) parse, NULL) &&
		find_conflict((Node *) parse, &search))
		report_conflict(&search);

	planning = (Planning){search.incomplete, CurrentMemoryContext};
	PG_TRY();
	{
		plan =
			(previous_planner_hook ? previous_planner_hook : standard_planner)(PLANNER_ARGUMENTS);
	}
	PG_FINALLY();
	{
		planning = outer;
	}
	PG_END_TRY();
	return plan;
}

static const Scope *
scope_of(const PlannerInfo *root)
{
	Scope *scope;

	if (root == NULL)
		return NULL;
	scope = palloc(sizeof(Scope));
	*scope = (Scope){root->parse, root, scope_of(root->parent_root)};
	return scope;
}

/*
 * Take the second look, unless a table other than "opened" has been the occasion for
 * it already.  Subqueries are left out, since each will have its own.
 */
static void
look_again(PlannerInfo *root, const RelOptInfo *opened)
{
	Search search = {0};

	if (!planning.look_again || !is_enforced())
		return;
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && rel != opened && rel->rtekind == RTE_RELATION)
			return;
	}

	search.scope = scope_of(root);
	if (query_tree_walker(root->parse, AS_WALKER(find_conflict), &search, QTW_IGNORE_RC_SUBQUERIES))
		report_conflict(&search);
}

/* A condition on a generated column is as wrong as the column's expression. */
static void
check_generated_columns(PlannerInfo *root, const RelOptInfo *rel)
{
	Relation table = table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	TupleDesc columns = RelationGetDescr(table);
	Bitmapset *in_conditions = NULL;

	if (columns->constr != NULL && columns->constr->has_generated_stored)
		pull_varattnos((Node *) root->parse->jointree, rel->relid, &in_conditions);

	for (int bit = -1; (bit = bms_next_member(in_conditions, bit)) >= 0;)
	{
		int column = bit + FirstLowInvalidHeapAttributeNumber;
		Search search = {0};

		if (column > 0 && TupleDescAttr(columns, column - 1)->attgenerated &&
			definition_conflicts(build_column_default(table, column), RelationGetRelid(table),
								 &search))
			report_conflict(&search);
	}
	table_close(table, NoLock);
}

static void
relation_hook(REL_HOOK_PARAMETERS)
{
	if (rel->rtekind == RTE_RELATION)
	{
		look_again(root, rel);
		if (rel->reloptkind == RELOPT_BASEREL && is_enforced())
			check_generated_columns(root, rel);
	}
	if (previous_relation_hook)
		previous_relation_hook(REL_HOOK_ARGUMENTS);
}

/* This is for a query that reads only subqueries. */
static void
upper_hook(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		   void *extra)
{
	if (stage == UPPERREL_FINAL)
		look_again(root, NULL);
	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
}

/* Call this after installing the time rewrite, so that we see conditions before it changes them. */
void
install_layout_hooks(void)
{
	bound_observer = note_bound;
	previous_planner_hook = planner_hook;
	planner_hook = plan_after_first_look;
	previous_relation_hook = build_simple_rel_hook;
	build_simple_rel_hook = relation_hook;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_hook;
}
