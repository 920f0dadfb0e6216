"""The time rewrite never changes a result: seeded comparisons with it on and off."""

import random
from dataclasses import dataclass

import pytest

OPERATORS = ["<", "<=", "=", ">=", ">"]
SONY = "'sonyflake'"
SHORT = "'epoch=1990-01-01 tick=1s time=31 sequence=4'"
LONG = "'epoch=0 tick=1s time=60'"
EPOCH = "'1995-05-05 00:00:00.0005+00'"

# Among these are the first and last ticks of every format below, and their neighbours.
EDGES = [
    "-infinity",
    "4714-11-24 00:00+00 BC",
    "1582-10-15 00:00+00",
    "1970-01-01 00:00+00",
    "1990-01-01 00:00+00",
    "1995-05-05 00:00:00.0005+00",
    "1999-12-31 23:59:59.9995+00",
    "2000-01-01 05:00+00",
    "2010-11-04 01:42:54.657+00",
    "2014-05-13 16:53:20+00",
    "2014-09-01 00:00+00",
    "2024-03-10 00:00-05",
    "2024-03-10 07:00+00",
    "2034-11-04 00:53:47.775+00",
    "2058-01-19 03:14:07+00",
    "2080-07-10 17:30:30.208+00",
    "2150-06-19 23:21:35+00",
    "2188-11-16 03:28:58.870+00",
    "5236-03-31 21:21:00.684697+00",
    "10889-08-02 05:31:50.655+00",
    "294276-12-31 23:59:59.999999+00",
    "infinity",
]
NUDGES_US = [0, 0, 1, -1, 999, -999, 1000, -1000, 10000, -10000, 999999, 1000000, -1000000]


@dataclass
class Case:
    format: str
    column: str
    time: str = ""
    option: str = ""

    def call(self, function, argument):
        return f"{self.format}_{function}({argument}{self.option and ', ' + self.option})"

    def time_of(self, column):
        return self.time.format(column) if self.time else self.call("timestamp", column)


CASES = [
    Case("ulid", "ulid"),
    Case("ulid", "ulid", time="{}::timestamptz"),
    Case("ulid", "uuid", time="ulid_timestamp({}::ulid)"),
    Case("ulid", "ulid_domain"),
    Case("ksuid", "ksuid"),
    Case("uuidv6", "uuid"),
    Case("uuidv7", "uuid"),
    Case("uuidv7", "ulid"),
    Case("uuidv8", "uuid"),
    Case("snowflake", "bigint"),
    Case("snowflake", "bigint", option=SONY),
    Case("snowflake", "bigint", option=SHORT),
    Case("snowflake", "bigint", option=LONG),
    Case("simpleflake", "bigint"),
    Case("simpleflake", "bigint", option=EPOCH),
    Case("flake", "flake"),
]


def arbitrary_value(rng, column):
    """Mostly no ID of the format: another UUID version, a negative bigint, a far flake."""
    if column == "bigint":
        return rng.choice([-(2**63), -1, 2**63 - 1, rng.getrandbits(rng.randint(1, 63))])
    raw = rng.randbytes(20 if column == "ksuid" else 16).hex()
    return f"'{raw}'::uuid" if column == "uuid" else f"'\\x{raw}'::bytea"


