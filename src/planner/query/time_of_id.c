/*
 * time_of_id.c
 *		Recognising an expression that is the time of an ID column.
 *
 * That is a call of an extractor, or a stored generated column that holds one.
 * Virtual columns need nothing: the server has replaced them by now.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "planner/query/query.h"

static bool
is_stored_generated(PlannerInfo *root, const Var *column)
{
	const RangeTblEntry *entry = planner_rt_fetch(column->varno, root);

	return entry->rtekind == RTE_RELATION && column->varattno > 0 &&
		   get_attgenerated(entry->relid, column->varattno) == ATTRIBUTE_GENERATED_STORED;
}

static Node *
read_expression(Oid table, AttrNumber column)
{
	Relation catalog = table_open(AttrDefaultRelationId, AccessShareLock);
	Node *expression = NULL;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_attrdef_adrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	ScanKeyInit(&keys[1], Anum_pg_attrdef_adnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(column));
	scan = systable_beginscan(catalog, AttrDefaultIndexId, true, NULL, lengthof(keys), keys);

	if (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		Datum stored = heap_getattr(tuple, Anum_pg_attrdef_adbin, catalog->rd_att, &isnull);

		expression = stringToNode(TextDatumGetCString(stored));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return expression;
}

static Var *
first_argument(const FuncExpr *call)
{
	return (Var *) strip_relabels(linitial(call->args));
}

/*
 * The call that fills the member's column of this name, if its first argument is
 * a column, which is then numbered as in "table".
 */
static FuncExpr *
member_call(Oid table, Oid member, const char *name)
{
	Node *written;
	FuncExpr *call;
	const char *id_name;

	/* Nothing makes a remote server's values obey the expression. */
	if (get_rel_relkind(member) == RELKIND_FOREIGN_TABLE)
		return NULL;

	written = read_expression(member, get_attnum(member, name));
	if (written == NULL || !IsA(written, FuncExpr) ||
		get_attgenerated(member, get_attnum(member, name)) != ATTRIBUTE_GENERATED_STORED)
		return NULL;

	/* This fills in default arguments. */
	call = (FuncExpr *) simplify_stored(written);
	if (call == NULL || !IsA(call, FuncExpr) || call->args == NIL ||
		!IsA(first_argument(call), Var))
		return NULL;

	id_name = get_attname(member, first_argument(call)->varattno, true);
	if (id_name == NULL)
		return NULL;
	first_argument(call)->varattno = get_attnum(table, id_name);
	return call;
}

/* From version 16, a child can compute the column in a way of its own. */
static Node *
common_call(Oid table, const List *members, Oid column)
{
	const char *name = get_attname(table, (AttrNumber) column, false);
	FuncExpr *call = member_call(table, table, name);

	for (int i = 1; call != NULL && i < list_length(members); i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!equal(call, member_call(table, list_nth_oid(members, i), name)))
			return NULL;
	}
	return (Node *) call;
}

static Node *
all_members(Oid table, const List *members, Oid unused)
{
	return (Node *) list_copy(members);
}

/* The call on another column that a stored generated column equals in all of rel's rows, or NULL. */
static FuncExpr *
generating_call(PlannerInfo *root, const RelOptInfo *rel, const Var *column)
{
	Oid table = planner_rt_fetch(rel->relid, root)->relid;
	bool is_parent = has_members(root, rel);
	FuncExpr *call = (FuncExpr *) survey(common_call, table, is_parent, (Oid) column->varattno);
	List **dependencies = &root->glob->relationOids;
	Var *id;
	Var stored;

	if (call == NULL)
		return NULL;

	/* A cached plan must notice a new expression even in a child that it pruned. */
	if (is_parent && !list_member_oid(*dependencies, table))
		*dependencies =
			list_concat(*dependencies, (List *) survey(all_members, table, true, InvalidOid));

	/* The ID comes from the same relation, and through the same outer joins. */
	id = first_argument(call);
	stored = *id;
	*id = *(Var *) copyObject((Var *) column);
	id->varnosyn = id->varno;
	id->varattno = id->varattnosyn = stored.varattno;
	id->vartype = stored.vartype;
	id->vartypmod = stored.vartypmod;
	id->varcollid = stored.varcollid;
	id->location = -1;
	return call;
}

/* Every condition of every query comes here, so this turns most away without a lookup. */
bool
may_be_subject(PlannerInfo *root, const Expr *expr)
{
	const FuncExpr *call = (const FuncExpr *) expr;
	const Var *column = (const Var *) expr;

	if (IsA(expr, Var))
		return column->vartype == TIMESTAMPTZOID && column->varlevelsup == 0 &&
			   is_stored_generated(root, column);
	return IsA(expr, FuncExpr) && call->funcresulttype == TIMESTAMPTZOID && call->args != NIL &&
		   (call->funcid >= FirstNormalObjectId || call->funcid == CORE_UUIDV7_TIMESTAMP);
}

static bool
is_column_of(const RelOptInfo *rel, const Expr *expr)
{
	const Var *column = (const Var *) expr;

	return IsA(expr, Var) && column->varno == rel->relid && column->varlevelsup == 0;
}

static bool
match_key(const RelOptInfo *rel, Subject *subject)
{
	Expr *argument = linitial(subject->call->args);
	Oid type;

	subject->column = (Var *) strip_relabels(argument);
	if (!is_column_of(rel, (Expr *) subject->column))
		return false;

	/*
	 * The index of a uuid column that holds ULIDs knows only uuid's operators.
	 * Domains have no operators, and a cast's argument is not relabelled.
	 */
	type = getBaseType(subject->column->vartype);
	if (type != UUIDOID)
		type = getBaseType(exprType((Node *) argument));
	subject->key = relabel_as((Expr *) subject->column, type);
	return true;
}

static bool
match_format(Subject *subject)
{
	const Const *option = llast(subject->call->args);

	if (subject->kind->configure == NULL)
	{
		subject->format = *subject->kind->format;
		return true;
	}
	return IsA(option, Const) && !option->constisnull &&
		   subject->kind->configure(option->constvalue, &subject->format);
}

/*
 * The server's uuid_extract_timestamp() also reads version 1, which does not sort
 * by time.  Where the column cannot hold those, it is our uuidv7_timestamp().
 */
static bool
match_core_extractor(PlannerInfo *root, const RelOptInfo *rel, Subject *subject)
{
	subject->kind = &uuidv7_kind;
	subject->format = uuidv7_format;
	subject->schema = get_extension_schema(get_extension_oid("ksid", true));
	return OidIsValid(subject->schema) && has_no_other_version(root, rel, subject);
}

/* Returns false unless the expression is the time of one of rel's columns. */
bool
match_subject(PlannerInfo *root, const RelOptInfo *rel, Expr *expr, Subject *subject)
{
	if (!may_be_subject(root, expr))
		return false;

	subject->written = expr;
	if (IsA(expr, FuncExpr))
		subject->call = (FuncExpr *) expr;
	else
		subject->call = is_column_of(rel, expr) ? generating_call(root, rel, (Var *) expr) : NULL;
	if (subject->call == NULL || !match_key(rel, subject))
		return false;

	/* If the caller may not execute the extractor, it is left in the query to say so. */
	if (subject->call->funcid == CORE_UUIDV7_TIMESTAMP)
		return plan_may_call(root, subject->call->funcid) &&
			   match_core_extractor(root, rel, subject);
	subject->kind = extractor_kind(subject->call->funcid);
	subject->schema = get_func_namespace(subject->call->funcid);
	return subject->kind != NULL && plan_may_call(root, subject->call->funcid) &&
		   match_format(subject);
}
