/*
 * io.c
 *		Input, output and casts of the types ulid, ksuid and flake.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "types/io.h"
#include "types/syntax_error.h"

static inline Datum
parse_id(const IdText *form, const char *text, size_t len, Node *escontext)
{
	uint8 *id = palloc(form->format->width);
	ParseResult result = idtext_parse(form, text, len, id);

	if (unlikely(result.status != PARSE_OK))
	{
		report_bad_id(escontext, form, text, len, result);
		return (Datum) 0;
	}
	return PointerGetDatum(id);
}

Datum
id_input(FunctionCallInfo fcinfo, const IdText *form)
{
	const char *text = PG_GETARG_CSTRING(0);

	return parse_id(form, text, strlen(text), fcinfo->context);
}

/* Drivers' string parameters come this way, so it parses in place. */
Datum
id_from_text(FunctionCallInfo fcinfo, const IdText *form)
{
	const text *value = PG_GETARG_TEXT_PP(0);

	return parse_id(form, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), fcinfo->context);
}

/* F_or_null(text).  It does not use soft errors, which servers before 16 lack. */
Datum
id_or_null(FunctionCallInfo fcinfo, const IdText *form)
{
	const text *value = PG_GETARG_TEXT_PP(0);
	uint8 *id = palloc(form->format->width);

	if (idtext_parse(form, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), id).status != PARSE_OK)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(id);
}

Datum
id_to_text(FunctionCallInfo fcinfo, const IdText *form)
{
	char buffer[ID_MAX_TEXT_LEN];
	size_t len = form->encode(PG_GETARG_ID_BYTES(0), buffer);

	PG_RETURN_TEXT_P(cstring_to_text_with_len(buffer, (int) len));
}

Datum
id_output(FunctionCallInfo fcinfo, const IdText *form)
{
	char *text = palloc(ID_MAX_TEXT_LEN + 1);

	text[form->encode(PG_GETARG_ID_BYTES(0), text)] = '\0';
	PG_RETURN_CSTRING(text);
}

static Datum
fixed_from_bytes(const char *type, int width, const char *bytes, int len)
{
	if (len != width)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid input length for type %s", type),
				errdetail("Expected %d bytes, got %d.", width, len));
	return PointerGetDatum(memcpy(palloc(width), bytes, width));
}

/* Takes the whole message, so that a short one is not a protocol violation. */
Datum
fixed_receive(FunctionCallInfo fcinfo, const char *type, int width)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int len = message->len - message->cursor;

	return fixed_from_bytes(type, width, pq_getmsgbytes(message, len), len);
}

Datum
fixed_from_bytea(FunctionCallInfo fcinfo, const char *type, int width)
{
	const bytea *value = PG_GETARG_BYTEA_PP(0);

	return fixed_from_bytes(type, width, VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value));
}

Datum
bytea_from_bytes(const uint8 *bytes, int len)
{
	bytea *result = palloc(VARHDRSZ + len);

	SET_VARSIZE(result, VARHDRSZ + len);
	memcpy(VARDATA(result), bytes, len);
	PG_RETURN_BYTEA_P(result);
}

/* Each serves as both the send function and the cast to bytea. */
SQL_FUNCTION(ksid_send16, bytea_from_bytes(PG_GETARG_ID_BYTES(0), 16));
SQL_FUNCTION(ksid_send20, bytea_from_bytes(PG_GETARG_ID_BYTES(0), 20));
