/*
 * uuid_class.h
 *		Searching a ulid column through an index that has a class for uuid.
 */
#ifndef KSID_UUID_CLASS_H
#define KSID_UUID_CLASS_H

#include "nodes/pg_list.h"

extern List *uuid_class_support(Node *request);

#endif /* KSID_UUID_CLASS_H */
