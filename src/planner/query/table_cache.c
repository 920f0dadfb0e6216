/*
 * table_cache.c
 *		Answers about a table and its children, kept until one of them changes.
 *
 * The rewrite works on a parent before the planner has opened any child, and
 * there may be thousands, most of which will be pruned.  Questions read the
 * catalog without locking them, and are asked once rather than for each query.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "planner/query/query.h"

typedef struct Answer
{
	Question question;
	bool with_members;
	Oid topic;
	Oid role; /* InvalidOid if the answer is the same for all */
	Node *value;
} Answer;

/* There is an entry for every table that some answer depends on. */
typedef struct Entry
{
	Oid table;
	List *answers;
} Entry;

typedef struct Glance
{
	Oid table;
	bool has_time;
} Glance;

static MemoryContext context;
static HTAB *entries; /* NULL once any answer is out of date */
static uint64 changes;
static uint64 privilege_checks;

/* What has_time_without_call() has found, each in a place that the table's OID gives. */
static Glance glances[1024];

/*
 * Does a scan of the relation read other tables too?  TimescaleDB clears "inh" on
 * a hypertable in order to expand it later, so for a base relation ask the catalog.
 */
bool
has_members(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);

	return entry->inh || (entry->rtekind == RTE_RELATION && rel->reloptkind == RELOPT_BASEREL &&
						  has_subclass(entry->relid));
}

static void
table_changed(Datum unused, Oid table)
{
	changes++;
	if (OidIsValid(table))
		glances[table % lengthof(glances)].table = InvalidOid;
	else
		memset(glances, 0, sizeof(glances));
	if (entries != NULL && (!OidIsValid(table) || hash_search(entries, &table, HASH_FIND, NULL)))
		entries = NULL;
}

static void
privileges_changed(Datum unused, SysCacheIdentifier cache, uint32 hash)
{
	changes++;
	entries = NULL;
}

static void
start_afresh(void)
{
	HASHCTL settings = {.keysize = sizeof(Oid), .entrysize = sizeof(Entry)};

	if (context == NULL)
	{
		context = AllocSetContextCreate(CacheMemoryContext, "ksid surveys", ALLOCSET_SMALL_SIZES);
		CacheRegisterRelcacheCallback(table_changed, (Datum) 0);
		CacheRegisterSyscacheCallback(PROCOID, privileges_changed, (Datum) 0);
		CacheRegisterSyscacheCallback(AUTHOID, privileges_changed, (Datum) 0);
		CacheRegisterSyscacheCallback(AUTHMEMROLEMEM, privileges_changed, (Datum) 0);
	}
	MemoryContextReset(context);
	settings.hcxt = context;
	entries = hash_create("ksid surveys", 16, &settings, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static Entry *
entry_for(Oid table)
{
	bool found;
	Entry *entry = hash_search(entries, &table, HASH_ENTER, &found);

	if (!found)
		entry->answers = NIL;
	return entry;
}

static void
remember(Answer answer, const List *members)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	Entry *entry = entry_for(linitial_oid(members));
	Answer *kept = palloc(sizeof(Answer));
	const ListCell *cell;

	foreach(cell, members)
		entry_for(lfirst_oid(cell));
	*kept = answer;
	kept->value = copyObject(answer.value);
	entry->answers = lappend(entry->answers, kept);
	MemoryContextSwitchTo(caller);
}

/* A Question calls this if another role could get another answer. */
void
survey_depends_on_role(void)
{
	privilege_checks++;
}

/* The question's answer, as a copy that is the caller's own. */
Node *
survey(Question question, Oid table, bool with_members, Oid topic)
{
	Answer answer = {question, with_members, topic};
	uint64 changes_before = changes;
	uint64 checks_before = privilege_checks;
	const List *members;
	const ListCell *cell;
	const Entry *entry;

	if (entries == NULL)
		start_afresh();

	entry = entry_for(table);
	foreach(cell, entry->answers)
	{
		const Answer *known = lfirst(cell);

		if (known->question == question && known->with_members == with_members &&
			known->topic == topic && (!OidIsValid(known->role) || known->role == GetUserId()))
			return copyObject(known->value);
	}

	members = with_members ? find_all_inheritors(table, NoLock, NULL) : list_make1_oid(table);
	answer.value = question(table, members, topic);
	if (privilege_checks != checks_before)
		answer.role = GetUserId();

	/* A change that arrived meanwhile could be to a member that has no entry yet. */
	if (changes == changes_before)
		remember(answer, members);
	return answer.value;
}

static Node *
number_of_members(Oid table, const List *members, Oid unused)
{
	return (Node *) makeInteger(list_length(members));
}

/* How many tables a scan of the relation can reach, before any is pruned.  At least 1. */
int
count_tables(PlannerInfo *root, Index rti)
{
	const RangeTblEntry *entry = planner_rt_fetch(rti, root);
	const ListCell *cell;
	int count = 0;

	check_stack_depth();
	if (entry->rtekind == RTE_RELATION)
		return has_subclass(entry->relid)
				   ? intVal(survey(number_of_members, entry->relid, true, InvalidOid))
				   : 1;

	/* A UNION ALL. */
	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == rti)
			count += count_tables(root, member->child_relid);
	}
	return Max(count, 1);
}

/* The server's own extractor counts only under a CHECK, of the table or of a domain. */
static bool
may_suit_core_extractor(TupleDesc columns)
{
	bool has_checks = columns->constr != NULL && columns->constr->num_check > 0;

	for (int i = 0; OidIsValid(CORE_UUIDV7_TIMESTAMP) && i < columns->natts; i++)
	{
		Oid type = TupleDescAttr(columns, i)->atttypid;

		if (type >= FirstNormalObjectId ? getBaseType(type) == UUIDOID
										: type == UUIDOID && has_checks)
			return true;
	}
	return false;
}

/*
 * Might a query have the time of one of this table's IDs without calling any of our
 * functions?  Every query asks this of every table, and survey() would take too long.
 */
bool
has_time_without_call(Oid table)
{
	Glance *known = &glances[table % lengthof(glances)];
	Relation relation;
	TupleDesc columns;
	bool result;

	if (known->table == table)
		return known->has_time;
	if (context == NULL)
		start_afresh();

	relation = relation_open(table, NoLock);
	columns = RelationGetDescr(relation);
	result = (columns->constr != NULL && columns->constr->has_generated_stored) ||
			 may_suit_core_extractor(columns);
	*known = (Glance){table, result};
	relation_close(relation, NoLock);
	return result;
}
