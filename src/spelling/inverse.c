/*
 * inverse.c
 *		From a spelling back to its ID, or to NULL for any other text.
 *
 * The planner turns "spell(id) = x" into "id = inverse(x)".  So an inverse must
 * accept exactly the text that its spelling writes, and what it is given must
 * never make it raise an error.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/uuid.h"

#include "spelling/spelling.h"

/* What one call in a query keeps from row to row. */
typedef struct State
{
	Keyring keyring;

	/* The last array, its prefix and its answer, since a filter asks again for each row. */
	Datum array;
	Datum prefix;
	Datum ids;
} State;

/* Gives the 16 bytes that the text spells, or returns false. */
typedef bool (*Reader)(State *state, const text *prefix, const char *text, size_t len, uint8 *id);

static bool
read_ulid(State *state, const text *prefix, const char *text, size_t len, uint8 *id)
{
	char written[BASE32_LEN];

	if (base32_decode(&base32_upper, text, len, id).status != PARSE_OK)
		return false;

	/* The decoder also reads lower case, which is not equal to the spelling. */
	base32_encode(&base32_upper, id, written);
	return memcmp(written, text, BASE32_LEN) == 0;
}

static bool
read_typeid(State *state, const text *prefix, const char *text, size_t len, uint8 *id)
{
	return typeid_match(VARDATA_ANY(prefix), VARSIZE_ANY_EXHDR(prefix), text, len, id);
}

/* The key comes first, so that a missing one is reported whatever the text is. */
static bool
read_public_id(State *state, const text *prefix, const char *text, size_t len, uint8 *id)
{
	const Cipher *cipher = cipher_for(&state->keyring, prefix);
	PublicId public_id;

	return cipher != NULL &&
		   public_id_match(VARDATA_ANY(prefix), VARSIZE_ANY_EXHDR(prefix), text, len, &public_id) &&
		   decipher(cipher, &public_id, id);
}

static State *
state_of(FmgrInfo *call)
{
	if (call->fn_extra == NULL)
	{
		State *state = MemoryContextAllocZero(call->fn_mcxt, sizeof(State));

		init_keyring(&state->keyring, call->fn_mcxt);
		call->fn_extra = state;
	}
	return call->fn_extra;
}

static bool
read_id(State *state, Reader reader, Oid type, Datum prefix, Datum spelled, Datum *result)
{
	uint8 id[UUID_LEN];
	const char *data = "";
	size_t len = 0;

	/* Longer text is junk, and may be costly to fetch, so it is read as if it were empty. */
	if (toast_raw_datum_size(spelled) <= VARHDRSZ + PUBLIC_ID_MAX_LEN)
	{
		const text *fetched = DatumGetTextPP(spelled);

		data = VARDATA_ANY(fetched);
		len = VARSIZE_ANY_EXHDR(fetched);
	}
	if (!reader(state, DatumGetTextPP(prefix), data, len, id))
		return false;

	if (type == UUIDOID)
	{
		*result = PointerGetDatum(memcpy(palloc(UUID_LEN), id, UUID_LEN));
		return true;
	}
	*result = Int64GetDatum((int64) load_be64(id + 8));
	return load_be64(id) == 0;
}

/* The arguments are a prefix, unless there is only one, and then the spelling. */
#define PG_GETARG_PREFIX() (PG_NARGS() > 1 ? PG_GETARG_DATUM(0) : CStringGetTextDatum(""))
#define PG_GETARG_SPELLED() PG_GETARG_DATUM(PG_NARGS() > 1 ? 1 : 0)

static Datum
read_text(FunctionCallInfo fcinfo, Reader reader, Oid type)
{
	Datum id;

	if (!read_id(state_of(fcinfo->flinfo), reader, type, PG_GETARG_PREFIX(), PG_GETARG_SPELLED(),
				 &id))
		PG_RETURN_NULL();
	return id;
}

/* Leaves out the elements that spell no ID. */
static Datum
read_elements(State *state, Reader reader, Oid type, Datum prefix, ArrayType *array)
{
	ArrayBuildState *ids = initArrayResult(type, CurrentMemoryContext, true);
	ArrayIterator elements = array_create_iterator(array, 0, NULL);
	Datum spelled;
	bool isnull;

	while (array_iterate(elements, &spelled, &isnull))
	{
		Datum id;

		CHECK_FOR_INTERRUPTS();
		if (!isnull && read_id(state, reader, type, prefix, spelled, &id))
			accumArrayResult(ids, id, false, type, CurrentMemoryContext);
	}
	return makeArrayResult(ids, CurrentMemoryContext);
}

