/*
 * wrong_layout.h
 *		Refusing a query that reads a column's time under another layout than its default has.
 */
#ifndef KSID_WRONG_LAYOUT_H
#define KSID_WRONG_LAYOUT_H

#include "nodes/primnodes.h"

extern const char *find_wrong_layout(Node *definition, Oid table);
extern void notice_layout(const FuncExpr *call);
extern void install_layout_hooks(void);

#endif /* KSID_WRONG_LAYOUT_H */
