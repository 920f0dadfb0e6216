/*
 * statement.h
 *		Watching the statements of a connection that follows a feed.
 */
#ifndef KSID_STATEMENT_H
#define KSID_STATEMENT_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* statement.c */
extern bool connection_follows;

extern void install_statement_hooks(void);
extern void start_following(void);
extern Snapshot statement_snapshot(void);

/* storage.c */
extern bool was_redefined(Oid relid, Snapshot snapshot);
extern bool was_truncated(Relation table, Snapshot snapshot);
extern bool was_rewritten(Relation table, Snapshot snapshot);

/* members.c */
extern void record_members(PlannerGlobal *statement, const List *queries);
extern bool is_recorded_as_no_feed(const PlannedStmt *plan);
extern Oid find_stale_parent(const PlannedStmt *plan, Snapshot snapshot);

#endif /* KSID_STATEMENT_H */
