/*
 * test_foreign.c
 *		Other systems' IDs, and IDs behind a prefix.
 *
 * The known answers are what each format's own implementation read from the
 * text: MongoDB's bson 7.4.0, rs/xid 1.6, tsid-creator 5.2 and Bluesky's
 * @atproto/common-web 0.4.21.
 */
#include "core/foreign.h"
#include "core/hex.h"
#include "core/spelling.h"
#include "harness.h"

#define ULID "01GV5PA9EQG7D82Q3Y4PKBZSYV"
#define UUID "c232ab00-9414-11ec-b3c8-9f6bdeced846"

typedef bool (*Decoder)(const char *text, size_t len, uint8_t *id);

/* A field of bytes is given here as a number too. */
typedef struct Known
{
	const char *text;
	int64_t unix_us;
	uint64_t fields[ID_MAX_FIELDS];
} Known;

static void
check_known(Decoder decode, const IdFormat *format, const Known *known, size_t count)
{
	CHECK(format_check(format) == NULL);

	for (size_t i = 0; i < count; i++)
	{
		uint8_t id[ID_MAX_WIDTH];
		IdTime time = 0;

		subject = known[i].text;
		CHECK(decode(TEXT(subject), id));
		CHECK(format_time(format, id, &time));
		CHECK_EQ(time - UNIX_EPOCH, known[i].unix_us);
		for (int j = 0; j < format->nfields; j++)
			CHECK_EQ(field_get(&format->fields[j], id), known[i].fields[j]);
	}
}

/* The last four have the times that the specification tells drivers to test. */
static void
known_objectids(void)
{
	static const Known known[] = {
		{"507f1f77bcf86cd799439011", 1350508407000000, {0xbcf86cd799, 0x439011}},
		{"6b2e4a40b5e07ff6b083a9c6", 1798195776000000, {0xb5e07ff6b0, 0x83a9c6}},
		{"00000000FFFFFFFFFF000000", 0, {0xffffffffff, 0}},
		{"7FFFFFFF0000000000FFFFFF", 2147483647000000, {0, 0xffffff}},
		{"800000000000000000000000", 2147483648000000, {0, 0}},
		{"FFFFFFFFFFFFFFFFFFFFFFFF", 4294967295000000, {0xffffffffff, 0xffffff}},
	};

	check_known(objectid_decode, &objectid_format, known, LENGTH(known));
}

static void
known_xids(void)
{
	static const Known known[] = {
		{"9m4e2mr0ui3e8a215n4g", 1300816219000000, {0x60f486, 58408, 4271561}},
		{"dcn4lc9ksdudqc4ogje0", 1798195889000000, {0x34e37c, 56624, 9995484}},
		{"vvvvvvvvvvvvvvvvvvvg", 4294967295000000, {0xffffff, 65535, 16777215}},
	};

	check_known(xid_decode, &xid_format, known, LENGTH(known));
}

static void
known_tsids(void)
{
	static const Known known[] = {
		{"01226N0640J7Q", 1586982127665000, {18679}},
		{"0awe5hzp3sktk", 1671371237296000, {3985235}},
		{"0SMWTV324JACR", 1798195792657000, {600472}},
		{"FZZZZZZZZZZZZ", 5975883311103000, {4194303}},
	};

	check_known(tsid_decode, &tsid_format, known, LENGTH(known));
}

static void
known_tids(void)
{
	static const Known known[] = {
		{"3jzfcijpj2z2a", 1688137381887007, {6}},
		{"3l25zusnsfctk", 1724171495793000, {816}},
		{"3n5igeceq422r", 1798195776936000, {23}},
		{"bzzzzzzzzzzzz", 9007199254740991, {1023}},
	};

	check_known(tid_decode, &tid_format, known, LENGTH(known));
}

static bool
uuid_decode(const char *text, size_t len, uint8_t *id)
{
	return hex_decode_uuid(text, len, id).status == PARSE_OK;
}

/*
 * These were made at known times: by Python's uuid7 0.1.0, and by ramsey/uuid 4.6 with
 * the generator and codec that Laravel chooses.
 */
