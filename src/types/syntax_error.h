/*
 * syntax_error.h
 *		Errors for text that is not what it should be.
 */
#ifndef KSID_SYNTAX_ERROR_H
#define KSID_SYNTAX_ERROR_H

#include "nodes/nodes.h"

#include "core/idtext.h"

extern int errmsg_invalid_syntax(const char *what, const char *text, size_t len);
extern int errdetail_parse(const char *text, size_t len, ParseResult result, const char *subject,
						   const char *expected);
extern void report_bad_id(Node *escontext, const IdText *form, const char *text, size_t len,
						  ParseResult result);

#endif /* KSID_SYNTAX_ERROR_H */
