/*
 * syntax_error.c
 *		Errors for text that is not what it should be.
 *
 * Whatever comes before a fault is ASCII, so its offset in bytes is also its
 * position in characters.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "core/spelling.h"
#include "server.h"
#include "types/syntax_error.h"

#define MAX_QUOTED_CHARS 100
#define ELLIPSIS "..."

/* Core's wording, but a huge input does not make a huge message. */
int
errmsg_invalid_syntax(const char *what, const char *text, size_t len)
{
	int quoted = pg_mbcharcliplen(text, (int) len, MAX_QUOTED_CHARS);
	bool cut = (size_t) quoted < len;

	if (cut)
		quoted = pg_mbcharcliplen(text, quoted, MAX_QUOTED_CHARS - strlen(ELLIPSIS));
	return errmsg("invalid input syntax for %s: \"%.*s%s\"", what, quoted, text,
				  cut ? ELLIPSIS : "");
}

/* Name a character so that the reader can find it even if it is invisible. */
static const char *
name_character(const char *text, size_t len)
{
	const unsigned char *bytes = (const unsigned char *) text;
	pg_wchar code = bytes[0];

	if (code >= ' ' && code <= '~')
		return psprintf("Character \"%c\"", (char) code);

	if (IS_HIGHBIT_SET(code))
	{
		if (GetDatabaseEncoding() != PG_UTF8 || (size_t) pg_utf_mblen(bytes) > len)
			return psprintf("Byte 0x%02X", code);
		code = utf8_to_unicode(bytes);
	}

	switch (code)
	{
		case 0x00A0:
			return "Character U+00A0 (non-breaking space)";
		case 0x200B:
			return "Character U+200B (zero-width space)";
		case 0xFEFF:
			return "Character U+FEFF (byte-order mark)";
		default:
			return psprintf("Character U+%04X", code);
	}
}

/* Names the fault, then says "A <subject> is <expected>." */
int
errdetail_parse(const char *text, size_t len, ParseResult result, const char *subject,
				const char *expected)
{
	size_t position = result.offset + 1;
	const char *fault;

	if (result.status == PARSE_BAD_CHARACTER)
		fault = psprintf("%s at position %zu is not allowed",
						 name_character(text + result.offset, len - result.offset), position);
	else if (result.status == PARSE_TOO_SHORT)
		fault = psprintf("The text is too short: a character is missing at position %zu", position);
	else if (result.status == PARSE_TOO_LONG)
		fault = psprintf("The text is too long: it goes on at position %zu", position);
	else
		return errdetail("The digit at position %zu makes the value overflow the largest %s.",
						 position, subject);

	return errdetail("%s. A %s is %s.", fault, subject, expected);
}

static bool
looks_like_time(const char *text, size_t len)
{
	static const char *const words[] = {"now",		"today",	"yesterday",
										"tomorrow", "infinity", "-infinity"};
	static const char date[] = "0000-00-00";

	for (size_t i = 0; i < lengthof(words); i++)
	{
		if (len == strlen(words[i]) && pg_strncasecmp(text, words[i], len) == 0)
			return true;
	}
	for (size_t i = 0; i < strlen(date); i++)
	{
		if (i == len || (date[i] == '0' ? !is_ascii_digit(text[i]) : text[i] != date[i]))
			return false;
	}
	return true;
}

/* The text has failed as "form", so any reading found here is another's. */
static int
errhint_other_reading(const IdText *form, const char *text, size_t len, ParseResult result)
{
	const char *name = form->format->name;
	int culprit = result.status == PARSE_BAD_CHARACTER ? (uint8) text[result.offset] : '\0';
	uint8 id[ID_MAX_WIDTH];

	trim_space(&text, &len);

	if (looks_like_time(text, len))
		return errhint("To compare an ID with a time, write %s_timestamp(id).", name);
	if (len >= 2 && text[0] == '\\' && text[1] == 'x')
		return errhint("This looks like a bytea. To convert it, cast it to bytea first.");
	for (const Spelling *spelling = spellings; spelling->decode != NULL; spelling++)
	{
		if (spelling->hint != NULL && spelling_is_usual(spelling, len) &&
			spelling->decode(text, len, id))
			return errhint("%s", spelling->hint);
	}
	if (spelling_prefix_len(text, len) > 0)
		return errhint("This looks like an ID behind a prefix. Remove the prefix first.");
	if (form == &ulid_text && culprit != '\0' && strchr("ILOUilou", culprit))
		return errhint("A ULID has no I, L, O or U. I and L may stand for 1, and O for 0.");
	return 0;
}

/* Returns only if escontext asks for a soft error. */
void
report_bad_id(Node *escontext, const IdText *form, const char *text, size_t len, ParseResult result)
{
	const char *name = form->format->name;

	errsave(escontext,
			errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg_invalid_syntax(psprintf("type %s", name), text, len),
			errdetail_parse(text, len, result, name, form->expected),
			errhint_other_reading(form, text, len, result));
}
