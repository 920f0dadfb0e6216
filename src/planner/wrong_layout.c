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

#include "planner/query/layout_conflicts.h"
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

/* Until our hook first runs, we may have been loaded in the middle of planning. */
static Planning planning = {.look_again = true};
static bool hook_has_run;

static planner_hook_type previous_planner_hook;
static build_simple_rel_hook_type previous_relation_hook;
static create_upper_paths_hook_type previous_upper_hook;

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

/* A sentence on what is wrong with a stored definition, or NULL. */
const char *
find_wrong_layout(Node *definition, Oid table)
{
	LayoutSearch search = {0};

	if (!find_stored_layout_conflict(definition, table, &search))
		return NULL;
	return psprintf(
		"Its call of %s() is for %s, but the default of column \"%s\" of \"%s\" makes %s.",
		get_func_name(search.used.function), describe(&search.used),
		get_attname(search.table, search.column, true), get_rel_name(search.table),
		describe(&search.made));
}

static void
report_conflict(const LayoutSearch *search)
{
	/* No argument would make another format's horizon right, so this is as in horizons.c. */
	bool uncovered =
		strcmp(search->used.variant, "horizon") == 0 && search->used.kind != search->made.kind;

	ereport(ERROR,
			errcode(uncovered ? ERRCODE_FEATURE_NOT_SUPPORTED : ERRCODE_INVALID_PARAMETER_VALUE),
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
		!IsA(call, FuncExpr) || !IsA(linitial(call->args), Const) ||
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
	LayoutSearch search = {0};
	PlannedStmt *plan;

	hook_has_run = true;
	planning = outer;
	if (is_enforced() && has_users_call((Node *) parse, NULL) &&
		find_layout_conflict(&(Scope){parse}, &search))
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

/* Take the second look, unless we did when a table other than "opened" was opened. */
static void
look_again(PlannerInfo *root, const RelOptInfo *opened)
{
	LayoutSearch search = {.bounds = planning.bounds, .values = planning.values};

	if (!planning.look_again || !is_enforced())
		return;
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && rel != opened && rel->rtekind == RTE_RELATION)
			return;
	}

	if (find_layout_conflict(scope_of(root), &search))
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
		LayoutSearch search = {0};

		if (column > 0 && TupleDescAttr(columns, column - 1)->attgenerated &&
			find_stored_layout_conflict(build_column_default(table, column),
										RelationGetRelid(table), &search))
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
	watch_column_defaults();
	bound_observer = note_bound;
	previous_planner_hook = planner_hook;
	planner_hook = plan_after_first_look;
	previous_relation_hook = build_simple_rel_hook;
	build_simple_rel_hook = relation_hook;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_hook;
}