static bool
is_same(Datum kept, Datum value)
{
	return kept != 0 && datumIsEqual(kept, value, false, -1);
}

static void
keep(MemoryContext context, Datum *kept, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	Datum old = *kept;

	*kept = datumCopy(value, false, -1);
	MemoryContextSwitchTo(caller);
	if (old != 0)
		pfree(DatumGetPointer(old));
}

static Datum
read_array(FunctionCallInfo fcinfo, Reader reader, Oid type)
{
	State *state = state_of(fcinfo->flinfo);
	MemoryContext context = fcinfo->flinfo->fn_mcxt;
	ArrayType *array = DatumGetArrayTypeP(PG_GETARG_SPELLED());
	Datum prefix = PG_GETARG_PREFIX();

	if (!is_same(state->array, PointerGetDatum(array)) || !is_same(state->prefix, prefix))
	{
		keep(context, &state->ids, read_elements(state, reader, type, prefix, array));
		keep(context, &state->array, PointerGetDatum(array));
		keep(context, &state->prefix, prefix);
	}
	return datumCopy(state->ids, false, -1);
}

typedef Datum (*Shape)(FunctionCallInfo fcinfo, Reader reader, Oid type);

/* Every role's queries call these, but the result, which shows the time, must stay in the plan. */
static Datum
read_for_planner(FunctionCallInfo fcinfo, Shape shape, Oid type)
{
	const Node *call = fcinfo->flinfo->fn_expr;

	if (call == NULL || !IsA(call, FuncExpr) ||
		exprTypmod(llast(((const FuncExpr *) call)->args)) != PLANNER_PASS)
		ereport(ERROR,
				errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only the planner may call this function"),
				errhint("Use ksid_public_id_to_uuid() or ksid_public_id_to_bigint()."));

	/* The last argument is always null, so the function cannot be declared strict. */
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	return shape(fcinfo, read_public_id, type);
}

static Datum
read_for_user(FunctionCallInfo fcinfo, Oid type)
{
	check_prefix(PG_GETARG_TEXT_PP(0));
	return read_text(fcinfo, read_public_id, type);
}

SQL_FUNCTION(ksid_public_id_to_uuid, read_for_user(fcinfo, UUIDOID));
SQL_FUNCTION(ksid_public_id_to_bigint, read_for_user(fcinfo, INT8OID));
SQL_FUNCTION(ksid_typeid_or_null, read_text(fcinfo, read_typeid, UUIDOID));

SQL_FUNCTION(ksid_unspell_typeids, read_array(fcinfo, read_typeid, UUIDOID));
SQL_FUNCTION(ksid_unspell_ulid, read_text(fcinfo, read_ulid, UUIDOID));
SQL_FUNCTION(ksid_unspell_ulids, read_array(fcinfo, read_ulid, UUIDOID));
SQL_FUNCTION(ksid_unspell_uuid, read_for_planner(fcinfo, read_text, UUIDOID));
SQL_FUNCTION(ksid_unspell_uuids, read_for_planner(fcinfo, read_array, UUIDOID));
SQL_FUNCTION(ksid_unspell_bigint, read_for_planner(fcinfo, read_text, INT8OID));
SQL_FUNCTION(ksid_unspell_bigints, read_for_planner(fcinfo, read_array, INT8OID));

extern Datum ksid_public_id_from_uuid(PG_FUNCTION_ARGS);
extern Datum ksid_public_id_from_bigint(PG_FUNCTION_ARGS);
extern Datum ksid_typeid_from_uuid(PG_FUNCTION_ARGS);
extern Datum ksid_ulid_encode(PG_FUNCTION_ARGS);

const Inverse inverses[] = {
	{
		.spell = ksid_public_id_from_uuid,
		.name = "ksid_unspell_uuid",
		.of_text = ksid_unspell_uuid,
		.of_array = ksid_unspell_uuids,
		.decoder_name = "ksid_public_id_to_uuid",
		.decoder = ksid_public_id_to_uuid,
	},
	{
		.spell = ksid_public_id_from_bigint,
		.name = "ksid_unspell_bigint",
		.of_text = ksid_unspell_bigint,
		.of_array = ksid_unspell_bigints,
		.decoder_name = "ksid_public_id_to_bigint",
		.decoder = ksid_public_id_to_bigint,
	},
	{
		.spell = ksid_typeid_from_uuid,
		.name = "ksid_unspell_typeid",
		.of_text = ksid_typeid_or_null,
		.of_array = ksid_unspell_typeids,
	},
	{
		.spell = ksid_ulid_encode,
		.name = "ksid_unspell_ulid",
		.of_text = ksid_unspell_ulid,
		.of_array = ksid_unspell_ulids,
	},
	{0},
};
