/*
 * lookup.h
 *		Finding our functions in the catalog, and building calls to them.
 */
#ifndef KSID_LOOKUP_H
#define KSID_LOOKUP_H

#include "nodes/primnodes.h"

#include "kinds/kind.h"

extern const IdKind *extractor_kind(Oid function);
extern Expr *make_sibling_call(Oid sibling, const char *name, PGFunction address, List *args);
extern Expr *make_comparison(Expr *left, int strategy, Expr *right);
extern Expr *relabel_as(Expr *expr, Oid type);
extern int comparison_strategy(Oid opno, Oid type);

static inline Expr *
strip_relabels(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

#endif /* KSID_LOOKUP_H */
