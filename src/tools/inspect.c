/*
 * inspect.c
 *		ksid_inspect(): every way to read a text as an ID.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "core/foreign.h"
#include "core/layout.h"
#include "core/spelling.h"
#include "core/typeid.h"
#include "formats/parts.h"
#include "formats/uuid.h"

/* An ID in a log is usually recent, and is hardly ever from before 2000. */
typedef enum Likelihood
{
	RECENT,
	PLAUSIBLE,
	IMPLAUSIBLE
} Likelihood;

#define RECENT_US (30 * USECS_PER_DAY)
#define CLOCK_ERROR_US USECS_PER_DAY

/* The start of 2018, in which Laravel got its ordered UUIDs. */
#define LARAVEL_SINCE ID_TIME_FROM_UNIX_MS(INT64CONST(1514764800000))

/* TikTok's IDs, among others.  Only the time means anything. */
#define SECONDS_LAYOUT "epoch=1970-01-01 tick=1s time=32 node=16 sequence=16"

typedef struct Reading
{
	const char *name;
	bool has_time;
	IdTime time;
	StringInfoData details; /* members of a JSON object */
} Reading;

static Likelihood
likelihood(const Reading *reading)
{
	TimestampTz now = GetCurrentStatementStartTimestamp();

	if (!reading->has_time || reading->time < 0 || reading->time > now + CLOCK_ERROR_US)
		return IMPLAUSIBLE;
	return reading->time > now - RECENT_US ? RECENT : PLAUSIBLE;
}

static void
add_detail(Reading *reading, const char *key, Oid type, Datum value)
{
	Oid output;
	bool varlena;
	const char *text;

	getTypeOutputInfo(type, &output, &varlena);
	text = OidOutputFunctionCall(output, value);

	appendStringInfo(&reading->details, "%s\"%s\":", reading->details.len > 0 ? "," : "", key);
	if (type == BOOLOID)
		appendStringInfoString(&reading->details, DatumGetBool(value) ? "true" : "false");
	else if (type == INT4OID || type == INT8OID)
		appendStringInfoString(&reading->details, text);
	else
		escape_json(&reading->details, text);
}

static void
add_field(Reading *reading, const IdField *field, const uint8 *id)
{
	Oid type;
	Datum value = field_to_datum(field, id, &type);

	/* bytea's own output would depend on a setting. */
	if (type == BYTEAOID)
	{
		value = DirectFunctionCall2(binary_encode, value, CStringGetTextDatum("hex"));
		type = TEXTOID;
	}
	add_detail(reading, field->name, type, value);
}

static Reading *
new_reading(List **readings, const char *name, const IdFormat *format, const uint8 *id)
{
	Reading *reading = palloc0(sizeof(Reading));

	reading->name = name;
	reading->has_time = format_time(format, id, &reading->time);
	initStringInfo(&reading->details);
	*readings = lappend(*readings, reading);
	return reading;
}

static Reading *
read_as(List **readings, const IdFormat *format, const uint8 *id)
{
	Reading *reading = new_reading(readings, format->name, format, id);

	for (int i = 0; i < format->nfields; i++)
		add_field(reading, &format->fields[i], id);
	if (strcmp(format->name, ulid_format.name) == 0)
		add_detail(reading, "uuid", UUIDOID, PointerGetDatum(id));
	if (strcmp(format->name, uuidv8_format.name) == 0)
		add_field(reading, &uuidv8_tag_field, id);
	return reading;
}

/*
 * Nothing marks an ID as being of such a format, so offer it only for a date that
 * could be true.  Returns NULL otherwise.
 */
static Reading *
guess_as(List **readings, const IdFormat *format, const uint8 *id, IdTime since)
{
	Reading *reading = new_reading(readings, format->name, format, id);

	if (likelihood(reading) == IMPLAUSIBLE || reading->time < since)
	{
		*readings = list_delete_last(*readings);
		return NULL;
	}
	add_detail(reading, "guess", BOOLOID, BoolGetDatum(true));
	return reading;
}

static void
read_as_uuid(List **readings, const uint8 *id)
{
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if ((*kind)->builtin_type == UUIDOID && format_holds((*kind)->format, id))
			read_as(readings, (*kind)->format, id);
	}

	/* Version 1 has the fields of version 6, in another order. */
	if (uuid_version_of(id) == 1)
	{
		uint8 reordered[UUID_LEN];

		memcpy(reordered, id, UUID_LEN);
		uuid_v1_to_v6(reordered);
		read_as(readings, &uuidv6_format, reordered)->name = "uuidv1";
	}
	guess_as(readings, &uuidv7_draft_format, id, DT_NOBEGIN);
	guess_as(readings, &laravel_format, id, LARAVEL_SINCE);
}

