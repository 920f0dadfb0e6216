/*
 * lookups.c
 *		Finding a row by a spelling of its ID.
 *
 * "ksid_public_id(p, id) = x" becomes "id = inverse(p, x)", which can use an
 * index on the ID.  So do typeid_from_uuid() and ulid_encode(), and "= ANY".
 * An ID has one spelling, and the inverse is NULL for all other text, so the two
 * conditions are true for the same rows.
 *
 * The first is kept beside the second if an index could use it too, or if it is a
 * list that the server has hashed.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog_function.h"
#include "planner/conditions/conditions.h"
#include "planner/conditions/lookups.h"
#include "spelling/spelling.h"
#include "types/btree_family.h"

/* Under an OR, each row that matches is also compared with every decoded ID of the list. */
#define MAX_LIST_UNDER_OR 100

/* "call = operand", or "call = ANY (operand)". */
typedef struct Lookup
{
	const Inverse *inverse;
	FuncExpr *call;
	Oid schema;	  /* where the extension's functions are */
	Expr *prefix; /* NULL if the spelling has none */
	Expr *key;	  /* the column of IDs, perhaps relabelled */
	Expr *operand;
	bool is_list;
	bool is_hashed; /* a constant list, which the server searches through a hash table */
} Lookup;

/* The two sides of an equality of strings, or NIL for any other condition. */
static List *
sides_of(const Node *clause)
{
	const OpExpr *op = (const OpExpr *) clause;
	const ScalarArrayOpExpr *any = (const ScalarArrayOpExpr *) clause;
	Oid function;
	Oid collation;

	if (!IsA(clause, OpExpr) && !(IsA(clause, ScalarArrayOpExpr) && any->useOr))
		return NIL;
	function = IsA(clause, OpExpr) ? op->opfuncid : any->opfuncid;
	if (function != F_TEXTEQ && function != F_TEXTEQNAME && function != F_NAMEEQTEXT)
		return NIL;

	/* Under a nondeterministic collation, other text can equal the spelling. */
	collation = exprInputCollation(clause);
	if (!OidIsValid(collation) || !get_collation_isdeterministic(collation))
		return NIL;
	return IsA(clause, OpExpr) ? op->args : any->args;
}

/* NULL unless the expression spells an ID. */
static const Inverse *
inverse_of(Expr *expr)
{
	const FuncExpr *call = (const FuncExpr *) strip_relabels(expr);
	PGFunction address;

	/* Asking for the address of just any function could load its library. */
	if (!IsA(call, FuncExpr) || !OidIsValid(get_func_support(call->funcid)))
		return NULL;

	address = function_address(call->funcid);
	for (const Inverse *inverse = inverses; inverse->spell != NULL; inverse++)
	{
		if (inverse->spell == address)
			return inverse;
	}
	return NULL;
}

/* A quick test, which most conditions fail. */
bool
may_be_lookup(Node *clause)
{
	const List *sides = sides_of(clause);

	return sides != NIL && (inverse_of(linitial(sides)) || inverse_of(lsecond(sides)));
}

/* A serial column is cast to bigint, but its index can be searched for a bigint as it is. */
static Expr *
without_widening(Expr *id)
{
	const FuncExpr *cast = (const FuncExpr *) id;

	if (IsA(id, FuncExpr) && (cast->funcid == F_INT8_INT4 || cast->funcid == F_INT8_INT2))
		return linitial(cast->args);
	return id;
}

/* Can an index scan of the relation work this out beforehand? */
static bool
is_known_before_scan(const Place *place, Expr *expr)
{
	return !bms_is_member((int) place->rel->relid, pull_varnos(place->root, (Node *) expr)) &&
		   !contain_volatile_functions((Node *) expr) && !contain_subplans((Node *) expr);
}

static bool
is_bad_prefix(const Expr *prefix)
{
	const Const *constant = (const Const *) prefix;
	const text *value;

	if (!IsA(prefix, Const) || constant->constisnull)
		return false;
	value = DatumGetTextPP(constant->constvalue);
	return typeid_check_prefix(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)).status != PARSE_OK;
}

