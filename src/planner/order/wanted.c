/*
 * wanted.c
 *		When the order of an ID is the order of its time, and who wants that.
 *
 * A greater ID never holds an earlier time.  So a key (..., id) is truthfully also
 * a key (..., t, id), and we let the server work out what that one is good for.
 * The query is not changed, and so ties keep their meaning.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/uuid.h"

#include "planner/order/order.h"
#include "planner/query/query.h"
#include "types/btree_family.h"

/* Judged without the members for children, of which there can be thousands. */
static bool
may_hold_subject(PlannerInfo *root, const EquivalenceClass *class)
{
	const ListCell *cell;

	if (class->ec_has_const || class->ec_has_volatile)
		return false;

	foreach(cell, class->ec_members)
	{
		const EquivalenceMember *member = lfirst(cell);
		const Var *column = (const Var *) member->em_expr;

		if (member->em_is_child)
			break;
		if (member->em_datatype != TIMESTAMPTZOID)
			continue;

		/* A column of a UNION ALL can be anything in its members. */
		if (may_be_subject(root, member->em_expr) ||
			(IsA(column, Var) && planner_rt_fetch(column->varno, root)->rtekind == RTE_SUBQUERY))
			return true;
	}
	return false;
}

/* A list of WantedOrder, for the times of rel's IDs. */
List *
wanted_orders(PlannerInfo *root, const RelOptInfo *rel)
{
	List *orders = NIL;

	for (int i = -1; (i = bms_next_member(rel->eclass_indexes, i)) >= 0;)
	{
		EquivalenceClass *class = list_nth(root->eq_classes, i);
		EquivalenceMemberIterator members;
		const EquivalenceMember *member;
		WantedOrder order = {.class = class};

		if (!may_hold_subject(root, class))
			continue;

		setup_eclass_member_iterator(&members, class, rel->relids);
		while ((member = eclass_member_iterator_next(&members)) != NULL)
		{
			if (bms_equal(member->em_relids, rel->relids) &&
				match_subject(root, rel, member->em_expr, &order.subject))
				orders = lappend(orders, memcpy(palloc(sizeof(order)), &order, sizeof(order)));
		}
	}
	return orders;
}

static bool
family_sorts_like(Oid family, Oid type)
{
	return get_op_opfamily_strategy(comparison_operator(type, BTLessStrategyNumber), family) ==
		   BTLessStrategyNumber;
}

/*
 * Are rel's rows in the order of the time, if a btree family has sorted them by
 * the ID?  A value with no time has a NULL time, so it spoils the order unless it
 * lies next to the NULLs.
 */
bool
id_order_is_time_order(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject, Oid family,
					   bool nulls_are_high)
{
	if (!family_sorts_like(family, exprType((Node *) subject->key)) &&
		!(subject->format.width == UUID_LEN && family_sorts_like(family, UUIDOID)))
		return false;
	return timeless_places(root, rel, subject, nulls_are_high ? ~TIMELESS_ABOVE : ~0) == 0;
}

bool
has_wanted_order(const List *pathkeys, const WantedOrder *order)
{
	const ListCell *cell;

	foreach(cell, pathkeys)
	{
		if (((const PathKey *) lfirst(cell))->pk_eclass == order->class)
			return true;
	}
	return false;
}
