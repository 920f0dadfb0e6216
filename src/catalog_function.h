/*
 * catalog_function.h
 *		Telling which C function is behind one in the catalog.
 */
#ifndef KSID_CATALOG_FUNCTION_H
#define KSID_CATALOG_FUNCTION_H

#include "fmgr.h"

extern PGFunction function_address(Oid function);
extern const char *function_symbol(Oid function);

#endif /* KSID_CATALOG_FUNCTION_H */
