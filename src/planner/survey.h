/*
 * survey.h
 *		Answers about a table and its children, kept until one of them changes.
 */
#ifndef KSID_SURVEY_H
#define KSID_SURVEY_H

#include "nodes/pathnodes.h"

/* "members" holds the OIDs of the tables asked about, with "table" first. */
typedef Node *(*Question)(Oid table, const List *members, Oid topic);

extern bool has_members(PlannerInfo *root, const RelOptInfo *rel);
extern Node *survey(Question question, Oid table, bool with_members, Oid topic);

#endif /* KSID_SURVEY_H */
