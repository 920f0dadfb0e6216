/*
 * uuid_class.c
 *		Searching a ulid column through an index that has a class for uuid.
 *
 * A ulid is binary-coercible to uuid, so a ulid column can have such an index:
 * one that named its class before the column's type was changed, or a GiST or
 * GIN index made before ulid had classes of its own.  That class does not know
 * ulid's operators, so the planner asks this support function for a condition
 * that it does know.  The two types order their bytes alike, so uuid's operator
 * of the same name is an exact substitute.
 *
 * The planner does not ask about "= ANY".
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"

#include "index/uuid_class.h"
#include "types/btree_family.h"

/* uuid's counterpart of one of ulid's five btree operators, or else InvalidOid. */
static Oid
uuid_counterpart(Oid opno)
{
	Oid left;
	Oid right;

	op_input_types(opno, &left, &right);
	return comparison_operator(UUIDOID, comparison_strategy(opno, left));
}

/* The same for any of the six: btree does not know "<>", but it knows its negator. */
static Oid
uuid_operator(Oid opno)
{
	Oid result = uuid_counterpart(opno);

	if (!OidIsValid(result) && OidIsValid(get_negator(opno)))
		result = get_negator(uuid_counterpart(get_negator(opno)));
	return result;
}

static Expr *
as_uuid(Node *expr)
{
	return (Expr *) applyRelabelType(expr, UUIDOID, -1, InvalidOid, COERCE_IMPLICIT_CAST, -1,
									 false);
}

static List *
index_conditions(SupportRequestIndexCondition *request)
{
	const OpExpr *clause = (OpExpr *) request->node;
	Oid opno;
	Expr *condition;

	if (!is_opclause(clause) || request->index->opcintype[request->indexcol] != UUIDOID)
		return NIL;

	/* An index condition has the indexed column on its left. */
	opno = uuid_operator(clause->opno);
	if (request->indexarg == 1)
		opno = get_commutator(opno);
	if (!op_in_opfamily(opno, request->opfamily))
		return NIL;

	condition =
		make_opclause(opno, BOOLOID, false, as_uuid(list_nth(clause->args, request->indexarg)),
					  as_uuid(list_nth(clause->args, 1 - request->indexarg)), InvalidOid,
					  InvalidOid);
	set_opfuncid((OpExpr *) condition);
	request->lossy = false;
	return list_make1(condition);
}

/* The answer to any planner support request about one of ulid's comparisons. */
List *
uuid_class_support(Node *request)
{
	if (!IsA(request, SupportRequestIndexCondition))
		return NIL;
	return index_conditions((SupportRequestIndexCondition *) request);
}
