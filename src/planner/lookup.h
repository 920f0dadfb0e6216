/*
 * lookup.h
 *		Finding our functions in the catalog, and building expressions.
 */
#ifndef KSID_LOOKUP_H
#define KSID_LOOKUP_H

#include "nodes/primnodes.h"

#include "formats/kind.h"

extern const IdKind *extractor_kind(Oid function);
extern bool is_function_at(Oid function, PGFunction address);
extern Expr *make_call(Oid schema, const char *name, PGFunction address, List *args);
extern Node *simplify_stored(Node *expression);
extern Expr *make_call_as(Oid schema, const char *name, PGFunction address,
						  const oidvector *signature, List *args);
extern Expr *make_comparison(Expr *left, int strategy, Expr *right);
extern Expr *relabel_as(Expr *expr, Oid type);
extern Expr *make_null_test(Expr *argument, NullTestType type);

static inline Expr *
strip_relabels(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

#endif /* KSID_LOOKUP_H */
