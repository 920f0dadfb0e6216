/*
 * snowflake_layout.c
 *		The type snowflake_layout.
 */
#include "postgres.h"

#include "core/layout.h"
#include "types/io.h"
#include "types/syntax_error.h"

static Datum
parse_layout(const char *text, size_t len, Node *escontext)
{
	uint8 *bytes = palloc(LAYOUT_WIDTH);
	Layout layout;
	size_t offset;
	const char *fault = layout_parse(text, len, &layout, &offset);

	if (fault != NULL)
	{
		errsave(escontext,
				errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg_invalid_syntax("type snowflake_layout", text, len),
				offset < len ?
				errdetail("At position %zu, %s.", offset + 1, fault) :
				errdetail("In this layout, %s.", fault),
				errhint("Write a preset (twitter, discord, instagram, sonyflake or mastodon), a preset with an epoch (\"twitter epoch=2020-01-01\"), or fields (\"epoch=2020-01-01 tick=1ms time=41 node=10 sequence=12\")."));
		return (Datum) 0;
	}
	layout_pack(&layout, bytes);
	return PointerGetDatum(bytes);
}

PG_FUNCTION_INFO_V1(ksid_layout_in);
Datum
ksid_layout_in(PG_FUNCTION_ARGS)
{
	const char *text = PG_GETARG_CSTRING(0);

	return parse_layout(text, strlen(text), fcinfo->context);
}

PG_FUNCTION_INFO_V1(ksid_layout_from_text);
Datum
ksid_layout_from_text(PG_FUNCTION_ARGS)
{
	const text *value = PG_GETARG_TEXT_PP(0);

	return parse_layout(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), fcinfo->context);
}

PG_FUNCTION_INFO_V1(ksid_layout_out);
Datum
ksid_layout_out(PG_FUNCTION_ARGS)
{
	char *text = palloc(LAYOUT_MAX_TEXT_LEN);
	Layout layout;

	layout_unpack(PG_GETARG_ID_BYTES(0), &layout);
	layout_print(&layout, text);
	PG_RETURN_CSTRING(text);
}

/* Everything else trusts a layout, so binary input is checked as text is. */
PG_FUNCTION_INFO_V1(ksid_layout_recv);
Datum
ksid_layout_recv(PG_FUNCTION_ARGS)
{
	Datum received = fixed_receive(fcinfo, "snowflake_layout", LAYOUT_WIDTH);
	uint8 canonical[LAYOUT_WIDTH];
	Layout layout;
	const char *fault;

	layout_unpack(DatumGetIdBytes(received), &layout);
	layout_pack(&layout, canonical);
	fault = layout_check(&layout);
	if (fault == NULL && memcmp(canonical, DatumGetIdBytes(received), LAYOUT_WIDTH) != 0)
		fault = "the order of the fields is unknown";

	if (fault != NULL)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid external snowflake_layout value"),
				errdetail("In this layout, %s.", fault));
	return received;
}

SQL_FUNCTION(ksid_layout_send, bytea_from_bytes(PG_GETARG_ID_BYTES(0), LAYOUT_WIDTH));