/* A call that would be refused, for its prefix or its privileges, is left in the query to say so. */
static bool
match_lookup(const Place *place, Node *clause, int side, Lookup *lookup)
{
	const List *sides = sides_of(clause);
	const Var *column;

	if (sides == NIL || is_kept(clause, side) ||
		!(lookup->inverse = inverse_of(list_nth(sides, side))))
		return false;

	lookup->call = (FuncExpr *) strip_relabels(list_nth(sides, side));
	lookup->schema = get_func_namespace(lookup->call->funcid);
	lookup->prefix = list_length(lookup->call->args) > 1 ? linitial(lookup->call->args) : NULL;
	lookup->key = without_widening(llast(lookup->call->args));
	lookup->operand = list_nth(sides, 1 - side);
	lookup->is_list = IsA(clause, ScalarArrayOpExpr);
	lookup->is_hashed = lookup->is_list && OidIsValid(((ScalarArrayOpExpr *) clause)->hashfuncid);

	column = (const Var *) strip_relabels(lookup->key);
	return IsA(column, Var) && column->varno == place->rel->relid &&
		   is_known_before_scan(place, lookup->operand) &&
		   (lookup->prefix == NULL ||
			(is_known_before_scan(place, lookup->prefix) && !is_bad_prefix(lookup->prefix))) &&
		   plan_may_call(place->root, lookup->call->funcid);
}

static bool
is_callers_table(Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	const FormData_pg_class *form;
	bool is_callers;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", table);
	form = (Form_pg_class) GETSTRUCT(tuple);
	is_callers = form->relkind != RELKIND_VIEW && (form->relpersistence == RELPERSISTENCE_TEMP ||
												   is_member_of_role(GetUserId(), form->relowner));
	ReleaseSysCache(tuple);
	return is_callers;
}

/* A subquery is not planned yet, so its WITH, its sublinks and its functions may still be merged in. */
static bool
reads_callers_table(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->rtekind == RTE_RELATION &&
			   is_callers_table(((RangeTblEntry *) node)->relid);
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, AS_WALKER(reads_callers_table), NULL,
								 QTW_EXAMINE_RTES_BEFORE);
	if (IsA(node, FuncExpr) && ((FuncExpr *) node)->funcretset &&
		((FuncExpr *) node)->funcid >= FirstNormalObjectId)
		return true;
	return expression_tree_walker(node, AS_WALKER(reads_callers_table), NULL);
}

/*
 * A join can carry the decoded ID to any table of the query, except the one that
 * the spellings come from and the target of an INSERT.
 */
static bool
reaches_callers_table(PlannerInfo *root, const Lookup *lookup)
{
	const Query *query = root->parse;
	const ListCell *cell;
	int source = 0;

	(void) bms_get_singleton_member(pull_varnos(root, (Node *) lookup->operand), &source);
	foreach(cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);
		int rti = foreach_current_index(cell) + 1;

		if (reads_callers_table((Node *) entry->subquery, NULL))
			return true;
		if (entry->rtekind == RTE_RELATION && entry->relkind != RELKIND_COMPOSITE_TYPE &&
			rti != source && !(query->commandType == CMD_INSERT && rti == query->resultRelation) &&
			is_callers_table(entry->relid))
			return true;
	}
	return false;
}

/*
 * A role that designs a table can learn a decoded ID bit by bit, from which of
 * its partitions or pages are read.  So it must have the right to decode.
 */
static bool
could_reveal_id(PlannerInfo *root, const Lookup *lookup)
{
	const Expr *decoding;

	if (lookup->inverse->decoder == NULL)
		return false;
	root->glob->dependsOnRole = true;
	if (!reaches_callers_table(root, lookup))
		return false;

	decoding = make_call(lookup->schema, lookup->inverse->decoder_name, lookup->inverse->decoder,
						 list_make2(lookup->call, lookup->call));
	if (decoding == NULL)
		return true;

	/* So that a cached plan does not outlive the right. */
	record_plan_function_dependency(root, ((const FuncExpr *) decoding)->funcid);
	return false;
}

