/*
 * timeless_values.c
 *		Proving that a column holds no values without a time.
 *
 * We state what would be proof, and ask the server's prover whether it follows
 * from the query's conditions or from the constraints.  The difference is that a
 * CHECK also passes when it is NULL.  CHECK (uuid_extract_version(id) = 7) thus
 * lets in the nil UUID, and every other that has no version and so no time.
 *
 * A CHECK that is NOT VALID says nothing of the older rows, and a parent's NO
 * INHERIT one says nothing of its children's.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/query/query.h"

typedef struct Facts
{
	List *certain;	/* true in every row */
	List *unbroken; /* true or NULL in every row */
} Facts;

/* In the form that the query's own conditions have by now, so that the two can be compared. */
static List *
simplify_check(Node *check)
{
	List *parts = make_ands_implicit((Expr *) check);
	List *checks = NIL;
	ListCell *cell;

	foreach(cell, parts)
	{
		Expr *part = (Expr *) simplify_stored(lfirst(cell));

		checks = list_concat(checks, make_ands_implicit(canonicalize_qual(part, true)));
	}
	return checks;
}

static Node *
table_checks(Oid table, const List *members, Oid inheritable_only)
{
	Relation relation = table_open(table, NoLock);
	const TupleConstr *constraints = relation->rd_att->constr;
	List *stored = NIL;
	List *checks = NIL;
	ListCell *cell;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		const ConstrCheck *check = &constraints->check[i];

		if (check->ccvalid && !(inheritable_only && check->ccnoinherit))
			stored = lappend(stored, stringToNode(check->ccbin));
	}
	table_close(relation, NoLock);

	foreach(cell, stored)
		checks = list_concat(checks, simplify_check(lfirst(cell)));
	return (Node *) checks;
}

/* Put the column in the place of VALUE. */
static Node *
fill_in_value(Node *node, void *column)
{
	if (node != NULL && IsA(node, CoerceToDomainValue))
		return (Node *) relabel_as(copyObject((Expr *) column), exprType(node));
	return expression_tree_mutator(node, AS_MUTATOR(fill_in_value), column);
}

/* The type cache has these too, but does not tell the valid ones from the rest. */
static List *
domain_checks(Oid domain, Var *column)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	List *checks = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_constraint_contypid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(domain));
	scan = systable_beginscan(catalog, ConstraintTypidIndexId, true, NULL, 1, &key);

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		const FormData_pg_constraint *constraint = (Form_pg_constraint) GETSTRUCT(tuple);
		bool isnull;
		Datum stored = heap_getattr(tuple, Anum_pg_constraint_conbin, catalog->rd_att, &isnull);

		if (constraint->contype == CONSTRAINT_CHECK && constraint->convalidated && !isnull)
			checks =
				list_concat(checks,
							simplify_check(
								fill_in_value(stringToNode(TextDatumGetCString(stored)), column)));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return checks;
}

/* The type that a domain is directly based on; InvalidOid for any other type. */
static Oid
underlying_type(Oid type)
{
	return GetSysCacheOid1(TYPEOID, Anum_pg_type_typbasetype, ObjectIdGetDatum(type));
}

/* The table's constraints, and those of the column's domain.  Each is true or NULL in every row. */
static List *
passed_checks(PlannerInfo *root, const RelOptInfo *rel, Var *column)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	Oid type = column->vartype;
	Oid underlying;
	List *checks;

	if (entry->rtekind != RTE_RELATION)
		return NIL;

	checks = (List *) survey(table_checks, entry->relid, false, has_members(root, rel));
	ChangeVarNodes((Node *) checks, 1, (int) rel->relid, 0);

	for (; OidIsValid(underlying = underlying_type(type)); type = underlying)
	{
		/* Dropping a domain's constraint changes no table, but must end this plan. */
		record_plan_type_dependency(root, type);
		checks = list_concat(checks, domain_checks(type, column));
	}
	return checks;
}

/* What must be true if a constraint has passed, as far as the prover cannot see that itself. */
static List *
certain_if_passed(Node *check)
{
	if (IsA(check, BooleanTest) && ((BooleanTest *) check)->booltesttype == IS_TRUE)
		return make_ands_implicit(((BooleanTest *) check)->arg);

	if (is_notclause(check) && IsA(get_notclausearg(check), DistinctExpr))
	{
		OpExpr *equality = (OpExpr *) copyObject(get_notclausearg(check));
		const Const *value = lsecond(equality->args);

		/* IS NOT DISTINCT FROM a value is "=", and the two share a struct. */
		NodeSetTag(equality, T_OpExpr);
		if (IsA(value, Const) && !value->constisnull)
			return list_make1(equality);
	}
	return NIL;
}

static bool
is_true(const Facts *facts, Expr *claim)
{
	return predicate_implied_by(list_make1(claim), facts->certain, false);
}

