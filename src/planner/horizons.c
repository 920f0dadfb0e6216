/*
 * horizons.c
 *		Refusing to compare a horizon with a column that it cannot cover.
 *
 * This runs once a statement has been planned, when views and SQL functions have been
 * expanded and partitions pruned.  It follows both sides of a comparison through
 * subqueries and WITH.  A horizon that was fetched earlier cannot be recognised, so
 * ksid_check() reports such columns too.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "feed/stamp.h"
#include "feed/statement.h"
#include "formats/column_default.h"
#include "formats/coverage.h"
#include "planner/horizons.h"
#include "planner/query/query.h"

#define STAMP_HINT "Compare it with a column that the trigger ksid_stamp() sets on this server."

/* An expression, and the query whose Vars and Params it uses. */
typedef struct Source
{
	PlannerInfo *root;
	Node *expression;
} Source;

typedef struct Search
{
	PlannerInfo *root;
	const IdKind *horizon;
	List *visited; /* a WITH query's output can be reached in exponentially many ways */
} Search;

/* The walk through one query's comparisons. */
typedef struct Walk
{
	PlannerInfo *root;
	bool compares_by_order;
} Walk;

/* A column's comparison, with what its parents pass down to their members. */
typedef struct Comparison
{
	const IdKind *horizon;
	bool subscribed;
	bool stamped;
	Oid uncovered; /* a row gets the default of the partitioned table that it came through */
} Comparison;

static create_upper_paths_hook_type previous_upper_hook;

/* This is called for each of our calls that is simplified, which is in time to watch the plan. */
void
notice_horizon(FuncExpr *call)
{
	if (!connection_follows && call->funcresulttype != TIMESTAMPTZOID &&
		call->funcresulttype != BOOLOID && read_horizon_call((Node *) call) != NULL)
		start_following();
}

static Source
output_of(PlannerInfo *root, AttrNumber column)
{
	const TargetEntry *target = NULL;

	if (root != NULL)
		target = get_tle_by_resno(root->parse->returningList != NIL ? root->parse->returningList
																	: root->parse->targetList,
								  column);
	return (Source){root, target != NULL ? (Node *) target->expr : NULL};
}

static PlannerInfo *
subplan_root(const PlannerInfo *root, int plan_id)
{
	return plan_id > 0 ? list_nth(root->glob->subroots, plan_id - 1) : NULL;
}

static PlannerInfo *
with_query_root(const PlannerInfo *root, const RangeTblEntry *entry)
{
	for (Index up = entry->ctelevelsup; up > 0; up--)
		root = root->parent_root;
	for (int i = 0; i < list_length(root->cte_plan_ids) && !entry->self_reference; i++)
	{
		if (strcmp(list_nth_node(CommonTableExpr, root->parse->cteList, i)->ctename,
				   entry->ctename) == 0)
			return subplan_root(root, list_nth_int(root->cte_plan_ids, i));
	}
	return NULL;
}

static const RelOptInfo *
relation_of(const PlannerInfo *root, const Var *var)
{
	return var->varlevelsup == 0 && var->varattno > 0 && (int) var->varno > 0 &&
				   (int) var->varno < root->simple_rel_array_size
			   ? root->simple_rel_array[var->varno]
			   : NULL;
}

