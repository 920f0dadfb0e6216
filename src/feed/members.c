/*
 * members.c
 *		Whether a plan and a snapshot agree on a table's partitions or children.
 *
 * Attaching a member does not lock readers out.  So a plan can lack a member whose
 * rows its snapshot sees, or have one that rows were moved to after the snapshot.
 *
 * A plan does not say which members were pruned, so we record those that the planner
 * knew.  The record must be copied and cached with the plan, and so is kept at
 * the front of its list of the relations that it depends on.  It begins with an invalid
 * OID, has a run of each table and its members, and ends with an empty run.  Each run
 * ends with an invalid OID.  A statement that cannot be reading a feed has no other run.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "parser/parsetree.h"
#include "partitioning/partdesc.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "feed/statement.h"
#include "server.h"

typedef struct Members
{
	List *all;		/* a table's partitions, or else all its descendants, in order of OID */
	List *leaving;	/* those that are being detached, which are not among them */
	List *unlinked; /* those that have been detached since, if only to get other bounds */
} Members;

static bool
was_deleted(HeapTupleHeader row)
{
	return (row->t_infomask & HEAP_XMAX_INVALID) == 0 &&
		   !HEAP_XMAX_IS_LOCKED_ONLY(row->t_infomask) &&
		   TransactionIdDidCommit(HeapTupleHeaderGetUpdateXid(row));
}

/* Without a snapshot, the newest. */
static Members
members_at(Oid parent, Snapshot snapshot)
{
	Members members = {0};
	Relation catalog = table_open(InheritsRelationId, AccessShareLock);
	bool is_partitioned = get_rel_relkind(parent) == RELKIND_PARTITIONED_TABLE;
	List *family = list_make1_oid(parent);

	for (int i = 0; i < (is_partitioned ? 1 : list_length(family)); i++)
	{
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple tuple;

		ScanKeyInit(&key, Anum_pg_inherits_inhparent, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(list_nth_oid(family, i)));
		scan = systable_beginscan(catalog, InheritsParentIndexId, true, snapshot, 1, &key);
		while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		{
			Form_pg_inherits link = (Form_pg_inherits) GETSTRUCT(tuple);

			if (link->inhdetachpending)
				members.leaving = lappend_oid(members.leaving, link->inhrelid);
			else
				family = lappend_oid(family, link->inhrelid);
			if (was_deleted(tuple->t_data))
				members.unlinked = lappend_oid(members.unlinked, link->inhrelid);
		}
		systable_endscan(scan);
	}
	table_close(catalog, AccessShareLock);

	members.all = list_delete_first(family);
	list_sort(members.all, list_oid_cmp);
	list_deduplicate_oid(members.all);
	return members;
}

/* The OIDs of one ordered list that are not in another. */
static List *
ordered_difference(const List *from, const List *others)
{
	List *difference = NIL;
	ListCell *cell;
	int next = 0;

	foreach(cell, from)
	{
		while (next < list_length(others) && list_nth_oid(others, next) < lfirst_oid(cell))
			next++;
		if (next == list_length(others) || list_nth_oid(others, next) != lfirst_oid(cell))
			difference = lappend_oid(difference, lfirst_oid(cell));
	}
	return difference;
}

static List *
partitions_in(PartitionDirectory directory, Oid parent)
{
	Relation table = relation_open(parent, NoLock);
	PartitionDesc partitions = directory != NULL ? PartitionDirectoryLookup(directory, table)
												 : RelationGetPartitionDesc(table, true);
	List *members = NIL;

	for (int i = 0; i < partitions->nparts; i++)
		members = lappend_oid(members, partitions->oids[i]);
	relation_close(table, NoLock);
	list_sort(members, list_oid_cmp);
	return members;
}

/*
 * The planner keeps no list of a table's children, and an extension may have pruned
 * some.  But it knew of those that it planned, and of those that were there both
 * before it began and now.
 */
static List *
children_known(const PlannerInfo *root, Index parent)
{
	Oid relid = root->simple_rte_array[parent]->relid;
	List *known = NIL;
	ListCell *cell;

	if (!has_subclass(relid))
		return NIL;
	if (ActiveSnapshotSet())
	{
		/* Within a function it can be an outer statement's, from before our own changes. */
		SnapshotData before = *GetActiveSnapshot();

		before.curcid = GetCurrentCommandId(false);
		known = members_at(relid, &before).all;
		known = ordered_difference(known, ordered_difference(known, members_at(relid, NULL).all));
	}

	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *link = lfirst(cell);
		Oid child = root->simple_rte_array[link->child_relid]->relid;

		if (link->parent_relid == parent && child != relid)
			known = lappend_oid(known, child);
	}
	list_sort(known, list_oid_cmp);
	list_deduplicate_oid(known);
	return known;
}

