/*
 * origins.c
 *		Where the value of an expression comes from.
 *
 * We follow a value back through whatever hands it on unchanged, such as a view, a
 * subquery, coalesce() or max(), to the columns and calls that it may have come
 * from.  No table is opened, so this also serves for a stored definition.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteSupport.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rangetypes.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/query/origins.h"
#include "server.h"

static void follow(Node *node, const Scope *scope, Origins *origins);

/* The planner makes some lists shorter than the numbers that refer to them. */
static void *
nth_or_null(const List *list, int number)
{
	return list != NIL && number >= 1 && number <= list_length(list) ? list_nth(list, number - 1)
																	 : NULL;
}

static const Scope *
scope_above(const Scope *scope, Index levels)
{
	for (; scope != NULL && levels > 0; levels--)
		scope = scope->outer;
	return scope;
}

/* Follow a column of the result of the scope's query. */
static void
follow_output(const Scope *scope, AttrNumber column, Origins *origins)
{
	const Query *query = scope->query;
	TargetEntry *output;
	const ListCell *cell;

	check_stack_depth();
	if (query == NULL)
		return;

	/* A recursive query leads back to itself, and others can lead to one place very often. */
	output = get_tle_by_resno(query->commandType == CMD_SELECT ? query->targetList
															   : query->returningList,
							  column);
	if (output == NULL || list_member_ptr(origins->visited, output))
		return;
	origins->visited = lappend(origins->visited, output);

	if (query->setOperations == NULL)
	{
		follow((Node *) output->expr, scope, origins);
		return;
	}
	foreach(cell, query->rtable)
		follow_output(&(Scope){lfirst_node(RangeTblEntry, cell)->subquery, .outer = scope}, column,
					  origins);
}

static Query *
view_query(Oid view)
{
	HeapTuple rule = SearchSysCacheCopy2(RULERELNAME, ObjectIdGetDatum(view),
										 CStringGetDatum(ViewSelectRuleName));
	bool isnull;

	if (!HeapTupleIsValid(rule))
		return NULL;
	return linitial(stringToNode(TextDatumGetCString(
		SysCacheGetAttr(RULERELNAME, rule, Anum_pg_rewrite_ev_action, &isnull))));
}

/* Returns false for a column that is known already: views and foreign keys can form circles. */
bool
add_origin(Origins *origins, Oid table, AttrNumber column)
{
	const ListCell *known_table;
	const ListCell *known_column;

	forboth(known_table, origins->tables, known_column, origins->columns)
	{
		if (lfirst_oid(known_table) == table && lfirst_int(known_column) == column)
			return false;
	}
	origins->tables = lappend_oid(origins->tables, table);
	origins->columns = lappend_int(origins->columns, column);
	return true;
}

static ArrayType *
key_columns(HeapTuple constraint, Relation catalog, int attribute)
{
	bool isnull;

	return DatumGetArrayTypeP(heap_getattr(constraint, attribute, catalog->rd_att, &isnull));
}