def fill(db, case, rng):
    db.rows(
        """
        SET TimeZone = 'America/New_York';
        SET max_parallel_workers_per_gather = 0; -- keeps UNION ALL in order
        CREATE DOMAIN ulid_domain AS ulid;
        CREATE FUNCTION nudge(t timestamptz, us int) RETURNS timestamptz LANGUAGE plpgsql AS $$
        BEGIN RETURN t + us * interval '1 microsecond';
        EXCEPTION WHEN datetime_field_overflow THEN RETURN t; END $$"""
    )
    db.rows(
        """CREATE TABLE times AS SELECT row_number() OVER () k, t
           FROM (SELECT DISTINCT nudge(e, n) t
                 FROM unnest(%s::timestamptz[]) e, unnest(%s::int[]) n ORDER BY 1) nudged""",
        EDGES,
        NUDGES_US,
    )
    base = case.column.removesuffix("_domain")
    others = ", ".join(f"(({arbitrary_value(rng, base)})::{base})" for _ in range(40))
    db.rows(
        f"""
        CREATE TABLE t (n serial, id {case.column});
        INSERT INTO t (id) SELECT DISTINCT unnest(ARRAY[{case.call("min", "t")},
            {case.call("max", "t")}])::{base} FROM times ORDER BY 1;
        INSERT INTO t (id) VALUES {others}, (NULL);
        INSERT INTO times VALUES (0, NULL);
        CREATE INDEX ON t (id);
        ANALYZE"""
    )
    if base in ("uuid", "ulid"):
        # The same times under every other version and variant.
        db.rows(
            """INSERT INTO t (id) SELECT encode(set_byte(set_byte(uuid_send(id), 6, n % 16 * 16),
               8, n % 3 * 64 + 64), 'hex')::uuid FROM t"""
        )
    # In UTC, since the first instant of all has no local date.
    return db.column(
        """SELECT regexp_replace((t AT TIME ZONE 'UTC')::text, '(\\d)( BC)?$', '\\1+00\\2')
           FROM times WHERE t IS NOT NULL ORDER BY k"""
    )


def operand(rng, times):
    time = rng.choice(times)
    local = rng.choice([time, time, "294276-12-31 23:59:59", "4714-11-24 00:00 BC"])
    return rng.choice(
        [f"'{time}'::timestamptz"] * 6
        + [f"(SELECT '{time}'::timestamptz)", f"'{time}'::text::timestamptz"] * 2
        + [f"'{local}'::timestamp", f"'{local}'::date", "'5874897-12-31'::date"]
        + ["(SELECT NULL::timestamptz)", "NULL::timestamptz"]
    )


def comparison(rng, left, right):
    sides = [left, right] if rng.random() < 0.5 else [right, left]
    return f"{sides[0]} {rng.choice(OPERATORS)} {sides[1]}"


def condition(rng, subject, times, depth=2):
    def sub():
        return condition(rng, subject, times, depth - 1)

    shapes = [
        lambda: comparison(rng, subject, operand(rng, times)),
        lambda: comparison(rng, subject, operand(rng, times)),
        lambda: f"{subject} BETWEEN {operand(rng, times)} AND {operand(rng, times)}",
        lambda: f"NOT ({sub()})",
        lambda: f"({sub()} OR {sub()})",
        lambda: f"({sub()} AND {sub()})",
        lambda: f"({sub()} OR n % 7 = 0)",
        lambda: f"({sub()}) IS {rng.choice(['NULL', 'NOT TRUE', 'FALSE'])}",
    ]
    return rng.choice(shapes if depth else shapes[:3])()


def query(rng, case, times):
    subject = case.time_of("t.id")
    where = condition(rng, subject, times)
    join = comparison(rng, subject, "x.t")
    some = f"(SELECT * FROM times WHERE k % 40 = {rng.randrange(40)}) x"
    union = "(SELECT * FROM t UNION ALL SELECT -n, id FROM t) t"
    return rng.choice(
        [f"SELECT n FROM t WHERE {where}"] * 6
        + [
            f"SELECT n FROM {union} WHERE {where}",
            f"SELECT n, k FROM t JOIN {some} ON {join}",
            f"SELECT n, k FROM t LEFT JOIN {some} ON {join} AND {where}",
            f"SELECT n, k FROM {some} LEFT JOIN t ON {join}",
            f"SELECT n, k FROM {some} LEFT JOIN t ON n = k WHERE {where} OR k < 99",
            f"SELECT n, k FROM {some} FULL JOIN t ON n = k AND {where}",
            f"SELECT k FROM {some} WHERE NOT EXISTS (SELECT FROM t WHERE {join} AND {where})",
            f"SELECT k, (SELECT count(*) FROM t WHERE {join}) FROM {some}",
        ]
    )


