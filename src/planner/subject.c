/*
 * subject.c
 *		Recognising an expression that is the time of an ID column.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "planner/generated.h"
#include "planner/lookup.h"
#include "planner/subject.h"
#include "planner/timeless.h"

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

	if (subject->call->funcid == CORE_UUIDV7_TIMESTAMP)
		return match_core_extractor(root, rel, subject);
	subject->kind = extractor_kind(subject->call->funcid);
	subject->schema = get_func_namespace(subject->call->funcid);
	return subject->kind != NULL && match_format(subject);
}
