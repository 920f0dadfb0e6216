/*
 * ulid_equals_uuid.c
 *		Equality between a ulid and a uuid.
 *
 * Queries compare the two with uuid's operators.  ulid's operator families also
 * need cross-type ones, named ~=~ and so on, and a foreign key from a uuid column
 * to a ulid key picks those up.  Its cascades search the uuid column, whose index
 * does not know ~=~, so turn that into the built-in equality.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "nodes/supportnodes.h"

#include "planner/query/query.h"

PG_FUNCTION_INFO_V1(ksid_mixed_eq_support);
Datum
ksid_mixed_eq_support(PG_FUNCTION_ARGS)
{
	const Node *request = (const Node *) PG_GETARG_POINTER(0);
	const List *args;

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);

	args = ((const SupportRequestSimplify *) request)->fcall->args;
	PG_RETURN_POINTER(
		make_comparison(relabel_as(linitial(args), UUIDOID), BTEqualStrategyNumber, lsecond(args)));
}
