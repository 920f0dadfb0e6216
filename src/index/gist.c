/*
 * gist.c
 *		GiST operator classes, once for each width.
 *
 * A key is the lowest ID below it in the tree, followed by the highest.  In a
 * leaf the two are the same.  Since a leaf's key starts with its ID, the type's
 * own sort support serves for sorted builds.
 *
 * The 16-byte key must stay exactly what btree_gist stores for a uuid, in its
 * alignment too.  In ksid 1.0.0, a WITHOUT OVERLAPS key on a ulid took
 * btree_gist's class.  Such a constraint cannot name its class, so pg_upgrade
 * declares it anew with the default, which is now ours, over the old files.
 */
#include "postgres.h"

#include "access/gist.h"
#include "access/stratnum.h"

#include "core/bytes.h"
#include "server.h"

/* A distance of up to 2^160 fits a float after this, and one of 1 is not lost. */
#define PENALTY_SCALE 0x1p-64

typedef struct SplitItem
{
	const uint8 *key;
	OffsetNumber offset;
} SplitItem;

static inline const uint8 *
key_of(const GISTENTRY *entry)
{
	return DatumGetIdBytes(entry->key);
}

static inline uint8 *
make_key(const uint8 *lowest, const uint8 *highest, int width)
{
	uint8 *key = palloc(2 * width);

	memcpy(key, lowest, width);
	memcpy(key + width, highest, width);
	return key;
}

static inline void
extend_key(uint8 *key, const uint8 *other, int width)
{
	if (bytes_compare(other, key, width) < 0)
		memcpy(key, other, width);
	if (bytes_compare(other + width, key + width, width) > 0)
		memcpy(key + width, other + width, width);
}

static inline Datum
compress(FunctionCallInfo fcinfo, int width)
{
	GISTENTRY *entry = (GISTENTRY *) PG_GETARG_POINTER(0);
	GISTENTRY *result;

	if (!entry->leafkey)
		PG_RETURN_POINTER(entry);

	result = palloc(sizeof(GISTENTRY));
	gistentryinit(*result, PointerGetDatum(make_key(key_of(entry), key_of(entry), width)),
				  entry->rel, entry->page, entry->offset, false);
	PG_RETURN_POINTER(result);
}