/* What another query computes for this node.  The expression is NULL if none does. */
static Source
source_of(PlannerInfo *root, const Node *node)
{
	const RelOptInfo *rel = IsA(node, Var) ? relation_of(root, (const Var *) node) : NULL;
	const RangeTblEntry *entry = rel != NULL ? root->simple_rte_array[rel->relid] : NULL;
	ListCell *cell;

	if (entry != NULL && entry->rtekind == RTE_SUBQUERY)
		return output_of(rel->subroot, ((const Var *) node)->varattno);
	if (entry != NULL && entry->rtekind == RTE_CTE)
		return output_of(with_query_root(root, entry), ((const Var *) node)->varattno);
	if (entry != NULL && entry->rtekind == RTE_FUNCTION && list_length(entry->functions) == 1)
		return (Source){root, linitial_node(RangeTblFunction, entry->functions)->funcexpr};
	if (IsA(node, SubPlan))
		return output_of(subplan_root(root, ((const SubPlan *) node)->plan_id), 1);

	for (; IsA(node, Param) && ((const Param *) node)->paramkind == PARAM_EXEC && root != NULL;
		 root = root->parent_root)
	{
		foreach(cell, root->init_plans)
		{
			const SubPlan *plan = lfirst(cell);

			if (plan->subLinkType == EXPR_SUBLINK &&
				list_member_int(plan->setParam, ((const Param *) node)->paramid))
				return output_of(subplan_root(root, plan->plan_id), 1);
		}
	}
	return (Source){0};
}

static bool
finds_horizon(Node *node, Search *search)
{
	PlannerInfo *root = search->root;
	Source source;

	/* A horizon that is only compared with something does not pass its value on. */
	if (node == NULL || (IsA(node, OpExpr) && ((OpExpr *) node)->opresulttype == BOOLOID))
		return false;
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (IsA(node, FuncExpr) && (search->horizon = read_horizon_call(node)) != NULL)
		return true;

	source = source_of(root, node);
	if (source.expression == NULL)
		return expression_tree_walker(node, AS_WALKER(finds_horizon), search);
	if (list_member_ptr(search->visited, source.expression))
		return false;

	search->visited = lappend(search->visited, source.expression);
	search->root = source.root;
	(void) finds_horizon(source.expression, search);
	search->root = root;
	return search->horizon != NULL;
}

static void
refuse(Relation table, AttrNumber column, const IdKind *horizon, const char *detail,
	   const char *hint)
{
	ereport(ERROR,
			errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("%s_horizon() does not cover column \"%s\" of relation \"%s\"", horizon->name,
				   get_attname(RelationGetRelid(table), column, false),
				   RelationGetRelationName(table)),
			errdetail_internal("%s A reader could pass over rows.", detail),
			errhint("%s", hint));
}

static void
check_table(Relation table, AttrNumber column, const Trigger *stamp, Comparison comparison)
{
	const IdKind *horizon = comparison.horizon;

	if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
		refuse(table, column, horizon, "Its rows are committed on another server.",
			   "Read below a horizon on that server.");
	if (table->rd_rel->relkind == RELKIND_MATVIEW)
		refuse(table, column, horizon, "Its rows are those of its last refresh.",
			   "Read the table that it is made from.");

	if (stamp != NULL)
	{
		if (!shares_millisecond_horizon(horizon))
			refuse(table, column, horizon, "It is set by ksid_stamp().",
				   "Use ulid_horizon() or uuidv7_horizon().");
		if (comparison.subscribed && stamp->tgenabled == TRIGGER_FIRES_ON_ORIGIN)
			refuse(table, column, horizon,
				   "Its stamp does not fire for the rows of a subscription.",
				   "Use ALTER TABLE ... ENABLE ALWAYS TRIGGER.");
		return;
	}
	if (comparison.stamped)
		refuse(table, column, horizon, "It does not inherit its parent's stamp.", STAMP_HINT);
	if (comparison.subscribed)
		refuse(table, column, horizon, "A subscription brings IDs from another server.",
			   STAMP_HINT);

	if (OidIsValid(comparison.uncovered))
		refuse(
			table, column, horizon,
			psprintf("Its default uses %s().", get_func_name(comparison.uncovered)),
			"Give the column the generator of this horizon as its default, or compare a column that the trigger ksid_stamp() sets.");
}

