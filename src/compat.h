/*
 * compat.h
 *		The differences between the supported server versions.
 *
 * Older servers are given the newest spelling.  The catalog is the same on all
 * of them, since pg_upgrade would carry any difference over for good; the one
 * exception is in index/without_overlaps.c.
 */
#ifndef KSID_COMPAT_H
#define KSID_COMPAT_H

#if PG_VERSION_NUM < 140000
#error "ksid needs PostgreSQL 14 or later"
#endif

#include "utils/guc.h"

/* Minor releases before August 2024 lack this flag. */
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL 0
#endif

#if PG_VERSION_NUM < 150000
#include "catalog/pg_publication.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)

typedef struct PublicationDesc
{
	PublicationActions pubactions;
} PublicationDesc;

#define RelationBuildPublicationDesc(relation, description) \
	((description)->pubactions = *GetRelationPublicationActions(relation))

static inline int
ssup_datum_unsigned_cmp(Datum x, Datum y, struct SortSupportData *ssup)
{
	return (x > y) - (x < y);
}

#define MAT_SRF_USE_EXPECTED_DESC 0x01

static inline void
InitMaterializedSRF(FunctionCallInfo fcinfo, bits32 flags)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller;

	if (set == NULL || !IsA(set, ReturnSetInfo) || !(set->allowedModes & SFRM_Materialize) ||
		set->expectedDesc == NULL)
		ereport(ERROR,
				errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("set-valued function called in context that cannot accept a set"));

	caller = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
	if (flags & MAT_SRF_USE_EXPECTED_DESC)
		set->setDesc = CreateTupleDescCopy(set->expectedDesc);
	else if (get_call_result_type(fcinfo, NULL, &set->setDesc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	set->setResult =
		tuplestore_begin_heap((set->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	set->returnMode = SFRM_Materialize;
	MemoryContextSwitchTo(caller);
}

typedef struct MergeAction
{
	List *targetList;
	List *updateColnos;
} MergeAction;

#define merge_actions(query) NIL
#else
#define merge_actions(query) ((query)->mergeActionList)
#endif

#if PG_VERSION_NUM < 160000
/* Without soft errors, every input error is raised. */
#define errsave(context, ...) ereport(ERROR, __VA_ARGS__)

/* The server frees a check hook's "extra" with free(). */
#define guc_malloc(elevel, size) malloc(size)

#define make_restriction_at(root, clause, level) \
	make_restrictinfo(root, clause, true, false, false, level, NULL, NULL, NULL)
#define agginfo_call(info) ((info)->representative_aggref)
#define relation_ownercheck(relid, role) pg_class_ownercheck(relid, role)
#define function_aclcheck(function, role, mode) pg_proc_aclcheck(function, role, mode)

/* Walkers are declared without a prototype, which C23 reads as taking nothing. */
#define AS_WALKER(function) ((bool (*)())(pg_funcptr_t) (function))
#define AS_MUTATOR(function) ((Node * (*) ())(pg_funcptr_t) (function))

#define decode_zone_abbreviation(lower, seconds) \
	DecodeTimezoneAbbrev(0, lower, seconds, &(pg_tz *){NULL})

/* Private before 16, and needed only from 18. */
#define get_extension_schema(extension) InvalidOid

extern void _PG_init(void); /* NOLINT: the server chose the name */
#else
#include "utils/datetime.h"
#include "varatt.h"

#define AS_WALKER(function) (function)
#define AS_MUTATOR(function) (function)
#define agginfo_call(info) linitial_node(Aggref, (info)->aggrefs)
#define make_restriction_at(root, clause, level) \
	make_restrictinfo(root, clause, true, false, false, false, level, NULL, NULL, NULL)
#define relation_ownercheck(relid, role) object_ownercheck(RelationRelationId, relid, role)
#define function_aclcheck(function, role, mode) \
	object_aclcheck(ProcedureRelationId, function, role, mode)

static inline int
decode_zone_abbreviation(const char *lower, int *seconds)
{
	DateTimeErrorExtra extra;
	pg_tz *zone;
	int type;

	return DecodeTimezoneAbbrev(0, lower, &type, seconds, &zone, &extra) == 0 ? type
																			  : UNKNOWN_FIELD;
}
#endif

#if PG_VERSION_NUM < 170000
/* With "= ANY" on any but its first column, a btree scan is not in order. */
#define BTREE_ARRAYS_KEEP_ORDER false
#define CORE_UUID_VERSION InvalidOid

#define proc_lxid(proc) ((proc)->lxid)
#define proc_is_recovered(prepared) ((prepared)->backendId == InvalidBackendId)
#else
#define BTREE_ARRAYS_KEEP_ORDER true
#define CORE_UUID_VERSION F_UUID_EXTRACT_VERSION

#define proc_lxid(proc) ((proc)->vxid.lxid)
#define proc_is_recovered(prepared) ((prepared)->vxid.procNumber == INVALID_PROC_NUMBER)
#define HAVE_NAMED_DSM_SEGMENTS
#endif

#if PG_VERSION_NUM < 180000
#include "nodes/pathnodes.h"

#define KSID_MODULE_MAGIC PG_MODULE_MAGIC

/* 17 has uuid_extract_timestamp() too, but it does not read version 7. */
#define CORE_UUIDV7_TIMESTAMP InvalidOid
#define CORE_UUIDV7 InvalidOid

#define grouping_expressions(entry) NIL

/* Given "x = constant", the server does not sort by x, though a grouping set can make it NULL. */
#define GROUPING_SETS_LOSE_ORDER true
#define RUN_HOOK_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define RUN_HOOK_ARGUMENTS query, direction, count, once

/* The members for all children are in the one list. */
typedef struct EquivalenceMemberIterator
{
	const List *members;
	int next;
} EquivalenceMemberIterator;

#define setup_eclass_member_iterator(iterator, class, relids) \
	(*(iterator) = (EquivalenceMemberIterator){(class)->ec_members})

static inline EquivalenceMember *
eclass_member_iterator_next(EquivalenceMemberIterator *iterator)
{
	return iterator->next < list_length(iterator->members)
			   ? list_nth(iterator->members, iterator->next++)
			   : NULL;
}
#else
#define RUN_HOOK_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define RUN_HOOK_ARGUMENTS query, direction, count
#define CORE_UUIDV7_TIMESTAMP F_UUID_EXTRACT_TIMESTAMP
#define CORE_UUIDV7 F_UUIDV7_
#define PRUNES_RESULT_RELATIONS
#define GROUPING_SETS_LOSE_ORDER false
#define grouping_expressions(entry) ((entry)->groupexprs)
#define KSID_MODULE_MAGIC PG_MODULE_MAGIC_EXT(.name = "ksid", .version = KSID_VERSION)
#endif

#if PG_VERSION_NUM < 190000
/* The older hook is called at the same point, but only for a table. */
#define build_simple_rel_hook get_relation_info_hook
#define build_simple_rel_hook_type get_relation_info_hook_type
#define REL_HOOK_PARAMETERS PlannerInfo *root, Oid relid, bool inhparent, RelOptInfo *rel
#define REL_HOOK_ARGUMENTS root, relid, inhparent, rel

#define PLANNER_PARAMETERS Query *parse, const char *source, int options, ParamListInfo parameters
#define PLANNER_ARGUMENTS parse, source, options, parameters

typedef int SysCacheIdentifier;

#define SEGMENT_INIT_PARAMETERS void *segment /* NOLINT: not an expression */
#define get_named_segment(name, size, init, found) GetNamedDSMSegment(name, size, init, found)

/* Each backend has to name a tranche for itself. */
#define new_tranche(name) LWLockNewTrancheId()
#define name_tranche(tranche, name) LWLockRegisterTranche(tranche, name)

#define own_prepared_proc() TwoPhaseGetDummyProc(GetTopTransactionId(), false)

/* These give an infinity for a time that is out of range. */
#define date_to_instant(date) date2timestamptz_opt_overflow(date, &(int){0})
#define timestamp_to_instant(timestamp) timestamp2timestamptz_opt_overflow(timestamp, &(int){0})
#else
#include "nodes/miscnodes.h"
#include "utils/tuplestore.h" /* funcapi.h no longer brings it */

#define REL_HOOK_PARAMETERS PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte
#define REL_HOOK_ARGUMENTS root, rel, rte

#define PLANNER_PARAMETERS \
	Query *parse, const char *source, int options, ParamListInfo parameters, \
		struct ExplainState *explain
#define PLANNER_ARGUMENTS parse, source, options, parameters, explain

#define SEGMENT_INIT_PARAMETERS void *segment, void *arg
#define get_named_segment(name, size, init, found) GetNamedDSMSegment(name, size, init, found, NULL)

#define new_tranche(name) LWLockNewTrancheId(name)
#define name_tranche(tranche, name) ((void) 0)

#define own_prepared_proc() TwoPhaseGetDummyProc(GetTopFullTransactionId(), false)

#define IGNORE_ERRORS ((Node *) &(ErrorSaveContext){.type = T_ErrorSaveContext})
#define date_to_instant(date) date2timestamptz_safe(date, IGNORE_ERRORS)
#define timestamp_to_instant(timestamp) timestamp2timestamptz_safe(timestamp, IGNORE_ERRORS)
#endif

#if PG_VERSION_NUM < 180000
#define begin_index_scan(table, index, snapshot, nkeys) \
	index_beginscan(table, index, snapshot, nkeys, 0)
#elif PG_VERSION_NUM < 190000
#define begin_index_scan(table, index, snapshot, nkeys) \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0)
#else
#define begin_index_scan(table, index, snapshot, nkeys) \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0, SO_NONE)
#endif

/* The first minor release without each bug of planner/pruning/default_partition.c, if one is known. */
#if PG_VERSION_NUM < 150000
#define NULL_TEST_PRUNING_FIXED_IN 24
#define OPEN_BOUND_PRUNING_FIXED_IN PG_INT32_MAX
#elif PG_VERSION_NUM < 160000
#define NULL_TEST_PRUNING_FIXED_IN 19
#define OPEN_BOUND_PRUNING_FIXED_IN 20
#elif PG_VERSION_NUM < 170000
#define NULL_TEST_PRUNING_FIXED_IN 15
#define OPEN_BOUND_PRUNING_FIXED_IN PG_INT32_MAX
#elif PG_VERSION_NUM < 180000
#define NULL_TEST_PRUNING_FIXED_IN 11
#define OPEN_BOUND_PRUNING_FIXED_IN PG_INT32_MAX
#elif PG_VERSION_NUM < 190000
#define NULL_TEST_PRUNING_FIXED_IN 6
#define OPEN_BOUND_PRUNING_FIXED_IN PG_INT32_MAX
#else
#define NULL_TEST_PRUNING_FIXED_IN 0
#define OPEN_BOUND_PRUNING_FIXED_IN 0
#endif

#endif /* KSID_COMPAT_H */