static void
read_as_bigint(List **readings, const uint8 *id)
{
	IdFormat format;
	Layout seconds;
	size_t offset;
	Reading *guess;

	for (const LayoutPreset *preset = layout_presets; preset->name; preset++)
	{
		layout_to_format(&preset->layout, &format);
		add_detail(read_as(readings, &format, id), "layout", CSTRINGOID,
				   CStringGetDatum(preset->name));
	}
	read_as(readings, &simpleflake_format, id);

	(void) layout_parse(SECONDS_LAYOUT, strlen(SECONDS_LAYOUT), &seconds, &offset);
	layout_to_format(&seconds, &format);
	guess = guess_as(readings, &format, id, DT_NOBEGIN);
	if (guess != NULL)
		add_detail(guess, "layout", CSTRINGOID, CStringGetDatum(SECONDS_LAYOUT));
}

static void
read_as_typeid(List **readings, const char *text, size_t len, const uint8 *id)
{
	Reading *reading = new_reading(readings, "typeid", &uuidv7_format, id);
	size_t prefix_len = len > BASE32_LEN ? len - BASE32_LEN - 1 : 0;

	add_detail(reading, "prefix", CSTRINGOID, CStringGetDatum(pnstrdup(text, prefix_len)));
	add_detail(reading, "uuid", UUIDOID, PointerGetDatum(id));
}

/* Of readings that are equally likely by their time, the earlier in this list wins. */
static List *
read_spellings(const char *text, size_t len, bool after_prefix)
{
	List *readings = NIL;

	for (const Spelling *spelling = spellings; spelling->decode != NULL; spelling++)
	{
		uint8 id[ID_MAX_WIDTH];

		if (after_prefix ? !spelling_follows_prefix(spelling, text, len, id)
						 : !spelling->decode(text, len, id))
			continue;
		switch (spelling->of)
		{
			case SPELLS_FORMAT:
				read_as(&readings, spelling->format, id);
				break;
			case SPELLS_UUID:
				read_as_uuid(&readings, id);
				break;
			case SPELLS_BIGINT:
				read_as_bigint(&readings, id);
				break;
			case SPELLS_TYPEID:
				read_as_typeid(&readings, text, len, id);
				break;
		}
	}
	return readings;
}

static List *
find_readings(const char *text, size_t len)
{
	List *readings;
	const Reading *whole;
	size_t prefix_len;
	const ListCell *cell;

	trim_space(&text, &len);
	readings = read_spellings(text, len, false);
	whole = readings != NIL ? linitial(readings) : NULL;
	prefix_len = spelling_prefix_len(text, len);

	if (prefix_len == 0 || (whole != NULL && whole->has_time))
		return readings;

	foreach(cell, read_spellings(text + prefix_len + 1, len - prefix_len - 1, true))
	{
		Reading *reading = lfirst(cell);

		/* A TypeID with no time may be a ULID in lower case, but only its date can tell. */
		if (whole != NULL && likelihood(reading) == IMPLAUSIBLE)
			continue;
		add_detail(reading, "prefix", CSTRINGOID, CStringGetDatum(pnstrdup(text, prefix_len)));
		readings = lappend(readings, reading);
	}
	return readings;
}

PG_FUNCTION_INFO_V1(ksid_inspect);
Datum
ksid_inspect(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *set = (const ReturnSetInfo *) fcinfo->resultinfo;
	const text *input = PG_GETARG_TEXT_PP(0);
	const List *readings = find_readings(VARDATA_ANY(input), VARSIZE_ANY_EXHDR(input));

	InitMaterializedSRF(fcinfo, 0);

	for (Likelihood wanted = RECENT; wanted <= IMPLAUSIBLE; wanted++)
	{
		const ListCell *cell;

		foreach(cell, readings)
		{
			const Reading *reading = lfirst(cell);
			Datum values[3];
			bool nulls[] = {false, !reading->has_time, false};

			if (likelihood(reading) != wanted)
				continue;
			values[0] = CStringGetTextDatum(reading->name);
			values[1] = TimestampTzGetDatum(reading->time);
			values[2] =
				DirectFunctionCall1(jsonb_in,
									CStringGetDatum(psprintf("{%s}", reading->details.data)));
			tuplestore_putvalues(set->setResult, set->setDesc, values, nulls);
		}
	}
	return (Datum) 0;
}