/* Add the columns that this one refers to by a foreign key. */
void
add_referenced_origins(Origins *origins, Oid table, AttrNumber column)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_constraint_conrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	scan = systable_beginscan(catalog, ConstraintRelidTypidNameIndexId, true, NULL, 1, &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_constraint constraint = (Form_pg_constraint) GETSTRUCT(tuple);
		ArrayType *from;
		ArrayType *to;

		/* A key to a partitioned table has a copy for each partition, which is not local. */
		if (constraint->contype != CONSTRAINT_FOREIGN ||
			(!constraint->conislocal && get_rel_relispartition(constraint->confrelid)))
			continue;
		from = key_columns(tuple, catalog, Anum_pg_constraint_conkey);
		to = key_columns(tuple, catalog, Anum_pg_constraint_confkey);
		for (int i = 0; i < ARR_DIMS(from)[0]; i++)
		{
			if (((int16 *) ARR_DATA_PTR(from))[i] == column)
				add_origin(origins, constraint->confrelid, ((int16 *) ARR_DATA_PTR(to))[i]);
		}
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

static void
follow_cte(const RangeTblEntry *entry, AttrNumber column, const Scope *scope, Origins *origins)
{
	const ListCell *cell;

	scope = scope_above(scope, entry->ctelevelsup);
	foreach(cell, scope != NULL ? scope->query->cteList : NIL)
	{
		const CommonTableExpr *cte = lfirst(cell);

		if (strcmp(cte->ctename, entry->ctename) == 0)
			follow_output(&(Scope){(Query *) cte->ctequery, .outer = scope}, column, origins);
	}
}

static void
follow_column(const Var *var, const Scope *scope, Origins *origins)
{
	const RangeTblEntry *entry;
	const ListCell *cell;

	scope = scope_above(scope, var->varlevelsup);
	entry = scope != NULL ? nth_or_null(scope->query->rtable, (int) var->varno) : NULL;
	if (entry == NULL || var->varattno <= 0)
		return;

	switch (entry->rtekind)
	{
		case RTE_RELATION:
			if (add_origin(origins, entry->relid, var->varattno) &&
				(entry->relkind == RELKIND_VIEW || entry->relkind == RELKIND_MATVIEW))
				follow_output(&(Scope){view_query(entry->relid)}, var->varattno, origins);
			break;
		case RTE_SUBQUERY:
			follow_output(&(Scope){entry->subquery, .outer = scope}, var->varattno, origins);
			break;
		case RTE_CTE:
			follow_cte(entry, var->varattno, scope, origins);
			break;
		case RTE_JOIN:
			follow(nth_or_null(entry->joinaliasvars, var->varattno), scope, origins);
			break;
		case RTE_VALUES:
			foreach(cell, entry->values_lists)
				follow(nth_or_null(lfirst(cell), var->varattno), scope, origins);
			break;
		case RTE_FUNCTION:
			if (list_length(entry->functions) == 1 && var->varattno == 1)
				follow(linitial_node(RangeTblFunction, entry->functions)->funcexpr, scope, origins);
			break;
		default:
			follow(nth_or_null(grouping_expressions(entry), var->varattno), scope, origins);
			break;
	}
}

static void
follow_subplan(const SubPlan *plan, const Scope *scope, Origins *origins)
{
	const PlannerInfo *root =
		scope->root != NULL ? nth_or_null(scope->root->glob->subroots, plan->plan_id) : NULL;

	if (root != NULL && plan->subLinkType == EXPR_SUBLINK)
		follow_output(&(Scope){root->parse, root, scope}, 1, origins);
}

/* The planner puts a parameter in place of a subquery, and of a column of an outer query. */
static void
follow_parameter(int number, const Scope *scope, Origins *origins)
{
	for (; scope != NULL && scope->root != NULL; scope = scope->outer)
	{
		const ListCell *cell;

		foreach(cell, scope->root->init_plans)
		{
			if (list_member_int(lfirst_node(SubPlan, cell)->setParam, number))
				follow_subplan(lfirst(cell), scope, origins);
		}
		foreach(cell, scope->root->plan_params)
		{
			if (lfirst_node(PlannerParamItem, cell)->paramId == number)
				follow(lfirst_node(PlannerParamItem, cell)->item, scope, origins);
		}
	}
}

static bool
is_min_or_max(const Aggref *call)
{
	const char *name = get_func_name(call->aggfnoid);

	return name != NULL && (strcmp(name, "min") == 0 || strcmp(name, "max") == 0);
}

static bool
makes_range(const FuncExpr *call)
{
	return call->funcid == F_INT8RANGE_INT8_INT8 || call->funcid == F_INT8RANGE_INT8_INT8_TEXT;
}

/* The expression, or list of them, whose value this node hands on; or NULL. */
static void *
source_of(Node *node)
{
	switch (nodeTag(node))
	{
		case T_RelabelType:
			return ((RelabelType *) node)->arg;
		case T_CoerceToDomain:
			return ((CoerceToDomain *) node)->arg;
		case T_NamedArgExpr:
			return ((NamedArgExpr *) node)->arg;
		case T_TargetEntry:
			return ((TargetEntry *) node)->expr;
		case T_CoalesceExpr:
			return ((CoalesceExpr *) node)->args;
		case T_MinMaxExpr:
			return ((MinMaxExpr *) node)->args;
		case T_ArrayExpr:
			return ((ArrayExpr *) node)->elements;
		case T_CaseExpr:
			return list_make2(((CaseExpr *) node)->args, ((CaseExpr *) node)->defresult);
		case T_CaseWhen:
			return ((CaseWhen *) node)->result;
		case T_Aggref:
			return is_min_or_max((Aggref *) node) ? ((Aggref *) node)->args : NULL;
		case T_FuncExpr:
			return makes_range((FuncExpr *) node) ? ((FuncExpr *) node)->args : NULL;
		default:
			return NULL;
	}
}

/* The planner has made one constant of a range whose ends were constant. */
static void
add_range_ends(const Const *range, Origins *origins)
{
	RangeBound ends[2];
	bool empty;

	range_deserialize(lookup_type_cache(INT8RANGEOID, TYPECACHE_RANGE_INFO),
					  DatumGetRangeTypeP(range->constvalue), &ends[0], &ends[1], &empty);
	for (size_t i = 0; i < lengthof(ends); i++)
		origins->expressions =
			lappend(origins->expressions,
					makeConst(INT8OID, -1, InvalidOid, sizeof(int64), ends[i].val,
							  empty || ends[i].infinite, FLOAT8PASSBYVAL));
}

static void
follow(Node *node, const Scope *scope, Origins *origins)
{
	const ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (node == NULL || scope == NULL)
		return;

	if (IsA(node, FuncExpr) || IsA(node, Const))
		origins->expressions = lappend(origins->expressions, node);

	if (IsA(node, List))
	{
		foreach(cell, (List *) node)
			follow(lfirst(cell), scope, origins);
	}
	else if (IsA(node, Const) && exprType(node) == INT8RANGEOID && !((Const *) node)->constisnull)
		add_range_ends((Const *) node, origins);
	else if (IsA(node, Var))
		follow_column((Var *) node, scope, origins);
	else if (IsA(node, PlaceHolderVar))
		follow((Node *) ((PlaceHolderVar *) node)->phexpr,
			   scope_above(scope, ((PlaceHolderVar *) node)->phlevelsup), origins);
	else if (IsA(node, SubLink) && ((SubLink *) node)->subLinkType == EXPR_SUBLINK)
		follow_output(&(Scope){(Query *) ((SubLink *) node)->subselect, .outer = scope}, 1,
					  origins);
	else if (IsA(node, SubPlan))
		follow_subplan((SubPlan *) node, scope, origins);
	else if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		follow_parameter(((Param *) node)->paramid, scope, origins);
	else
		follow(source_of(node), scope, origins);
}

Origins
find_origins(Node *expression, const Scope *scope)
{
	Origins origins = {NIL};

	follow(expression, scope, &origins);
	return origins;
}
