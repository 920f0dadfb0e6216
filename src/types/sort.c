/*
 * sort.c
 *		Sort support with abbreviated keys.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/hyperloglog.h"
#include "utils/sortsupport.h"

#include "core/bytes.h"
#include "server.h"

/* Too few rows to judge by; and so many distinct keys that they always pay. */
#define MIN_ROWS_TO_JUDGE 10000
#define ENOUGH_DISTINCT_KEYS 100000

/* Abbreviation is given up when more rows than this share each key. */
#define MAX_ROWS_PER_KEY 2000

#define FLAKE_KEY_TIME_BITS 46

typedef struct Abbreviation
{
	int64 rows;
	bool estimating;
	hyperLogLogState distinct;
	uint64 first_worker; /* flake only */
} Abbreviation;

typedef int (*Comparator)(Datum x, Datum y, SortSupport ssup);
typedef Datum (*Converter)(Datum original, SortSupport ssup);

static int
compare16(Datum x, Datum y, SortSupport ssup)
{
	return bytes_compare(DatumGetIdBytes(x), DatumGetIdBytes(y), 16);
}

static int
compare20(Datum x, Datum y, SortSupport ssup)
{
	return bytes_compare(DatumGetIdBytes(x), DatumGetIdBytes(y), 20);
}

static inline Datum
count_key(Abbreviation *state, uint64 key)
{
	/* Where a Datum has 32 bits, it takes the top half. */
	key >>= BITS_PER_BYTE * (sizeof(uint64) - sizeof(Datum));

	state->rows++;
	if (state->estimating)
		addHyperLogLog(&state->distinct, murmurhash32((uint32) key ^ (uint32) (key >> 32)));
	return (Datum) key;
}

/* The head holds the time and, in IDs generated here, the counter. */
static Datum
abbreviate_head(Datum original, SortSupport ssup)
{
	return count_key(ssup->ssup_extra, load_be64(DatumGetIdBytes(original)));
}

/*
 * A flake's head is its time alone, so IDs made in bulk would all tie.  Most
 * columns have one worker, though.  After the time, the key therefore says only
 * how the worker compares with the first one seen, and then holds the sequence
 * if it is that one, or else the top of the worker.
 */
static Datum
abbreviate_flake(Datum original, SortSupport ssup)
{
	Abbreviation *state = ssup->ssup_extra;
	uint64 time = load_be64(DatumGetIdBytes(original));
	uint64 tail = load_be64(DatumGetIdBytes(original) + 8);
	uint64 worker = tail >> 16;
	uint64 rest;

	if (state->rows == 0)
		state->first_worker = worker;

	if (time > LOW_BITS(FLAKE_KEY_TIME_BITS))
		return count_key(state, PG_UINT64_MAX);

	if (worker == state->first_worker)
		rest = 1 << 16 | (tail & LOW_BITS(16));
	else
		rest = (worker < state->first_worker ? 0 : 2 << 16) | tail >> 48;
	return count_key(state, time << (64 - FLAKE_KEY_TIME_BITS) | rest);
}

/* Keys tie when IDs differ only in their tails, as monotonic ULIDs do. */
static bool
abbreviation_abort(int memtupcount, SortSupport ssup)
{
	Abbreviation *state = ssup->ssup_extra;
	double distinct;

	if (!state->estimating || memtupcount < MIN_ROWS_TO_JUDGE || state->rows < MIN_ROWS_TO_JUDGE)
		return false;

	distinct = estimateHyperLogLog(&state->distinct);
	state->estimating = distinct < ENOUGH_DISTINCT_KEYS;
	return state->estimating && distinct * MAX_ROWS_PER_KEY < (double) state->rows;
}

static Datum
prepare_sort(FunctionCallInfo fcinfo, Comparator compare, Converter abbreviate)
{
	SortSupport ssup = (SortSupport) PG_GETARG_POINTER(0);

	ssup->comparator = compare;
	if (ssup->abbreviate)
	{
		MemoryContext caller = MemoryContextSwitchTo(ssup->ssup_cxt);
		Abbreviation *state = palloc0(sizeof(Abbreviation));

		state->estimating = true;
		initHyperLogLog(&state->distinct, 10);
		MemoryContextSwitchTo(caller);

		ssup->ssup_extra = state;
		ssup->comparator = ssup_datum_unsigned_cmp;
		ssup->abbrev_converter = abbreviate;
		ssup->abbrev_abort = abbreviation_abort;
		ssup->abbrev_full_comparator = compare;
	}
	PG_RETURN_VOID();
}

SQL_FUNCTION(ksid_ulid_sortsupport, prepare_sort(fcinfo, compare16, abbreviate_head));
SQL_FUNCTION(ksid_ksuid_sortsupport, prepare_sort(fcinfo, compare20, abbreviate_head));
SQL_FUNCTION(ksid_flake_sortsupport, prepare_sort(fcinfo, compare16, abbreviate_flake));
