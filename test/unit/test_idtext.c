/*
 * test_idtext.c
 *		The text forms of ulid, ksuid and flake: published values and faults.
 */
#include "core/idtext.h"
#include "harness.h"

#define ULID "01ARZ3NDEKTSV4RRFFQ69G5FAV"
#define ULID_HEX "01563e3ab5d3d6764c61efb99302bd5b"

typedef struct Spelling
{
	const IdText *form;
	const char *text;
	const char *hex;
} Spelling;

/* The first of each form is from its original's README. */
static const Spelling canonical[] = {
	{&ulid_text, ULID, ULID_HEX},
	{&ulid_text, "00000000000000000000000000", "00000000000000000000000000000000"},
	{&ulid_text, "7ZZZZZZZZZZZZZZZZZZZZZZZZZ", "ffffffffffffffffffffffffffffffff"},
	{&ksuid_text, "0ujtsYcgvSTl8PAuAdqWYSMnLOv", "0669f7efb5a1cd34b5f99d1154fb6853345c9735"},
	{&ksuid_text, "000000000000000000000000000", "0000000000000000000000000000000000000000"},
	{&ksuid_text, "aWgEPTl1tmebfsQzFP4bxwgy80V", "ffffffffffffffffffffffffffffffffffffffff"},
	{&flake_text, "8HFaR8qWtRlGDHnO57", "00000134d4235a10109add5e0e8f0005"},
	{&flake_text, "000000000000000001", "00000000000000000000000000000001"},
	{&flake_text, "0zzzzzzzzzzzzzzzzz", "000000254e588f443bb38923c43dffff"},
	{&flake_text, "100000000000000000", "000000254e588f443bb38923c43e0000"},
	{&unpadded_flake_text, "z", "0000000000000000000000000000003d"},
	{&flake_text, "0", "00000000000000000000000000000000"},
	{&flake_text, "7n42DGM5Tflk9n8mt7Fhc7", "ffffffffffffffffffffffffffffffff"},
};

static void
check_reads(const Spelling *spelling)
{
	uint8_t id[ID_MAX_WIDTH];

	subject = spelling->text;
	CHECK_EQ(idtext_parse(spelling->form, TEXT(spelling->text), id).status, PARSE_OK);
	CHECK_SAME(id, from_hex(spelling->hex), spelling->form->format->width);
}

static void
known_answers(void)
{
	for (size_t i = 0; i < LENGTH(canonical); i++)
	{
		char text[ID_MAX_TEXT_LEN];

		check_reads(&canonical[i]);
		CHECK_EQ(canonical[i].form->encode(from_hex(canonical[i].hex), text),
				 strlen(canonical[i].text));
		CHECK_SAME(text, canonical[i].text, strlen(canonical[i].text));
	}
}

static void
other_spellings(void)
{
	static const Spelling spellings[] = {
		{&ulid_text, "01arz3ndektsv4RRFFQ69g5fav", ULID_HEX},
		{&ulid_text, ULID_HEX, ULID_HEX},
		{&ulid_text, "01563e3a-b5d3-d676-4c61-efb99302bd5b", ULID_HEX},
		{&ulid_text, " {01563E3A-B5D3D676-4C61EFB9-9302BD5B}\n", ULID_HEX},
		{&flake_text, "000000000000000000000z", "0000000000000000000000000000003d"},
	};

	for (size_t i = 0; i < LENGTH(spellings); i++)
		check_reads(&spellings[i]);
}

static void
only_ascii_space_is_trimmed(void)
{
	for (size_t i = 0; i < LENGTH(canonical); i++)
	{
		char text[64];

		snprintf(text, sizeof(text), " \t\n\v\f\r%s\r\f\v\n\t ", canonical[i].text);
		check_reads(&(Spelling){canonical[i].form, text, canonical[i].hex});
	}
	for (int byte = 1; byte < 256; byte++)
		CHECK_EQ(is_ascii_space((char) byte), strchr(" \t\n\v\f\r", byte) != NULL);
}

static void
faults_and_their_places(void)
{
	static const struct
	{
		const IdText *form;
		const char *text;
		ParseStatus status;
		size_t offset;
	} cases[] = {
		{&ulid_text, "", PARSE_TOO_SHORT, 0},
		{&ulid_text, "01ARZ3NDEKTSV4RRFFQ69G5FA", PARSE_TOO_SHORT, 25},
		{&ulid_text, ULID "0", PARSE_TOO_LONG, 26},
		{&ulid_text, "  01ARZ3NDEKTSV4RRFFQ69G5FAU", PARSE_BAD_CHARACTER, 27},
		{&ulid_text, "01ARZ3NDEK TSV4RRFFQ69G5FAV", PARSE_BAD_CHARACTER, 10},
		{&ulid_text, "\xEF\xBB\xBF" ULID, PARSE_BAD_CHARACTER, 0},
		{&ulid_text, ULID "\xC2\xA0", PARSE_BAD_CHARACTER, 26},
		{&ulid_text, " 80000000000000000000000000", PARSE_OVERFLOW, 1},

		/* These get further as UUIDs. */
		{&ulid_text, "01563e3a-b5d3-d676-4c61-efb99302bd5", PARSE_TOO_SHORT, 35},
		{&ulid_text, "01563e3a-b5d3-d676-4c61-efb99302bd5g", PARSE_BAD_CHARACTER, 35},
		{&ulid_text, ULID_HEX "0", PARSE_TOO_LONG, 32},

		{&ksuid_text, "0ujtsYcgvSTl8PAuAdqWYSMnLO", PARSE_TOO_SHORT, 26},
		{&ksuid_text, "aWgEPTl1tmebfsQzFP4bxwgy80W", PARSE_OVERFLOW, 26},
		{&ksuid_text, "zzzzzzzzzzzzzzzzzzzzzzzzzzz", PARSE_OVERFLOW, 0},
		{&flake_text, "", PARSE_TOO_SHORT, 0},
		{&flake_text, "1", PARSE_TOO_SHORT, 1},
		{&flake_text, "00", PARSE_TOO_SHORT, 2},
		{&flake_text, " yesterday         ", PARSE_TOO_SHORT, 10},
		{&flake_text, "zzzzzzzzzzzzzzzzz", PARSE_TOO_SHORT, 17},
		{&flake_text, "-1", PARSE_BAD_CHARACTER, 0},
		{&flake_text, "7n42DGM5Tflk9n8mt7Fhc8", PARSE_OVERFLOW, 21},
		{&flake_text, "00000000000000000000000", PARSE_TOO_LONG, 22},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		uint8_t id[ID_MAX_WIDTH];

		subject = cases[i].text;
		CHECK_FAULT(idtext_parse(cases[i].form, TEXT(subject), id), cases[i].status,
					cases[i].offset);
	}
}

const Test tests[] = {
	TEST(known_answers),		   TEST(other_spellings), TEST(only_ascii_space_is_trimmed),
	TEST(faults_and_their_places), END_OF_TESTS,
};
