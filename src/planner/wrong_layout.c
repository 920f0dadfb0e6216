/*
 * wrong_layout.c
 *		Refusing a query that reads a column's time under another layout than its default has.
 *
 * A bigint does not say what its layout is, and the functions assume one if none is
 * given.  Under the wrong one, new rows can seem years old, and retention deletes
 * them.  The same goes for Simpleflake's epoch, and for the formats that fit a uuid.
 *
 * Most queries have nothing to do with us, so we search one only if the planner has met
 * a call of ours while simplifying it.  By then SQL functions have been inlined and
 * parameters filled in.  But a bound with constant arguments has become a mere number,
 * so we note such calls as the planner makes them.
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
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "planner/query/layout_conflicts.h"
#include "planner/query/query.h"
#include "planner/wrong_layout.h"
#include "settings.h"

/* A query seldom has the right layout that often and then a wrong one. */
#define MAX_NOTED_BOUNDS 64

/* One call of the planner. */
typedef struct Planning
{
	MemoryContext context; /* NULL outside the planner */
	bool has_call;		   /* it has met a call that could have the wrong layout */
	List *folded;		   /* a FoldedBound for each call that it has made */
	List *searched;		   /* the PlannerInfo of each query that has passed */
} Planning;

static Planning planning;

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

	/* A restore must be able to fill a materialized view. */
	if (is_restoring())
		return;

	ereport(ERROR,
			errcode(uncovered ? ERRCODE_FEATURE_NOT_SUPPORTED : ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("column \"%s\" of relation \"%s\" holds %s",
				   get_attname(search->table, search->column, false), get_rel_name(search->table),
				   describe(&search->made)),
			errdetail("Those are what its default makes, but the call of %s() is for %s.",
					  get_func_name(search->used.function), describe(&search->used)),
			errhint("Correct the call. If it is in a view, a policy or a generated column, ksid_check() finds that. To mix both kinds of ID on purpose, write \"%s\" after the column, or after a subquery that gives the value to assign.",
					format_is_integer(&search->made.format) ? "+ 0" : "::text::uuid"));
}

/* Our support function shows us each call that the planner simplifies but does not make. */
void
notice_layout(const FuncExpr *call)
{
	const Node *first = call->args != NIL ? linitial(call->args) : NULL;

	/* A column of one of our own types has only one layout. */
	if (call->funcresulttype == BOOLOID ||
		(first != NULL && IsA(first, Var) && ((const Var *) first)->vartype >= FirstNormalObjectId))
		return;

	/* A UUID says what its version is, so reading its time cannot go wrong. */
	if (call->funcresulttype == TIMESTAMPTZOID && exprType(first) == UUIDOID)
		return;
	planning.has_call = planning.context != NULL;
}

static void
note_bound(FunctionCallInfo fcinfo, Datum value)
{
	FuncExpr *call = fcinfo->flinfo != NULL ? (FuncExpr *) fcinfo->flinfo->fn_expr : NULL;
	FoldedBound *folded;
	MemoryContext caller;

	if (planning.context == NULL || list_length(planning.folded) >= MAX_NOTED_BOUNDS ||
		call == NULL || !IsA(call, FuncExpr) || !IsA(linitial(call->args), Const))
		return;

	/* Such as ulid_lower_bound(), which the time rewrite calls for a column of that type. */
	if (call->funcresulttype >= FirstNormalObjectId && PG_NARGS() > 1)
		return;

	caller = MemoryContextSwitchTo(planning.context);
	folded = palloc(sizeof(FoldedBound));
	folded->call = (Node *) copyObject(call);
	folded->width = get_typlen(call->funcresulttype);
	folded->value = datumCopy(value, get_typbyval(call->funcresulttype), folded->width);
	planning.folded = lappend(planning.folded, folded);
	planning.has_call = true;
	MemoryContextSwitchTo(caller);
}

static PlannedStmt *
plan_with_notes(PLANNER_PARAMETERS)
{
	/* What we noted before this hook first ran is of a statement that may have ended. */
	Planning outer = planning.context != TopMemoryContext ? planning : (Planning){0};
	PlannedStmt *plan;

	planning = (Planning){CurrentMemoryContext};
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

static pg_noinline void
check_query(PlannerInfo *root)
{
	LayoutSearch search = {.folded = planning.folded};
	MemoryContext caller;

	if (list_member_ptr(planning.searched, root))
		return;
	if (find_layout_conflict(scope_of(root), &search))
		report_conflict(&search);

	caller = MemoryContextSwitchTo(planning.context);
	planning.searched = lappend(planning.searched, root);
	MemoryContextSwitchTo(caller);
}

static bool
find_generated_conflict(Oid relid, AttrNumber column, LayoutSearch *search)
{
	Relation table = table_open(relid, NoLock);
	bool found = find_stored_layout_conflict(build_column_default(table, column), relid, search);

	table_close(table, NoLock);
	return found;
}

/* A Question, since reading the expression would add a seventh to planning.  NULL means no. */
static Node *
has_generated_conflict(Oid table, const List *members, Oid column)
{
	return find_generated_conflict(table, (AttrNumber) column, &(LayoutSearch){0})
			   ? makeBoolConst(true, false)
			   : NULL;
}

/* A condition on a generated column is as wrong as the column's expression. */
static pg_noinline void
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
			survey(has_generated_conflict, RelationGetRelid(table), false, column) != NULL &&
			find_generated_conflict(RelationGetRelid(table), (AttrNumber) column, &search))
			report_conflict(&search);
	}
	table_close(table, NoLock);
}

static void
relation_hook(REL_HOOK_PARAMETERS)
{
	if (unlikely(planning.has_call))
		check_query(root);
	if (rel->reloptkind == RELOPT_BASEREL && rel->rtekind == RTE_RELATION &&
		has_time_without_call(root->simple_rte_array[rel->relid]->relid))
		check_generated_columns(root, rel);
	if (previous_relation_hook)
		previous_relation_hook(REL_HOOK_ARGUMENTS);
}

/* This is for a query that opens no table, or whose calls are in a subquery in FROM. */
static void
upper_hook(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		   void *extra)
{
	if (unlikely(planning.has_call) && stage == UPPERREL_FINAL)
		check_query(root);
	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
}

/* Call this after installing the time rewrite, so that we see conditions before it changes them. */
void
install_layout_hooks(void)
{
	/* We may have been loaded in the middle of planning. */
	planning.context = TopMemoryContext;

	watch_column_defaults();
	bound_observer = note_bound;
	previous_planner_hook = planner_hook;
	planner_hook = plan_with_notes;
	previous_relation_hook = build_simple_rel_hook;
	build_simple_rel_hook = relation_hook;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_hook;
}