/* NULL if the database lacks the function. */
static Expr *
make_inverse(const Lookup *lookup)
{
	const Inverse *inverse = lookup->inverse;
	Node *operand = copyObject((Node *) lookup->operand);
	List *args = NIL;

	if (lookup->prefix != NULL)
		args = list_make1(copyObject(lookup->prefix));
	args = lappend(args, coerce_to_target_type(NULL, operand, exprType(operand),
											   lookup->is_list ? TEXTARRAYOID : TEXTOID, -1,
											   COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1));
	if (inverse->decoder != NULL)
		args = lappend(args, makeNullConst(INTERNALOID, PLANNER_PASS, InvalidOid));

	return make_call(lookup->schema, inverse->name,
					 lookup->is_list ? inverse->of_array : inverse->of_text, args);
}

/*
 * Search a ulid for a list of ulids, not of uuids.  When pruning by a list, the server
 * drops the column's cast, and then fails an assertion about the operator's type.
 */
static void
search_as_own_type(PlannerInfo *root, ScalarArrayOpExpr *any)
{
	Expr *column = strip_relabels(linitial(any->args));
	Oid type = getBaseType(exprType((Node *) column));
	Oid opno = comparison_operator(type, BTEqualStrategyNumber);
	Node *ids;

	if (type == UUIDOID || !OidIsValid(opno) || !plan_may_call(root, get_opcode(opno)))
		return;
	ids = coerce_to_target_type(NULL, lsecond(any->args), UUIDARRAYOID, get_array_type(type), -1,
								COERCION_ASSIGNMENT, COERCE_EXPLICIT_CAST, -1);
	if (ids == NULL)
		return;
	any->opno = opno;
	any->args = list_make2(relabel_as(column, type), eval_const_expressions(root, ids));
}

static Expr *
compare_key(PlannerInfo *root, const Lookup *lookup, Expr *ids)
{
	Expr *key = copyObject(lookup->key);
	Oid type = exprType((Node *) key);
	Oid opno = type == UUIDOID ? comparison_operator(UUIDOID, BTEqualStrategyNumber)
							   : get_opfamily_member(INTEGER_BTREE_FAM_OID, type, INT8OID,
													 BTEqualStrategyNumber);
	ScalarArrayOpExpr *any;

	if (!lookup->is_list)
		return make_opclause(opno, BOOLOID, false, key, ids, InvalidOid, InvalidOid);

	any = makeNode(ScalarArrayOpExpr);
	any->opno = opno;
	any->useOr = true;
	any->args = list_make2(key, ids);
	if (type == UUIDOID)
		search_as_own_type(root, any);
	return (Expr *) any;
}

/* Might an index on the spelling, or on the other side of a join, use the condition as written? */
static bool
has_a_use(const Place *place, const Lookup *lookup)
{
	Subject subject = {
		.written = (Expr *) lookup->call,
		.call = lookup->call,
		.column = (Var *) strip_relabels(lookup->key),
	};

	return (!lookup->is_list && may_be_keyed(place->root, lookup->operand)) ||
		   schema_uses_subject(place->root, place->rel, &subject);
}

static bool
is_better_left_alone(const Place *place, const Lookup *lookup)
{
	const Const *constant = (const Const *) lookup->operand;
	ArrayType *list;
	int length;

	if (!lookup->is_list || !IsA(constant, Const))
		return contain_var_clause((Node *) lookup->operand) && is_costly_to_join(place);

	/* The server sees for itself that a list of nothing finds nothing. */
	if (constant->constisnull)
		return true;
	list = DatumGetArrayTypeP(constant->constvalue);
	length = ArrayGetNItems(ARR_NDIM(list), ARR_DIMS(list));
	return length == 0 || (place->or_arms > 0 && length > MAX_LIST_UNDER_OR);
}

/* Returns the conditions to be ANDed in place of the clause, or NIL to leave it. */
List *
rewrite_lookup(const Place *place, Node *clause)
{
	Lookup lookup;
	int side = match_lookup(place, clause, 0, &lookup) ? 0 : 1;
	Expr *ids;
	Expr *condition;

	if (GROUPING_SETS_LOSE_ORDER && place->root->parse->groupingSets != NIL)
		return NIL;
	if ((side == 1 && !match_lookup(place, clause, 1, &lookup)) ||
		is_better_left_alone(place, &lookup) || !may_be_keyed(place->root, lookup.key) ||
		could_reveal_id(place->root, &lookup))
		return NIL;
	ids = make_inverse(&lookup);
	if (ids == NULL)
		return NIL;

	/* This folds an immutable inverse.  That of a public ID is stable, so EXPLAIN shows no ID. */
	ids = (Expr *) eval_const_expressions(place->root, (Node *) ids);
	condition = label_added(compare_key(place->root, &lookup, ids));
	fix_opfuncids((Node *) condition);

	if (lookup.is_hashed)
		*label_place((Node *) condition, 0) = LABEL_ADDED_FOR_INDEXES;
	else if (!has_a_use(place, &lookup))
		return list_make1(condition);
	return list_make2(label_kept(copyObject(clause), side), condition);
}

