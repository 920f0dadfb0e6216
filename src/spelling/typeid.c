/*
 * typeid.c
 *		TypeIDs, as text.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/uuid.h"

#include "core/typeid.h"
#include "formats/uuid.h"
#include "spelling/spelling.h"
#include "types/syntax_error.h"

#define PREFIX_RULE "up to 63 lower-case letters and underscores, with a letter at each end"
#define TYPEID_RULE "an optional prefix and underscore, then 26 digits of lower-case base 32"

void
check_prefix(const text *prefix)
{
	const char *data = VARDATA_ANY(prefix);
	size_t len = VARSIZE_ANY_EXHDR(prefix);
	ParseResult result = typeid_check_prefix(data, len);

	if (result.status != PARSE_OK)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg_invalid_syntax("TypeID prefix", data, len),
				errdetail_parse(data, len, result, "TypeID prefix", PREFIX_RULE));
}

static Datum
format_typeid(const text *prefix, const uint8 *id)
{
	char typeid[TYPEID_MAX_LEN];
	size_t len;

	check_prefix(prefix);
	len = typeid_encode(VARDATA_ANY(prefix), VARSIZE_ANY_EXHDR(prefix), id, typeid);
	PG_RETURN_TEXT_P(cstring_to_text_with_len(typeid, (int) len));
}

/* Returns the length of the prefix. */
static int
parse_typeid(const text *typeid, uint8 *id)
{
	const char *data = VARDATA_ANY(typeid);
	size_t len = VARSIZE_ANY_EXHDR(typeid);
	size_t prefix_len;
	ParseResult result = typeid_decode(data, len, &prefix_len, id);
	bool in_prefix = result.offset < prefix_len;

	if (result.status != PARSE_OK)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg_invalid_syntax("TypeID", data, len),
				errdetail_parse(data,
								len,
								result,
								in_prefix ? "TypeID prefix" : "TypeID",
								in_prefix ? PREFIX_RULE : TYPEID_RULE));
	return (int) prefix_len;
}

SQL_FUNCTION(ksid_typeid_generate, format_typeid(PG_GETARG_TEXT_PP(0), uuidv7_next()));
SQL_FUNCTION(ksid_typeid_from_uuid, format_typeid(PG_GETARG_TEXT_PP(0), PG_GETARG_ID_BYTES(1)));

PG_FUNCTION_INFO_V1(ksid_typeid_to_uuid);
Datum
ksid_typeid_to_uuid(PG_FUNCTION_ARGS)
{
	uint8 *id = palloc(UUID_LEN);

	parse_typeid(PG_GETARG_TEXT_PP(0), id);
	PG_RETURN_POINTER(id);
}

PG_FUNCTION_INFO_V1(ksid_typeid_prefix);
Datum
ksid_typeid_prefix(PG_FUNCTION_ARGS)
{
	const text *typeid = PG_GETARG_TEXT_PP(0);
	uint8 id[UUID_LEN];

	PG_RETURN_TEXT_P(cstring_to_text_with_len(VARDATA_ANY(typeid), parse_typeid(typeid, id)));
}