/* Whether any ID in the key's range satisfies the condition; for a leaf that is exact. */
static inline Datum
consistent(FunctionCallInfo fcinfo, int width)
{
	const uint8 *key = key_of((GISTENTRY *) PG_GETARG_POINTER(0));
	const uint8 *query = PG_GETARG_ID_BYTES(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	bool *recheck = (bool *) PG_GETARG_POINTER(4);
	int lowest = bytes_compare(key, query, width);
	int highest = bytes_compare(key + width, query, width);

	*recheck = false;
	switch (strategy)
	{
		case RTEqualStrategyNumber:
			PG_RETURN_BOOL(lowest <= 0 && highest >= 0);
		case RTNotEqualStrategyNumber:
			PG_RETURN_BOOL(lowest != 0 || highest != 0);
		case RTLessStrategyNumber:
			PG_RETURN_BOOL(lowest < 0);
		case RTLessEqualStrategyNumber:
			PG_RETURN_BOOL(lowest <= 0);
		case RTGreaterStrategyNumber:
			PG_RETURN_BOOL(highest > 0);
		case RTGreaterEqualStrategyNumber:
			PG_RETURN_BOOL(highest >= 0);
		default:
			elog(ERROR, "unrecognized strategy number: %d", strategy);
	}
}

static inline Datum
key_union(FunctionCallInfo fcinfo, int width)
{
	const GistEntryVector *entries = (GistEntryVector *) PG_GETARG_POINTER(0);
	int *size = (int *) PG_GETARG_POINTER(1);
	const uint8 *first = key_of(&entries->vector[0]);
	uint8 *key = make_key(first, first + width, width);

	for (int i = 1; i < entries->n; i++)
		extend_key(key, key_of(&entries->vector[i]), width);

	*size = 2 * width;
	PG_RETURN_POINTER(key);
}

/*
 * How far the key's range would have to grow.  It is zero if the range would
 * not, which leaves the choice to the index's next column.
 */
static inline Datum
penalty(FunctionCallInfo fcinfo, int width)
{
	const uint8 *key = key_of((GISTENTRY *) PG_GETARG_POINTER(0));
	const uint8 *added = key_of((GISTENTRY *) PG_GETARG_POINTER(1));
	float *result = (float *) PG_GETARG_POINTER(2);
	double growth = 0;

	if (bytes_compare(added, key, width) < 0)
		growth += bytes_distance(added, key, width);
	if (bytes_compare(added + width, key + width, width) > 0)
		growth += bytes_distance(key + width, added + width, width);

	*result = (float) (growth * PENALTY_SCALE);
	PG_RETURN_POINTER(result);
}

static int
compare_split_items(const void *a, const void *b, void *arg)
{
	const uint8 *x = ((const SplitItem *) a)->key;
	const uint8 *y = ((const SplitItem *) b)->key;
	int width = *(int *) arg;
	int order = bytes_compare(x, y, width);

	return order != 0 ? order : bytes_compare(x + width, y + width, width);
}

/* List the items' offsets as one side of a split, and return that side's key. */
static Datum
fill_side(const SplitItem *items, int count, OffsetNumber *offsets, int width)
{
	uint8 *key = make_key(items[0].key, items[0].key + width, width);

	for (int i = 0; i < count; i++)
	{
		offsets[i] = items[i].offset;
		extend_key(key, items[i].key, width);
	}
	return PointerGetDatum(key);
}

/* The lower half of the keys goes to the left, and the upper half to the right. */
static Datum
picksplit(FunctionCallInfo fcinfo, int width)
{
	const GistEntryVector *entries = (GistEntryVector *) PG_GETARG_POINTER(0);
	GIST_SPLITVEC *split = (GIST_SPLITVEC *) PG_GETARG_POINTER(1);
	int count = entries->n - FirstOffsetNumber;
	SplitItem *items = palloc(count * sizeof(SplitItem));

	Assert(count >= 2);
	for (int i = 0; i < count; i++)
	{
		items[i].offset = FirstOffsetNumber + i;
		items[i].key = key_of(&entries->vector[items[i].offset]);
	}
	qsort_arg(items, count, sizeof(SplitItem), compare_split_items, &width);

	/* The server may move items to the other side, so each side has room for all. */
	split->spl_left = palloc(entries->n * sizeof(OffsetNumber));
	split->spl_right = palloc(entries->n * sizeof(OffsetNumber));
	split->spl_nleft = count / 2;
	split->spl_nright = count - split->spl_nleft;
	split->spl_ldatum = fill_side(items, split->spl_nleft, split->spl_left, width);
	split->spl_rdatum =
		fill_side(items + split->spl_nleft, split->spl_nright, split->spl_right, width);
	PG_RETURN_POINTER(split);
}

static inline Datum
same(FunctionCallInfo fcinfo, int width)
{
	bool *result = (bool *) PG_GETARG_POINTER(2);

	*result = memcmp(PG_GETARG_POINTER(0), PG_GETARG_POINTER(1), 2 * width) == 0;
	PG_RETURN_POINTER(result);
}

static Datum
refuse_text_form(void)
{
	ereport(ERROR,
			errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("the keys of a GiST index on IDs have no text form"));
}

SQL_FUNCTION(ksid_gist_compress16, compress(fcinfo, 16));
SQL_FUNCTION(ksid_gist_consistent16, consistent(fcinfo, 16));
SQL_FUNCTION(ksid_gist_union16, key_union(fcinfo, 16));
SQL_FUNCTION(ksid_gist_penalty16, penalty(fcinfo, 16));
SQL_FUNCTION(ksid_gist_picksplit16, picksplit(fcinfo, 16));
SQL_FUNCTION(ksid_gist_same16, same(fcinfo, 16));

SQL_FUNCTION(ksid_gist_compress20, compress(fcinfo, 20));
SQL_FUNCTION(ksid_gist_consistent20, consistent(fcinfo, 20));
SQL_FUNCTION(ksid_gist_union20, key_union(fcinfo, 20));
SQL_FUNCTION(ksid_gist_penalty20, penalty(fcinfo, 20));
SQL_FUNCTION(ksid_gist_picksplit20, picksplit(fcinfo, 20));
SQL_FUNCTION(ksid_gist_same20, same(fcinfo, 20));

/* A leaf's key starts with its ID, so an index-only scan can take the entry as it is. */
SQL_FUNCTION(ksid_gist_fetch, PG_GETARG_DATUM(0));

/* Every type must have input and output functions. */
SQL_FUNCTION(ksid_gist_key_io, refuse_text_form());
