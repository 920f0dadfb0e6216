/*
 * key_format.c
 *		In which format, and under which layout, to read a table's partition bounds.
 *
 * Under the wrong one the bounds mean other times, and retention drops live rows.
 * So the table has the last word.  It speaks through its key's default, and through
 * the comment that ksid_create_partitions() leaves on each partition.  Unlike a
 * table of ours, a comment goes wherever the partition goes, as into a dump.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "core/layout.h"
#include "formats/column_default.h"
#include "tools/partitions/partitions.h"

/* The format's name follows, and after a space any layout or epoch.  Dumps hold this. */
#define NOTE_PREFIX "ksid format: "

typedef struct KeyFormat
{
	const IdKind *kind;
	Datum option; /* the layout or epoch, if the kind takes one */
	IdFormat format;
	Oid noted_on; /* the partition, if this comes from a comment */
} KeyFormat;

static KeyFormat *
make_key_format(const IdKind *kind, Datum option)
{
	KeyFormat *key = palloc(sizeof(KeyFormat));

	*key = (KeyFormat){.kind = kind, .option = option};
	if (kind->configure == NULL)
		key->format = *kind->format;
	else if (!kind->configure(option, &key->format))
		report_infinite_epoch(kind);
	return key;
}

static Datum
packed_layout(const Layout *layout)
{
	uint8 *bytes = palloc(LAYOUT_WIDTH);

	layout_pack(layout, bytes);
	return PointerGetDatum(bytes);
}

/* With the layout or epoch that the format's own functions default to. */
static KeyFormat *
usual_key_format(const IdKind *kind)
{
	return make_key_format(kind, kind == &snowflake_kind
									 ? packed_layout(&layout_presets[0].layout)
									 : TimestampTzGetDatum(kind->format->epoch));
}

/* The same text under any DateStyle and time zone. */
static const char *
describe(const KeyFormat *key)
{
	char printed[LAYOUT_MAX_TEXT_LEN];
	const int utc = 0;
	Layout layout;

	if (key->kind->configure == NULL)
		return key->kind->name;
	if (key->kind == &snowflake_kind)
	{
		layout_unpack(DatumGetIdBytes(key->option), &layout);
		layout_print(&layout, printed);
	}
	else
		JsonEncodeDateTime(printed, key->option, TIMESTAMPTZOID, &utc);
	return psprintf("%s %s", key->kind->name, printed);
}

/* A uuid or ulid holds each other's formats, and a flake can be cast to a uuid. */
static bool
type_holds_kind(Oid type, const IdKind *kind)
{
	const IdKind *own = kind_of_type(type);

	if (type == UUIDOID || own == &ulid_kind)
		return kind == &ulid_kind || kind->builtin_type == UUIDOID ||
			   (kind == &flake_kind && type == UUIDOID);
	return kind == own || kind->builtin_type == type;
}

static const IdKind *
find_kind(Oid type, const char *name)
{
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if (pg_strcasecmp(name, (*kind)->name) == 0 && type_holds_kind(type, *kind))
			return *kind;
	}
	return NULL;
}

static int
errhint_formats(Oid type)
{
	StringInfoData choices;

	initStringInfo(&choices);
	for (const IdKind *const *kind = id_kinds; *kind != NULL; kind++)
	{
		if (type_holds_kind(type, *kind))
			appendStringInfo(&choices, "%s%s", choices.len > 0 ? ", " : "", (*kind)->name);
	}
	return errhint("The formats for this type are: %s.", choices.data);
}

