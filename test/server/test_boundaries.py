"""Every function, with every combination of NULL and extreme arguments.

The functions come from the catalog, so a new one is covered without a word here.
"""

ZEROS, ONES = "00" * 16, "ff" * 16

# Type: values as text. NULL is added to each.
BOUNDARIES = {
    "boolean": ["true", "false"],
    "integer": [-(2**31), -1, 0, 1, 4095, 65535, 65536, 2**31 - 1],
    "bigint": [-(2**63), -1, 0, 1, 2**48 - 1, 2**48, 2**62 - 1, 2**62, 2**63 - 1],
    "bytea": ["\\x", "\\x00", *("\\x" + "ff" * n for n in (10, 16, 20, 21, 10_000))],
    "macaddr": ["00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff"],
    "date": ["-infinity", "4714-11-24 BC", "2000-01-01", "5874897-12-31", "infinity"],
    "timestamp without time zone": [
        *["-infinity", "4714-11-24 00:00 BC", "294276-12-31 23:59:59.999999", "infinity"]
    ],
    "timestamp with time zone": [
        *["-infinity", "4714-11-24 00:00+00 BC", "1582-10-15 00:00+00", "epoch"],
        *["1999-12-31 23:59:59.999999+00", "2024-01-01 00:00+00", "2024-01-02 00:00+00"],
        *["10889-08-02 05:31:50.656+00", "294276-12-31 23:59:59.999999+00", "infinity"],
    ],
    "interval": ["-178000000 years", "0", "1 day", "1 month -29 days", "178000000 years"],
    "text": [
        *["", " ", "_", "é", "user", "uuidv7", "snowflake", "%s%n", "-9223372036854775808"],
        *["z" * 22, "Z" * 26, "z" * 27, "user_7" + "z" * 25, "a" * 64, "9" * 10_000, ONES],
    ],
    "text[]": [
        "{}",
        "{NULL}",
        "{{a,b},{c,NULL}}",
        "[-1:0]={" + "0" * 26 + ",user_" + "0" * 26 + "}",
    ],
    "uuid": [
        *[ZEROS, ONES],
        *(f"{'0' * 12}{version}0008{'0' * 15}" for version in "1678"),
        *(f"{'f' * 12}{version}fffb{'f' * 15}" for version in "1678"),
    ],
    "ulid": [ZEROS, ONES],
    "ksuid": ["0" * 27, "aWgEPTl1tmebfsQzFP4bxwgy80V"],
    "flake": ["0", "EyXs6CLnh6qgjkYBFBip", "EyXs6CLnh6qgjkYBFBiq", "7n42DGM5Tflk9n8mt7Fhc7"],
    "snowflake_layout": [
        *["twitter", "discord", "sonyflake", "mastodon"],
        *["epoch=0001-01-01 time=1", "epoch=0001-01-01 time=64", "epoch=0 tick=1s time=64"],
        *["epoch=9999-12-31 tick=1s time=2 node=31 sequence=31"],
    ],
    "regclass": ["0", "4294967295", "pg_class", "pg_class_oid_index", "ksid_mark", "by_ulid"],
}
BOUNDARIES["cstring"] = BOUNDARIES["character"] = BOUNDARIES["text"]

# This one has too many arguments for every combination; these are a spread of each list.
THINNED = {
    "ksid_create_partitions": {
        "text": ["", "ulid"],
        "snowflake_layout": ["twitter"],
        "timestamp with time zone": [
            *["-infinity", "4714-11-24 00:00+00 BC", "epoch", "294276-12-31 00:00+00"]
        ],
    }
}

# SQL can call no function that takes "internal", and cannot make a GiST key.
# The conversion is not in C, and has tests of its own.
# The one that takes arguments of any type is in test_date_arithmetic.py.
FUNCTIONS = """
    SELECT proname, proleakproof, proargtypes::regtype[]::text[]
    FROM pg_proc p JOIN pg_depend d ON (d.classid, d.objid) = (p.tableoid, p.oid)
    WHERE d.deptype = 'e' AND d.refobjid = (SELECT oid FROM pg_extension WHERE extname = 'ksid')
      AND NOT 'internal'::regtype = ANY (proargtypes) AND proname !~ '^ksid_(gist_key|conversion)'
      AND provariadic = 0 AND prorettype <> 'trigger'::regtype
    ORDER BY p.oid
"""

# The loop runs in the server, since there are tens of thousands of calls.
SETUP = """
    CREATE TABLE by_ulid (id ulid) PARTITION BY RANGE (id);

    CREATE FUNCTION pg_temp.outcome(call text) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE call;
        RETURN '00000';
    EXCEPTION WHEN OTHERS THEN
        RETURN SQLSTATE;
    END $$
"""


def outcomes(db, name, types):
    """Each SQLSTATE that the function gave, with one call that gave it."""
    values = {**BOUNDARIES, **THINNED.get(name, {})}
    lists = [[None, *map(str, values[type])] for type in types]
    sources = "".join(f", unnest(%s::text[]) AS arg{n}" for n in range(len(types)))
    template = ", ".join(f"%%L::{type}" for type in types)
    arguments = "".join(f", arg{n}" for n in range(len(types)))

    # The cast to text runs the output function on whatever came back.
    call = f"format('SELECT {name}({template})::text'{arguments})"
    query = f"SELECT pg_temp.outcome({call}), min({call}) FROM (SELECT) AS one{sources} GROUP BY 1"
    return dict(db.rows(query, *lists))


def test_boundary_values_are_valid(db):
    """Or else the calls below would fail before they reached the function."""
    db.rows(SETUP)
    for type, values in BOUNDARIES.items():
        for value in values:
            assert db.value(f"SELECT '{value}'::{type}::text") is not None


def test_every_argument_type_has_boundary_values(db):
    assert {type for *_, types in db.rows(FUNCTIONS) for type in types} == set(BOUNDARIES)


# Limits, missing or wrong objects, and overlapping partitions.
PARTITION_ERRORS = {"54000", "42P01", "42809", "42804", "42P17"}


def is_expected(state, name, leakproof):
    if state == "00000" or leakproof:
        return state == "00000"
    return state.startswith("22") or ("partitions" in name and state in PARTITION_ERRORS)


def test_no_internal_error_and_none_at_all_if_leakproof(new_server):
    # A server of its own, since ksid_reset_clock() is among the functions.
    with new_server().start().connect() as db:
        db.rows("CREATE EXTENSION ksid;" + SETUP)
        functions = db.rows(FUNCTIONS)
        assert {leakproof for _, leakproof, _ in functions} == {True, False}

        surprises = []
        for name, leakproof, types in functions:
            found = outcomes(db, name, types)
            assert "00000" in found, f"no call of {name} succeeded"
            surprises += [
                f"{state}: {call[:300]}"
                for state, call in found.items()
                if not is_expected(state, name, leakproof)
            ]
        assert surprises == []
