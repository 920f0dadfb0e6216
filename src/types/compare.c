/*
 * compare.c
 *		Comparison, hashing and distance, once for each width.
 *
 * ulid and flake bind to the same 16-byte functions.  None of them can raise an
 * error, as LEAKPROOF requires.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "core/bytes.h"
#include "server.h"

static inline int
compare(FunctionCallInfo fcinfo, int width)
{
	return bytes_compare(PG_GETARG_ID_BYTES(0), PG_GETARG_ID_BYTES(1), width);
}

static inline Datum
distance(FunctionCallInfo fcinfo, int width)
{
	PG_RETURN_FLOAT8(bytes_distance(PG_GETARG_ID_BYTES(0), PG_GETARG_ID_BYTES(1), width));
}

SQL_FUNCTION(ksid_cmp16, Int32GetDatum(compare(fcinfo, 16)));
SQL_FUNCTION(ksid_lt16, BoolGetDatum(compare(fcinfo, 16) < 0));
SQL_FUNCTION(ksid_le16, BoolGetDatum(compare(fcinfo, 16) <= 0));
SQL_FUNCTION(ksid_eq16, BoolGetDatum(compare(fcinfo, 16) == 0));
SQL_FUNCTION(ksid_ne16, BoolGetDatum(compare(fcinfo, 16) != 0));
SQL_FUNCTION(ksid_ge16, BoolGetDatum(compare(fcinfo, 16) >= 0));
SQL_FUNCTION(ksid_gt16, BoolGetDatum(compare(fcinfo, 16) > 0));
SQL_FUNCTION(ksid_smaller16, PG_GETARG_DATUM(compare(fcinfo, 16) <= 0 ? 0 : 1));
SQL_FUNCTION(ksid_larger16, PG_GETARG_DATUM(compare(fcinfo, 16) >= 0 ? 0 : 1));
SQL_FUNCTION(ksid_distance16, distance(fcinfo, 16));

SQL_FUNCTION(ksid_cmp20, Int32GetDatum(compare(fcinfo, 20)));
SQL_FUNCTION(ksid_lt20, BoolGetDatum(compare(fcinfo, 20) < 0));
SQL_FUNCTION(ksid_le20, BoolGetDatum(compare(fcinfo, 20) <= 0));
SQL_FUNCTION(ksid_eq20, BoolGetDatum(compare(fcinfo, 20) == 0));
SQL_FUNCTION(ksid_ne20, BoolGetDatum(compare(fcinfo, 20) != 0));
SQL_FUNCTION(ksid_ge20, BoolGetDatum(compare(fcinfo, 20) >= 0));
SQL_FUNCTION(ksid_gt20, BoolGetDatum(compare(fcinfo, 20) > 0));
SQL_FUNCTION(ksid_smaller20, PG_GETARG_DATUM(compare(fcinfo, 20) <= 0 ? 0 : 1));
SQL_FUNCTION(ksid_larger20, PG_GETARG_DATUM(compare(fcinfo, 20) >= 0 ? 0 : 1));
SQL_FUNCTION(ksid_distance20, distance(fcinfo, 20));

/* The 16-byte hashes must equal uuid's: the two share an operator family. */
SQL_FUNCTION(ksid_hash16, hash_any(PG_GETARG_ID_BYTES(0), 16));
SQL_FUNCTION(ksid_hash20, hash_any(PG_GETARG_ID_BYTES(0), 20));
SQL_FUNCTION(ksid_hash_extended16,
			 hash_any_extended(PG_GETARG_ID_BYTES(0), 16, PG_GETARG_INT64(1)));
SQL_FUNCTION(ksid_hash_extended20,
			 hash_any_extended(PG_GETARG_ID_BYTES(0), 20, PG_GETARG_INT64(1)));
