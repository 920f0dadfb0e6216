/*
 * server.h
 *		Included by every file that talks to the server.
 */
#ifndef KSID_SERVER_H
#define KSID_SERVER_H

#include "fmgr.h"

#include "compat.h"

/*
 * Define an SQL-callable function that only hands fcinfo and a description to
 * shared code.
 *
 * Exported symbols start with "ksid_", and no others do: see exports.map.
 */
#define SQL_FUNCTION(symbol, result) \
	PG_FUNCTION_INFO_V1(symbol); \
	Datum symbol(PG_FUNCTION_ARGS) \
	{ \
		return (result); \
	} \
	extern int no_such_variable

/* The bytes of a ulid, ksuid, flake or uuid. */
#define DatumGetIdBytes(datum) ((const uint8 *) DatumGetPointer(datum))
#define PG_GETARG_ID_BYTES(n) DatumGetIdBytes(PG_GETARG_DATUM(n))

#endif /* KSID_SERVER_H */
