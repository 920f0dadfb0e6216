/*
 * public_id.c
 *		Spelling an ID so that its time and its order do not show.
 *
 * inverse.c reads such a spelling back.
 */
#include "postgres.h"

#include "utils/uuid.h"

#include "spelling/spelling.h"

static Datum
spell(FunctionCallInfo fcinfo, const uint8 *id)
{
	FmgrInfo *call = fcinfo->flinfo;
	const text *prefix = PG_GETARG_TEXT_PP(0);
	text *result = palloc(VARHDRSZ + PUBLIC_ID_MAX_LEN);
	const Cipher *cipher;
	PublicId public_id;
	size_t len;

	if (call->fn_extra == NULL)
	{
		call->fn_extra = MemoryContextAlloc(call->fn_mcxt, sizeof(Keyring));
		init_keyring(call->fn_extra, call->fn_mcxt);
	}
	cipher = cipher_for(call->fn_extra, prefix);
	if (cipher == NULL)
		check_prefix(prefix);

	encipher(cipher, id, &public_id);
	len = public_id_encode(VARDATA_ANY(prefix), VARSIZE_ANY_EXHDR(prefix), &public_id,
						   VARDATA(result));
	SET_VARSIZE(result, VARHDRSZ + len);
	PG_RETURN_TEXT_P(result);
}

SQL_FUNCTION(ksid_public_id_from_uuid, spell(fcinfo, PG_GETARG_ID_BYTES(1)));

PG_FUNCTION_INFO_V1(ksid_public_id_from_bigint);
Datum
ksid_public_id_from_bigint(PG_FUNCTION_ARGS)
{
	uint8 id[UUID_LEN] = {0};

	store_be64(id + 8, (uint64) PG_GETARG_INT64(1));
	return spell(fcinfo, id);
}