def digest(sql):
    return f"SELECT count(*), sum(hashtextextended(q::text, 0)) FROM ({sql}) q"


def on_and_off(db, sql):
    return [db.rows(f"SET ksid.enable_time_rewrite = {state}; {sql}") for state in ("on", "off")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.time_of(case.column)}")
def test_same_rows(db, case):
    rng = random.Random(str(case))
    times = fill(db, case, rng)
    subject = case.time_of("id")

    # Without this, the two sides could agree by being the same plan.
    db.rows("SET enable_seqscan = off")
    on, off = on_and_off(db, f"EXPLAIN SELECT * FROM t WHERE {subject} = '2024-03-10 07:00+00'")
    assert "Index Cond" in str(on) and "Index Cond" not in str(off)

    sizes = set()
    for _ in range(150):
        sql = digest(query(rng, case, times))
        on, off = on_and_off(db, f"SET enable_seqscan = {rng.random() < 0.5}; {sql}")
        assert on == off, sql
        sizes.add(on[0][0])
    assert len(sizes) > 20

    # Every operator at every edge, as a generic plan's parameter and as a constant.
    for operator in OPERATORS:
        count = f"SELECT count(*), sum(n) FROM t WHERE {subject} {operator}"
        generic = f"SELECT q.* FROM times, LATERAL ({count} times.t) q ORDER BY k"
        on, off = on_and_off(db, generic)
        assert on == off, generic

        constants = " UNION ALL ".join(f"{count} '{time}'" for time in rng.sample(times, 40))
        on, off = on_and_off(db, constants)
        assert on == off, constants

        db.rows("DEALLOCATE ALL; SET ksid.enable_time_rewrite = off")
        wanted = {time: db.rows(f"{count} '{time}'") for time in rng.sample(times, 10)}
        db.rows("RESET ksid.enable_time_rewrite; SET plan_cache_mode = force_generic_plan")
        db.rows(f"PREPARE q (timestamptz) AS {count} $1")
        assert {time: db.rows(f"EXECUTE q ('{time}')") for time in wanted} == wanted


def test_volatile_time_is_evaluated_for_each_row(db):
    db.rows(
        """CREATE TABLE t AS SELECT ulid_min(to_timestamp(n)) id FROM generate_series(1, 100) n;
           CREATE INDEX ON t (id); CREATE SEQUENCE s; SET enable_seqscan = off"""
    )
    sql = "SELECT count(*) FROM t WHERE ulid_timestamp(id) = to_timestamp(nextval('s'))"
    assert on_and_off(db, f"ALTER SEQUENCE s RESTART; {sql}") == [[(100,)], [(100,)]]


def test_cached_plan_follows_the_time_zone(db):
    db.rows(
        """CREATE TABLE t AS SELECT ulid_min('2024-01-01 02:00+00') id;
           PREPARE q AS SELECT count(*) FROM t WHERE ulid_timestamp(id) >= '2024-01-01'::date"""
    )
    assert db.value("SET TimeZone = 'UTC'; EXECUTE q") == 1
    assert db.value("SET TimeZone = 'America/New_York'; EXECUTE q") == 0


@pytest.mark.parametrize("column", ["date", "timestamp"])
def test_full_join_that_can_only_be_merged(db, column):
    db.rows(
        f"""CREATE TABLE t (id ulid PRIMARY KEY); INSERT INTO t VALUES (ulid_min('2024-01-01'));
            CREATE TABLE w (at {column}); INSERT INTO w VALUES ('2024-01-01'), ('2024-01-02')"""
    )
    assert db.value("SELECT count(*) FROM t FULL JOIN w ON ulid_timestamp(id) = at") == 2