/* NULL unless a line of the partition's comment is a note.  Other lines are the user's. */
static KeyFormat *
read_note(Oid type, Oid partition)
{
	char *comment = GetComment(partition, RelationRelationId, 0);
	char *name = comment != NULL ? strstr(comment, NOTE_PREFIX) : NULL;
	const IdKind *kind;
	KeyFormat *key;
	char *option;
	Layout layout;
	size_t offset;

	if (name == NULL)
		return NULL;
	name += strlen(NOTE_PREFIX);
	name[strcspn(name, "\r\n")] = '\0';
	option = name + strcspn(name, " ");
	kind = find_kind(type, pnstrdup(name, option - name));

	if (kind == NULL ||
		(kind == &snowflake_kind && layout_parse(option, strlen(option), &layout, &offset) != NULL))
		return NULL;
	if (kind == &snowflake_kind)
		key = make_key_format(kind, packed_layout(&layout));
	else if (kind == &simpleflake_kind)
		key = make_key_format(kind,
							  DirectFunctionCall3(timestamptz_in, CStringGetDatum(option),
												  ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	else
		key = usual_key_format(kind);
	key->noted_on = partition;
	return key;
}

/* The bits of the head that lie below the time, or are a UUID's version. */
static int
bits_below_time(const IdFormat *format)
{
	return format->time_shift + (format->uuid_version != 0 ? 4 : 0);
}

/* Does a bound mean the same time in both?  It does in ULID, UUIDv7 and UUIDv8. */
static bool
same_clock(const KeyFormat *a, const KeyFormat *b)
{
	return a->format.epoch == b->format.epoch && a->format.tick_us == b->format.tick_us &&
		   a->format.subticks == b->format.subticks &&
		   bits_below_time(&a->format) == bits_below_time(&b->format);
}

/* Does "reader" find the right time in every ID of "maker"? */
static bool
can_read(const KeyFormat *reader, const KeyFormat *maker)
{
	return same_clock(reader, maker) && (reader->format.uuid_version == 0 ||
										 reader->format.uuid_version == maker->format.uuid_version);
}

static void
report_contradiction(const PartitionedTable *table, const char *format, const KeyFormat *evidence,
					 bool was_named)
{
	ereport(ERROR,
			errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("format \"%s\" contradicts table \"%s\"", format, get_rel_name(table->relid)),
			OidIsValid(evidence->noted_on) ?
			errdetail("Partition \"%s\" was made for \"%s\".", get_rel_name(evidence->noted_on), describe(evidence)) :
			errdetail("The default of its key generates \"%s\".", describe(evidence)),
			was_named ?
			errhint("Leave out the format and the layout.") :
			errhint("Correct the key's default, or the partition's comment, whichever is wrong."));
}

/*
 * Until ALTER EXTENSION UPDATE, a layout that is left out arrives as 'twitter'.  It
 * is then a copy of the declared default, and has no place in the statement's text.
 */
static bool
is_left_out(FunctionCallInfo fcinfo, int argno)
{
	const Node *call = fcinfo->flinfo->fn_expr;
	const Node *argument;
	HeapTuple function;
	Datum defaults;
	bool isnull;

	if (PG_ARGISNULL(argno))
		return true;
	if (call == NULL || !IsA(call, FuncExpr))
		return false;

	argument = list_nth(((const FuncExpr *) call)->args, argno);
	function = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	if (exprLocation(argument) >= 0 || !HeapTupleIsValid(function))
		return false;
	defaults = SysCacheGetAttr(PROCOID, function, Anum_pg_proc_proargdefaults, &isnull);
	return !isnull && list_member(stringToNode(TextDatumGetCString(defaults)), argument);
}

/* What the call asks for, or NULL.  "*is_whole" is false if it leaves a layout or epoch open. */
static KeyFormat *
read_arguments(Oid type, FunctionCallInfo fcinfo, int format_arg, bool *is_whole)
{
	int layout_arg = format_arg + 1;
	const IdKind *kind = NULL;

	if (!PG_ARGISNULL(format_arg))
	{
		const char *name = text_to_cstring(PG_GETARG_TEXT_PP(format_arg));

		kind = find_kind(type, name);
		if (kind == NULL)
			ereport(ERROR,
					errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"%.*s\" is not a format for a partition key of type %s",
						   pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN), name, format_type_be(type)),
					errhint_formats(type));
	}

	if (!is_left_out(fcinfo, layout_arg))
	{
		*is_whole = true;
		if (kind == &snowflake_kind || (kind == NULL && type == INT8OID))
			return make_key_format(&snowflake_kind, PG_GETARG_DATUM(layout_arg));

		/* A call may pass 'twitter' only to get to the argument after it. */
		if (memcmp(PG_GETARG_ID_BYTES(layout_arg),
				   DatumGetIdBytes(usual_key_format(&snowflake_kind)->option), LAYOUT_WIDTH) != 0)
			ereport(ERROR,
					errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("layout applies only to the format snowflake"),
					errhint("For Simpleflakes with another epoch, use snowflake with the layout \"epoch=... time=41 sequence=23\"."));
	}
	*is_whole = kind != NULL && kind->configure == NULL;
	return kind != NULL ? usual_key_format(kind) : NULL;
}