static bool
is_never_false(const Facts *facts, Expr *claim)
{
	return is_true(facts, claim) || predicate_implied_by(list_make1(claim), facts->unbroken, true);
}

static Expr *
version_of(const Subject *subject)
{
	return (Expr *) makeFuncExpr(CORE_UUID_VERSION, INT2OID, list_make1(subject->key), InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

static Expr *
is_of_own_version(const Subject *subject)
{
	Const *version = makeConst(INT2OID, -1, InvalidOid, sizeof(int16),
							   Int16GetDatum((int16) subject->format.uuid_version), false, true);

	return make_comparison(version_of(subject), BTEqualStrategyNumber, (Expr *) version);
}

static bool
proves_version(const Facts *facts, const Subject *subject)
{
	if (!OidIsValid(CORE_UUID_VERSION))
		return false;
	return is_true(facts, is_of_own_version(subject)) ||
		   (is_never_false(facts, is_of_own_version(subject)) &&
			is_never_false(facts, make_null_test(version_of(subject), IS_NOT_NULL)));
}

/* The rewrite's "id >= F_lower_bound(x)", which is NULL or a comparison with some real ID. */
static bool
is_lower_bound(const Subject *subject, const Node *fact)
{
	const OpExpr *op =
		(const OpExpr *) (IsA(fact, RestrictInfo) ? (Node *) ((const RestrictInfo *) fact)->clause
												  : fact);

	return IsA(op, OpExpr) && op->opfuncid == F_INT8GE && equal(linitial(op->args), subject->key) &&
		   IsA(lsecond(op->args), FuncExpr) &&
		   is_function_at(((FuncExpr *) lsecond(op->args))->funcid, subject->kind->lower_bound);
}

static bool
proves_not_negative(const Facts *facts, const Subject *subject)
{
	Const *zero =
		makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(0), false, FLOAT8PASSBYVAL);
	const ListCell *cell;

	foreach(cell, facts->certain)
	{
		if (is_lower_bound(subject, lfirst(cell)))
			return true;
	}
	return is_never_false(facts, make_comparison(subject->key, BTGreaterEqualStrategyNumber,
												 (Expr *) zero));
}

static int
rule_out(const Facts *facts, const Subject *subject, int places)
{
	List *has_time;

	if (facts->certain == NIL && facts->unbroken == NIL)
		return places;

	has_time = list_make3(make_null_test((Expr *) subject->call, IS_NOT_NULL),
						  make_null_test(subject->written, IS_NOT_NULL),
						  make_null_test((Expr *) subject->column, IS_NULL));

	/* A domain's constraint tests the value as the underlying type. */
	if (subject->key != (Expr *) subject->column)
		has_time = lappend(has_time, make_null_test(subject->key, IS_NULL));
	if (is_never_false(facts, make_orclause(has_time)))
		return 0;

	if ((places & TIMELESS_AMONG) && proves_version(facts, subject))
		places &= ~TIMELESS_AMONG;
	if ((places & TIMELESS_BELOW) && proves_not_negative(facts, subject))
		places &= ~TIMELESS_BELOW;
	return places;
}

/* For the server's extractor: do the facts prove a time for ours, which reads only version 7? */
static bool
proves_own_extractor(const Facts *facts, const Subject *subject)
{
	Subject ours = *subject;

	ours.written = make_call(subject->schema, "uuidv7_timestamp", subject->kind->timestamp,
							 list_make1(subject->key));
	ours.call = (FuncExpr *) ours.written;
	return ours.call != NULL && rule_out(facts, &ours, TIMELESS_AMONG) == 0;
}

static Facts
all_facts(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject)
{
	Facts facts = {.unbroken = passed_checks(root, rel, subject->column)};
	ListCell *cell;

	foreach(cell, facts.unbroken)
		facts.certain = list_concat(facts.certain, certain_if_passed(lfirst(cell)));
	facts.certain = list_concat(facts.certain, rel->baserestrictinfo);
	return facts;
}

/*
 * Those of the TIMELESS_ flags "of_interest" at which a scan of rel might return
 * a value that holds no time.  NULL is not counted as a value.
 */
int
timeless_places(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject, int of_interest)
{
	int places = format_timeless_places(&subject->format) & of_interest;
	Facts facts;

	if (places == 0)
		return 0;

	facts = all_facts(root, rel, subject);
	places = rule_out(&facts, subject, places);
	if (places != 0 && subject->call->funcid == CORE_UUIDV7_TIMESTAMP &&
		proves_own_extractor(&facts, subject))
		return 0;
	return places;
}

/* Is each of the column's UUIDs of the subject's version, or of none at all? */
bool
has_no_other_version(PlannerInfo *root, const RelOptInfo *rel, const Subject *subject)
{
	Facts facts = all_facts(root, rel, subject);

	return is_never_false(&facts, is_of_own_version(subject)) ||
		   proves_own_extractor(&facts, subject);
}