static void
check_column(PlannerInfo *root, Node *expression, Comparison comparison)
{
	const Var *var = expression != NULL ? (Var *) strip_relabels((Expr *) expression) : NULL;
	const RelOptInfo *rel = var != NULL && IsA(var, Var) ? relation_of(root, var) : NULL;
	const RangeTblEntry *entry;
	ListCell *cell;

	if (rel == NULL)
		return;
	check_stack_depth();
	entry = root->simple_rte_array[rel->relid];

	if (entry->rtekind == RTE_RELATION)
	{
		Relation table = relation_open(entry->relid, NoLock);
		const Trigger *stamp = stamp_of_column(table, var->varattno);

		comparison.subscribed |= is_subscribed(entry->relid);
		if (TupleDescAttr(RelationGetDescr(table), var->varattno - 1)->attidentity)
			comparison.uncovered = F_NEXTVAL;
		if (!OidIsValid(comparison.uncovered))
			comparison.uncovered =
				uncovered_generator(entry->relid, var->varattno, comparison.horizon);
		if (!entry->inh && entry->relkind != RELKIND_PARTITIONED_TABLE)
			check_table(table, var->varattno, stamp, comparison);
		comparison.stamped |= stamp != NULL;
		relation_close(table, NoLock);
	}
	else if (!entry->inh)
	{
		Source source = source_of(root, (const Node *) var);

		check_column(source.root, source.expression, comparison);
	}

	foreach(cell, entry->inh ? root->append_rel_list : NIL)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == rel->relid)
			check_column(root, list_nth(member->translated_vars, var->varattno - 1), comparison);
	}
}

static void
check_operands(Walk *walk, Oid opno, Node *left, Node *right)
{
	const char *name = get_opname(opno);
	PlannerInfo *root = walk->root;
	Search search = {root};

	/* Operators between ulid and uuid have names such as ~<~. */
	if (name == NULL || (strchr(name, '<') == NULL) == (strchr(name, '>') == NULL))
		return;
	walk->compares_by_order = true;
	if (finds_horizon(right, &search))
		check_column(root, left, (Comparison){search.horizon});
	else if (finds_horizon(left, &search))
		check_column(root, right, (Comparison){search.horizon});
}

static bool
check_comparisons(Node *node, Walk *walk)
{
	if (node == NULL || IsA(node, Query))
		return false;
	if (IsA(node, OpExpr) && list_length(((OpExpr *) node)->args) == 2)
	{
		const OpExpr *comparison = (OpExpr *) node;

		check_operands(walk, comparison->opno, linitial(comparison->args),
					   lsecond(comparison->args));
	}
	else if (IsA(node, RowCompareExpr))
	{
		const RowCompareExpr *comparison = (RowCompareExpr *) node;

		check_operands(walk, linitial_oid(comparison->opnos), linitial(comparison->largs),
					   linitial(comparison->rargs));
	}
	return expression_tree_walker(node, AS_WALKER(check_comparisons), walk);
}

/* The top query, and every one below it that was planned on its own. */
static List *
queries_of_statement(PlannerInfo *top)
{
	List *queries = lcons(top, list_copy(top->glob->subroots));

	for (int i = 0; i < list_length(queries); i++)
	{
		const PlannerInfo *root = list_nth(queries, i);

		for (int index = 1; index < root->simple_rel_array_size; index++)
		{
			const RelOptInfo *rel = root->simple_rel_array[index];

			if (rel != NULL && rel->subroot != NULL)
				queries = lappend(queries, rel->subroot);
		}
	}
	return queries;
}

static void
upper_hook(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		   void *extra)
{
	if (unlikely(connection_follows) && stage == UPPERREL_FINAL && root->parent_root == NULL)
	{
		List *queries = queries_of_statement(root);
		Walk walk = {0};
		ListCell *cell;

		foreach(cell, queries)
		{
			walk.root = lfirst(cell);
			(void) query_tree_walker(walk.root->parse, AS_WALKER(check_comparisons), &walk,
									 QTW_IGNORE_RC_SUBQUERIES);
		}
		record_members(root->glob, walk.compares_by_order ? queries : NIL);
	}
	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
}

void
install_horizon_hook(void)
{
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_hook;
}
