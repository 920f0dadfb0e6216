/*
 * io.h
 *		Input, output and casts of the types ulid, ksuid and flake.
 */
#ifndef KSID_IO_H
#define KSID_IO_H

#include "core/idtext.h"
#include "server.h"

extern Datum id_input(FunctionCallInfo fcinfo, const IdText *form);
extern Datum id_from_text(FunctionCallInfo fcinfo, const IdText *form);
extern Datum id_or_null(FunctionCallInfo fcinfo, const IdText *form);
extern Datum id_to_text(FunctionCallInfo fcinfo, const IdText *form);
extern Datum id_output(FunctionCallInfo fcinfo, const IdText *form);
extern Datum fixed_receive(FunctionCallInfo fcinfo, const char *type, int width);
extern Datum fixed_from_bytea(FunctionCallInfo fcinfo, const char *type, int width);
extern Datum bytea_from_bytes(const uint8 *bytes, int len);

#endif /* KSID_IO_H */
