/*
 * generated.c
 *		Stored generated columns that hold the time of an ID.
 *
 * Virtual ones need nothing: the server has replaced them before we see the query.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_attrdef.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "planner/generated.h"
#include "planner/lookup.h"
#include "planner/survey.h"

bool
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
FuncExpr *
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