static bool
is_for_indexes(const RestrictInfo *restriction)
{
	return IsA(restriction->clause, ScalarArrayOpExpr) &&
		   ((ScalarArrayOpExpr *) restriction->clause)->location == LABEL_ADDED_FOR_INDEXES;
}

/* The list may be shared, so it is not changed. */
static List *
without_decoded_lists(List *restrictions)
{
	List *rest = NIL;
	const ListCell *cell;

	foreach(cell, restrictions)
	{
		if (!is_for_indexes(lfirst(cell)))
			rest = lappend(rest, lfirst(cell));
	}
	return rest;
}

static void
stop_index_scans_filtering(const List *paths)
{
	const ListCell *cell;

	foreach(cell, paths)
	{
		const IndexPath *path = lfirst(cell);

		if (IsA(path, IndexPath))
			path->indexinfo->indrestrictinfo =
				without_decoded_lists(path->indexinfo->indrestrictinfo);
	}
}

/*
 * Call this once the scans are made.  One that searches an index for a list of decoded
 * IDs has it by now.  Any other would compare each row with every ID of that list, which
 * is no constant and so cannot be hashed.  The list that was kept gives the same rows.
 */
void
stop_filtering_by_decoded_lists(RelOptInfo *rel)
{
	const ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		if (is_for_indexes(lfirst(cell)))
		{
			rel->baserestrictinfo = without_decoded_lists(rel->baserestrictinfo);
			stop_index_scans_filtering(rel->pathlist);
			stop_index_scans_filtering(rel->partial_pathlist);
			return;
		}
	}
}

static bool
is_kept_lookup(const RestrictInfo *restriction)
{
	Node *clause = (Node *) restriction->clause;

	return (is_kept(clause, 0) || is_kept(clause, 1)) && may_be_lookup(clause);
}

static void
discount(RestrictInfo *restriction)
{
	restriction->norm_selec = 1;
	restriction->outer_selec = 1;
}

static bool
is_of_class(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *class, EquivalenceMember *member,
			void *wanted)
{
	return class == wanted;
}

/*
 * The server dissolves an inner join's equality into a class, and makes it anew
 * for each order of the join.  It keeps what it has made, so ask for those now.
 */
static void
discount_in_class(PlannerInfo *root, EquivalenceClass *class, const RestrictInfo *source)
{
	for (int i = -1; (i = bms_next_member(source->clause_relids, i)) >= 0;)
	{
		RelOptInfo *rel = root->simple_rel_array[i]; /* NULL for an outer join */
		const List *made =
			rel ? generate_implied_equalities_for_column(root, rel, is_of_class, class, NULL) : NIL;
		const ListCell *cell;

		foreach(cell, made)
		{
			if (bms_equal(lfirst_node(RestrictInfo, cell)->clause_relids, source->clause_relids))
				discount(lfirst(cell));
		}
	}
}

/*
 * A join condition that was kept selects the same rows as the one that was added,
 * and must not be counted again.  Call this before joins are planned.
 */
void
discount_kept_lookups(PlannerInfo *root, const RelOptInfo *rel)
{
	const ListCell *cell;

	if (rel->reloptkind != RELOPT_BASEREL)
		return;

	foreach(cell, rel->joininfo)
	{
		if (is_kept_lookup(lfirst(cell)))
			discount(lfirst(cell));
	}
	for (int i = -1; (i = bms_next_member(rel->eclass_indexes, i)) >= 0;)
	{
		EquivalenceClass *class = list_nth(root->eq_classes, i);

		foreach(cell, class->ec_sources)
		{
			if (is_kept_lookup(lfirst(cell)))
				discount_in_class(root, class, lfirst(cell));
		}
	}
}
