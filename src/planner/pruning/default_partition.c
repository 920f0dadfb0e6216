/*
 * default_partition.c
 *		Keeping our bounds away from two bugs in the server's partition pruning.
 *
 * Both lose the DEFAULT partition of a table partitioned by range.  A query that is
 * right without the rewrite must be right with it on every server.
 *
 * 1. An AND that has "key IS NOT NULL" and no comparison of the key loses it when
 *	  combined with a comparison from elsewhere, such as inside an OR.  max(id)
 *	  adds such a test by itself.  We write it as "key >= the smallest value".
 *	  The releases of August 2026 fixed this (commit 709dfd27f).
 *
 * 2. A comparison of a later key column loses it if the nearest partition bound
 *	  has MINVALUE or MAXVALUE in that column.  We hide that column from pruning.
 *	  18.6 still has this; 15.20 and 19 do not.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "partitioning/partbounds.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "planner/pruning/pruning.h"
#include "planner/query/query.h"

/* The library may have been built against another minor release. */
static int
running_minor_version(void)
{
	static int version;

	if (version == 0)
		version = pg_strtoint32(GetConfigOption("server_version_num", false, false));
	return version % 10000;
}

bool
loses_default_by_null_test(void)
{
	return running_minor_version() < NULL_TEST_PRUNING_FIXED_IN;
}

static bool
loses_default_by_open_bound(void)
{
	return running_minor_version() < OPEN_BOUND_PRUNING_FIXED_IN;
}

/* NULL if IDs are not kept in this type. */
static Const *
smallest_value(Oid type)
{
	if (type == INT8OID)
		return makeConst(type, -1, InvalidOid, sizeof(int64), Int64GetDatum(PG_INT64_MIN), false,
						 FLOAT8PASSBYVAL);
	if (type != UUIDOID && (get_typlen(type) <= 0 || kind_of_type(type) == NULL))
		return NULL;
	return makeConst(type, -1, InvalidOid, get_typlen(type), PointerGetDatum(palloc0(ID_MAX_WIDTH)),
					 false, false);
}

static bool
can_hold_ids(const Expr *key)
{
	return smallest_value(getBaseType(exprType((const Node *) key))) != NULL;
}

static Expr *
replace_not_null_test(const Place *place, NullTest *test)
{
	Var *column = (Var *) strip_relabels(test->arg);
	Const *smallest;

	if (test->nulltesttype != IS_NOT_NULL || !IsA(column, Var) ||
		column->varno != place->rel->relid)
		return (Expr *) test;

	smallest = smallest_value(getBaseType(column->vartype));
	if (smallest == NULL)
		return (Expr *) test;
	return label_added(make_comparison(relabel_as((Expr *) column, smallest->consttype),
									   BTGreaterEqualStrategyNumber, (Expr *) smallest));
}

/* An Editor, against the first bug. */
static List *
replace_not_null_tests(const Place *place, List *conditions)
{
	List *result = NIL;
	bool changed = false;
	ListCell *cell;

	check_stack_depth();
	foreach(cell, conditions)
	{
		Expr *clause = lfirst(cell);

		if (IsA(clause, NullTest))
			clause = replace_not_null_test(place, (NullTest *) clause);
		else if (is_andclause(clause) || is_orclause(clause))
		{
			const BoolExpr *whole = (BoolExpr *) clause;
			List *args = replace_not_null_tests(place, whole->args);

			if (args != whole->args)
				clause = makeBoolExpr(whole->boolop, args, -1);
		}
		result = lappend(result, clause);
		changed |= clause != lfirst(cell);
	}
	return changed ? result : conditions;
}

/* Is there a bound with a value in its first column, and MINVALUE or MAXVALUE in this one? */
static bool
has_open_bound(PartitionBoundInfo bounds, int column)
{
	for (int i = 0; i < bounds->ndatums; i++)
	{
		if (bounds->kind[i][0] == PARTITION_RANGE_DATUM_VALUE &&
			bounds->kind[i][column] != PARTITION_RANGE_DATUM_VALUE)
			return true;
	}
	return false;
}