/* The server's uuidv7(), unless an argument shifts its times. */
static bool
is_core_uuidv7(Node *expression)
{
	expression = strip_implicit_coercions(expression);
	return expression != NULL && IsA(expression, FuncExpr) &&
		   ((FuncExpr *) expression)->funcid == CORE_UUIDV7;
}

/* For a table that does not say what its key holds. */
static KeyFormat *
choose_unaided(PartitionedTable *table, KeyFormat *named, bool is_whole, bool has_generator)
{
	const IdKind *own = kind_of_type(table->key_type);

	if (is_whole)
		return named;
	if (has_generator)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("layout is required for table \"%s\"", get_rel_name(table->relid)),
				errdetail("The layout or epoch in the default of its key is not a constant."),
				errhint("Write it there as a literal, or pass the argument \"layout\"."));
	if (named == NULL && own == NULL)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("format is required for a partition key of type %s", format_type_be(table->key_type)),
				errdetail("The key's default is not one of ksid's generators."),
				errhint_formats(table->key_type));

	table->layout_is_assumed = named != NULL && named->kind == &snowflake_kind;
	return named != NULL ? named : usual_key_format(own);
}

/* Fill in the table's format, from the table itself and the call's format and layout. */
void
choose_key_format(PartitionedTable *table, const Oid *partitions, int npartitions,
				  FunctionCallInfo fcinfo, int format_arg)
{
	bool is_whole;
	KeyFormat *named = read_arguments(table->key_type, fcinfo, format_arg, &is_whole);
	GeneratorCall call;
	Node *key_default = column_default(table->relid, get_attnum(table->relid, table->key_name));
	bool has_generator = read_generator_call(key_default, &call);
	KeyFormat *evidence = NULL;
	KeyFormat *newest = NULL;
	KeyFormat *chosen;

	if (has_generator && call.format_known)
		evidence = make_key_format(call.kind, call.option);
	else if (table->key_type == UUIDOID && is_core_uuidv7(key_default))
		evidence = usual_key_format(&uuidv7_kind);

	for (int i = npartitions - 1; i >= 0; i--)
	{
		KeyFormat *note = read_note(table->key_type, partitions[i]);

		if (note == NULL)
			continue;
		newest = newest != NULL ? newest : note;
		evidence = evidence != NULL ? evidence : note;
		if (!same_clock(evidence, note))
			report_contradiction(table, describe(evidence), note, false);
	}

	if (evidence == NULL)
		chosen = choose_unaided(table, named, is_whole, has_generator);
	else if (named == NULL)
		chosen = newest != NULL && can_read(newest, evidence) ? newest : evidence;
	else if (!is_whole && named->kind == evidence->kind)
		chosen = evidence;
	else
	{
		if (!can_read(named, evidence))
			report_contradiction(table, is_whole ? describe(named) : named->kind->name, evidence,
								 true);
		chosen = named;
	}

	table->format = chosen->format;
	table->format_note = psprintf(NOTE_PREFIX "%s", describe(chosen));
}
