/*
 * btree_family.h
 *		The comparison operators of a type, found without their names.
 */
#ifndef KSID_BTREE_FAMILY_H
#define KSID_BTREE_FAMILY_H

#include "access/stratnum.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static inline Oid
default_btree_family(Oid type)
{
	return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

/* The operator's strategy in the type's default btree family, or InvalidStrategy. */
static inline int
comparison_strategy(Oid opno, Oid type)
{
	return get_op_opfamily_strategy(opno, default_btree_family(type));
}

/* The operator with that strategy between two values of the type, or InvalidOid. */
static inline Oid
comparison_operator(Oid type, int strategy)
{
	return get_opfamily_member(default_btree_family(type), type, type, (int16) strategy);
}

#endif /* KSID_BTREE_FAMILY_H */