static List *
record_query(const PlannerInfo *root, List *record)
{
	for (int index = 1; index < root->simple_rel_array_size; index++)
	{
		const RangeTblEntry *entry = root->simple_rte_array[index];
		const AppendRelInfo *link = root->append_rel_array ? root->append_rel_array[index] : NULL;
		bool is_member = link != NULL && OidIsValid(link->parent_reloid);
		List *members;

		if (root->simple_rel_array[index] == NULL || entry->rtekind != RTE_RELATION)
			continue;

		if (entry->relkind == RELKIND_PARTITIONED_TABLE && entry->inh)
			members = partitions_in(root->glob->partition_directory, entry->relid);
		else if (entry->relkind == RELKIND_RELATION && !is_member)
			members = children_known(root, index);
		else
			continue;
		record = lappend_oid(list_concat(lappend_oid(record, entry->relid), members), InvalidOid);
	}
	return record;
}

/* "queries" has the PlannerInfo of each of the statement's queries, or is NIL if it is no feed. */
void
record_members(PlannerGlobal *statement, const List *queries)
{
	List *record = list_make1_oid(InvalidOid);
	ListCell *cell;

	foreach(cell, queries)
		record = record_query(lfirst(cell), record);
	statement->relationOids = list_concat(lappend_oid(record, InvalidOid), statement->relationOids);
}

/* The plan must read some table, so that without a record its list begins with a valid OID. */
static bool
is_recorded(const PlannedStmt *plan)
{
	return plan->relationOids != NIL && !OidIsValid(linitial_oid(plan->relationOids));
}

bool
is_recorded_as_no_feed(const PlannedStmt *plan)
{
	return is_recorded(plan) && !OidIsValid(lsecond_oid(plan->relationOids));
}

/* Could there be a row that a disagreement about this member hides? */
static bool
may_have_rows(Oid member, Snapshot snapshot)
{
	Relation table;
	bool found = false;
	ListCell *cell;

	/* The planner leaves out other sessions' temporary children, and so must we. */
	if (get_rel_relkind(member) == RELKIND_RELATION &&
		get_rel_persistence(member) == RELPERSISTENCE_TEMP)
		return false;

	/* The rows of one that has been dropped may have been moved to the others. */
	table = try_relation_open(member, AccessShareLock);
	if (table == NULL)
		return true;

	if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
	{
		foreach(cell, list_concat(members_at(member, snapshot).all, members_at(member, NULL).all))
			found = found || may_have_rows(lfirst_oid(cell), snapshot);
	}
	else
		found = table->rd_tableam == NULL || RelationGetNumberOfBlocks(table) > 0 ||
				was_truncated(table, snapshot);
	relation_close(table, AccessShareLock);
	return found;
}

static bool
is_stale(Oid parent, const List *planned, Snapshot snapshot)
{
	Members seen = members_at(parent, snapshot);
	List *disputed =
		list_concat(ordered_difference(seen.all, planned), ordered_difference(planned, seen.all));
	ListCell *cell;

	foreach(cell, list_concat(disputed, seen.unlinked))
	{
		if (!list_member_oid(seen.leaving, lfirst_oid(cell)) &&
			may_have_rows(lfirst_oid(cell), snapshot))
			return true;
	}
	return false;
}

/* The first horizon of a connection can be called from a plan that has no record. */
static Oid
find_stale_in_cache(const PlannedStmt *plan, Snapshot snapshot)
{
	ListCell *cell;

	foreach(cell, plan->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->relkind == RELKIND_PARTITIONED_TABLE && entry->inh &&
			is_stale(entry->relid, partitions_in(NULL, entry->relid), snapshot))
			return entry->relid;
	}
	return InvalidOid;
}

/* A table whose members are not those that the snapshot sees, if there is one. */
Oid
find_stale_parent(const PlannedStmt *plan, Snapshot snapshot)
{
	const List *record = plan->relationOids;

	if (!is_recorded(plan))
		return find_stale_in_cache(plan, snapshot);

	for (int i = 1; OidIsValid(list_nth_oid(record, i)); i++)
	{
		Oid parent = list_nth_oid(record, i++);
		List *planned = NIL;

		for (; OidIsValid(list_nth_oid(record, i)); i++)
			planned = lappend_oid(planned, list_nth_oid(record, i));
		if (is_stale(parent, planned, snapshot))
			return parent;
	}
	return InvalidOid;
}