static void
known_uuids_with_other_times(void)
{
	uint8_t id[ID_MAX_WIDTH];
	IdTime time = 0;

	CHECK(uuid_decode(TEXT("06774858-0fcd-76e9-8000-b39131bdbeee"), id));
	CHECK(format_time(&uuidv7_draft_format, id, &time));
	CHECK_EQ(time - UNIX_EPOCH, 1735689600000000);

	CHECK(uuid_decode(TEXT("a393e1c1-aea0-4789-9ea7-f0525c0a5c71"), id));
	CHECK(format_time(&laravel_format, id, &time));
	CHECK_EQ(time - UNIX_EPOCH, 1798555430867520);
}

/* RFC 9562, appendix A, gives one time and node in both versions. */
static void
version_1_becomes_version_6(void)
{
	uint8_t id[16];

	CHECK_EQ(hex_decode_uuid(TEXT(UUID), id).status, PARSE_OK);
	uuid_v1_to_v6(id);
	CHECK_SAME(id, from_hex("1ec9414c232a6b00b3c89f6bdeced846"), sizeof(id));
}

/* Text of that length is read if it has only these digits in each place, and no other text is. */
static void
check_syntax(Decoder decode, size_t len, const char *first, const char *middle, const char *last)
{
	char text[32];
	uint8_t id[ID_MAX_WIDTH];

	memset(text, middle[0], sizeof(text));
	for (size_t other = 0; other < sizeof(text); other++)
		CHECK_EQ(decode(unterminated(text, other), other, id), other == len);

	for (size_t at = 0; at < len; at++)
	{
		const char *digits = at == 0 ? first : at == len - 1 ? last : middle;

		for (int byte = 0; byte < 256; byte++)
		{
			text[at] = (char) byte;
			CHECK_EQ(decode(text, len, id), byte != 0 && strchr(digits, byte) != NULL);
		}
		text[at] = middle[0];
	}
}

static void
only_each_formats_digits_are_read(void)
{
	const char *hex = "0123456789abcdefABCDEF";
	const char *xid = "0123456789abcdefghijklmnopqrstuv";
	const char *tsid = "0123456789ABCDEFGHJKMNPQRSTVWXYZabcdefghjkmnpqrstvwxyz";
	const char *tid = "234567abcdefghijklmnopqrstuvwxyz";

	check_syntax(objectid_decode, 24, hex, hex, hex);
	check_syntax(xid_decode, 20, xid, xid, "0g");
	check_syntax(tsid_decode, 13, hex, tsid, tsid);
	check_syntax(tid_decode, 13, "234567ab", tid, tid);
}

static void
prefixes(void)
{
	static const struct
	{
		const char *text;
		size_t prefix_len;
	} cases[] = {
		{"user_" ULID, 4},
		{"u_" ULID, 1},
		{"Order_Item2-" ULID, 11},
		{"user__" ULID, 5},
		{"req-" UUID, 3},
		{"urn:uuid:" UUID, 8},
		{"urn:li:activity:7402746946853253120", 15},
		{ULID, 0},
		{UUID, 0},
		{"_" ULID, 0},
		{"2_" ULID, 0},
		{"a user_" ULID, 0},
		{"user_" ULID "_", 0},
		{"user_ " ULID, 0},
		{"user_", 0},
		{"", 0},

		/* These end in a number in base 62 and a valid Snowflake, but of no usual length. */
		{"created_at", 0},
		{"user_42", 0},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		subject = cases[i].text;
		CHECK_EQ(spelling_prefix_len(TEXT(subject)), cases[i].prefix_len);
	}
}

static void
a_prefix_has_a_greatest_length(void)
{
	char text[128];

	for (size_t len = SPELLING_MAX_PREFIX_LEN; len <= SPELLING_MAX_PREFIX_LEN + 1; len++)
	{
		memset(text, 'p', len);
		sprintf(text + len, "_%s", ULID);
		CHECK_EQ(spelling_prefix_len(TEXT(text)), len == SPELLING_MAX_PREFIX_LEN ? len : 0);
	}
}

const Test tests[] = {
	TEST(known_objectids),
	TEST(known_xids),
	TEST(known_tsids),
	TEST(known_tids),
	TEST(known_uuids_with_other_times),
	TEST(version_1_becomes_version_6),
	TEST(only_each_formats_digits_are_read),
	TEST(prefixes),
	TEST(a_prefix_has_a_greatest_length),
	END_OF_TESTS,
};