static bool
has_ranges_and_default(const RelOptInfo *rel)
{
	return rel->boundinfo != NULL && rel->boundinfo->strategy == PARTITION_STRATEGY_RANGE &&
		   partition_bound_has_default(rel->boundinfo);
}

/* From now on, nothing is pruned by this column of the partition key. */
void
hide_key_column(RelOptInfo *rel, int column)
{
	Oid type = exprType(linitial(rel->partexprs[column]));

	/* No query can write this typmod, so no condition or GROUP BY will match the column. */
	rel->partexprs[column] = list_make1(makeNullConst(type, -2, InvalidOid));
}

/*
 * Against the first bug, in the subquery of min(x) or max(x).  That adds "x IS NOT NULL",
 * and replace_not_null_tests() can make the test safe only for a column that can hold IDs.
 */
static void
hide_keys_that_hold_no_id(RelOptInfo *rel)
{
	if (!has_ranges_and_default(rel))
		return;

	for (int i = 0; i < rel->part_scheme->partnatts; i++)
	{
		Expr *key = linitial(rel->partexprs[i]);

		if (!IsA(key, Var) || !can_hold_ids(key))
			hide_key_column(rel, i);
	}
}

bool
has_added_bound(PlannerInfo *root, const RelOptInfo *rel, const List *conditions)
{
	const ListCell *cell;

	check_stack_depth();
	foreach(cell, conditions)
	{
		Node *clause = lfirst(cell);

		if (IsA(clause, RestrictInfo))
			clause = (Node *) ((RestrictInfo *) clause)->clause;
		if (IsA(clause, BoolExpr)
				? has_added_bound(root, rel, ((BoolExpr *) clause)->args)
				: is_added(clause) && bms_is_member((int) rel->relid, pull_varnos(root, clause)))
			return true;
	}
	return false;
}

/* An Editor that reports a change, but makes none, if it sees one of our bounds. */
static List *
notice_bounds(const Place *place, List *conditions)
{
	return has_added_bound(place->root, place->rel, conditions) ? list_copy(conditions)
																: conditions;
}

/* Will the relation be handed bounds that we made for it, or for a relation above it? */
static bool
will_have_bounds(PlannerInfo *root, RelOptInfo *rel)
{
	if (edit_query_conditions(root, rel, notice_bounds))
		return true;
	while ((rel = parent_of(root, rel)) != NULL)
	{
		if (has_added_bound(root, rel, rel->baserestrictinfo) ||
			has_added_bound(root, rel, rel->joininfo))
			return true;
	}
	return false;
}

static void
avoid_null_tests(PlannerInfo *root, RelOptInfo *rel)
{
	edit_coming_conditions(root, rel, replace_not_null_tests);

	/* A table that is itself a partition is also pruned by its own constraint. */
	if (has_ranges_and_default(rel))
		rel->partition_qual =
			replace_not_null_tests(&(Place){.root = root, .rel = rel}, rel->partition_qual);
}

static void
avoid_open_bounds(RelOptInfo *rel)
{
	for (int i = 1; has_ranges_and_default(rel) && i < rel->part_scheme->partnatts; i++)
	{
		if (can_hold_ids(linitial(rel->partexprs[i])) && has_open_bound(rel->boundinfo, i))
			hide_key_column(rel, i);
	}
}

/* Call this when a partitioned table has been opened, and its conditions rewritten. */
void
protect_default_partition(PlannerInfo *root, RelOptInfo *rel)
{
	bool for_min_max;

	if (!loses_default_by_null_test() && !loses_default_by_open_bound())
		return;

	/* Our order lets min() and max() be planned as subqueries, and those test for NULL. */
	for_min_max = serves_min_max_of_time(root);
	if (!for_min_max && !will_have_bounds(root, rel))
		return;

	if (loses_default_by_null_test())
		avoid_null_tests(root, rel);
	if (loses_default_by_open_bound())
		avoid_open_bounds(rel);
	if (loses_default_by_null_test() && for_min_max)
		hide_keys_that_hold_no_id(rel);
}
