"""A database that uses ksid in every way that a dump or an upgrade must preserve.

Fill it on a server whose clock is AHEAD_SECONDS fast. On a server with the true time,
new Snowflakes and Flakes then follow the old ones only if the mark came along.
"""

import psycopg
from cluster import Row, Session
from formats import SQL_TYPES, id_at

AHEAD_SECONDS = 3600

TABLES = """
    CREATE TABLE accounts (id ulid PRIMARY KEY DEFAULT ulid_generate());
    CREATE TABLE devices (
        id uuid PRIMARY KEY DEFAULT uuidv7_generate(),
        account uuid NOT NULL REFERENCES accounts ON DELETE CASCADE
    );
    CREATE TABLE logins (
        id ksuid PRIMARY KEY DEFAULT ksuid_generate() CHECK (id > ksuid_min('2020-01-01Z')),
        device ulid NOT NULL REFERENCES devices ON DELETE CASCADE,
        created_at timestamptz GENERATED ALWAYS AS (ksuid_timestamp(id)) STORED,
        related flake[] DEFAULT ARRAY[flake_generate(), NULL]
    );
    CREATE INDEX ON logins (ulid_timestamp(device)) WHERE id > ksuid_min('2021-01-01Z');

    CREATE TABLE sources (
        layout snowflake_layout DEFAULT 'epoch=2020-01-01 tick=10ms time=39 sequence=8 node=16',
        id bigint PRIMARY KEY DEFAULT snowflake_generate('twitter epoch=2020-01-01', 3),
        created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, layout)) STORED
    );

    CREATE TABLE by_time (id ulid PRIMARY KEY) PARTITION BY RANGE (id);
    SELECT ksid_create_partitions('by_time', '2024-01-01Z', '2024-01-04Z', '1 day');
    CREATE TABLE by_hash (a ulid, b ksuid, c flake) PARTITION BY HASH (a, b, c);
    CREATE TABLE by_hash_0 PARTITION OF by_hash FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE by_hash_1 PARTITION OF by_hash FOR VALUES WITH (MODULUS 2, REMAINDER 1);

    CREATE VIEW second_day AS
        SELECT id, id::uuid AS as_uuid, id::timestamptz AS created_at FROM by_time
        WHERE ulid_timestamp(id) >= '2024-01-02Z' AND ulid_timestamp(id) < '2024-01-03Z';
    CREATE VIEW activity AS
        SELECT a.id, min(l.id) AS first_login, max(l.device) AS last_device
        FROM accounts a JOIN devices d ON d.account = a.id JOIN logins l ON l.device = d.id
        GROUP BY a.id;

    INSERT INTO accounts SELECT FROM generate_series(1, 20);
    INSERT INTO devices (account) SELECT id FROM accounts, generate_series(1, 2);
    INSERT INTO logins (device) SELECT id FROM devices, generate_series(1, 2);
    INSERT INTO sources DEFAULT VALUES;
    INSERT INTO sources (layout) VALUES ('discord'), ('instagram epoch=2001-02-03'), (NULL);
    INSERT INTO by_time
        SELECT ulid_generate_at(timestamptz '2024-01-01Z' + n * interval '1 hour')
        FROM generate_series(0, 71) n;
    INSERT INTO by_hash SELECT device, id, related[1] FROM logins;
"""

# Each format has a table with a primary key, and each of our types one for each other index.
INDEXES = {
    "hash": "hash (id)",
    "minmax": "brin (id)",
    "multi": "brin (id {}_minmax_multi_ops)",
    "bloom": "brin (id {}_bloom_ops)",
    "gist": "gist (id)",
    "gin": "gin (id)",
}
UUID_CLASSES = {
    "gist_for_uuid": "gist (id gist_uuid_ops)",
    "gin_for_uuid": "gin (id uuid_ops)",
    "multi_for_uuid": "brin (id uuid_minmax_multi_ops)",
    "bloom_for_uuid": "brin (id uuid_bloom_ops)",
}
OWN_TYPES = ["ulid", "ksuid", "flake"]

# In 1.0.0 these take btree_gist's class, and so the constraint needs uuid's operator.
EXCLUSION = """
    CREATE TABLE bookings (
        room ulid, during int4range,
        EXCLUDE USING gist (room WITH OPERATOR(pg_catalog.=), during WITH &&)
    );
    INSERT INTO bookings SELECT id, '[1,5)' FROM ulids;
"""

# The boolean's key has two bytes, so the place of the ID's key depends on its alignment.
WITHOUT_OVERLAPS = """
    CREATE TABLE leases (
        signed boolean DEFAULT true, room ulid, during int4range,
        PRIMARY KEY (signed, room, during WITHOUT OVERLAPS)
    );
    CREATE TABLE stays (
        signed boolean DEFAULT true, room uuid, during int4range,
        FOREIGN KEY (signed, room, PERIOD during) REFERENCES leases
    );
    INSERT INTO leases (room, during) SELECT id, '[1,5)' FROM ulids;
    INSERT INTO stays (room, during) SELECT id, '[2,3)' FROM ulids LIMIT 10;
"""


def has_gist_and_gin(db: Session) -> bool:
    return bool(db.value("SELECT extversion <> '1.0.0' FROM pg_extension WHERE extname = 'ksid'"))


def has_without_overlaps(db: Session) -> bool:
    return db.connection.info.server_version >= 180000


def index_tables(type: str) -> dict[str, str]:
    """Each table's name, and its index."""
    indexes = INDEXES | (UUID_CLASSES if type == "ulid" else {})
    return {f"{type}_{kind}": index.format(type) for kind, index in indexes.items()}


def is_new(table: str) -> bool:
    """1.0.0 builds this table's index only for a ulid, and never searches it by ulid."""
    return table.endswith(("gist", "gin", "uuid"))


def searchable_tables(db: Session, type: str) -> list[str]:
    made = relations(db, "r") if has_gist_and_gin(db) else []
    return [table for table in index_tables(type) if table in made or not is_new(table)]


def create(db: Session) -> None:
    db.rows("CREATE EXTENSION btree_gist; CREATE EXTENSION btree_gin;" + TABLES)
    for name, type in SQL_TYPES.items():
        old_id = id_at(name, "timestamptz '2024-01-01Z' + n * interval '1 minute'", "n")
        db.rows(
            f"""CREATE TABLE {name}s (id {type} PRIMARY KEY DEFAULT {name}_generate());
                INSERT INTO {name}s SELECT {old_id} FROM generate_series(1, 500) n;
                INSERT INTO {name}s SELECT FROM generate_series(1, 10)"""
        )
    for type in OWN_TYPES:
        for table, index in index_tables(type).items():
            if type == "ulid" or has_gist_and_gin(db) or not is_new(table):
                db.rows(
                    f"CREATE TABLE {table} AS TABLE {type}s; CREATE INDEX ON {table} USING {index}"
                )
    db.rows(EXCLUSION)
    if has_without_overlaps(db):
        db.rows(WITHOUT_OVERLAPS)


def relations(db: Session, kinds: str) -> list[str]:
    return db.column(
        """SELECT relname FROM pg_class
           WHERE relnamespace = 'public'::regnamespace AND strpos(%s, relkind::text) > 0
           ORDER BY relname""",
        kinds,
    )


def contents(db: Session) -> dict[str, list[Row]]:
    return {name: sorted(db.rows(f"SELECT t::text FROM {name} t")) for name in relations(db, "rv")}


def verify(db: Session, expected: dict[str, list[Row]]) -> None:
    """Needs a superuser, on a server that has made no Snowflake or Flake since it started."""
    assert all(expected.values())
    assert contents(db) == expected
    db.rows(f"SET ksid.max_clock_drift = '{2 * AHEAD_SECONDS}s'")
    verify_indexes(db)
    verify_partitions(db)
    verify_foreign_keys(db)
    verify_new_ids(db)


def verify_indexes(db: Session) -> None:
    db.rows("CREATE EXTENSION amcheck")
    assert db.rows(
        """SELECT bt_index_parent_check(c.oid, heapallindexed => true, rootdescend => true)
           FROM pg_class c JOIN pg_am am ON am.oid = relam
           WHERE relnamespace = 'public'::regnamespace AND amname = 'btree' AND relkind = 'i'"""
    )
    valid = db.column(
        "SELECT amvalidate(oid) FROM pg_opclass WHERE opcintype = ANY (%s::regtype[])", OWN_TYPES
    )
    assert valid and all(valid)

    if has_gist_and_gin(db):
        verify_overlaps(db)

    # amcheck knows only btree. With a uuid, the members added to ulid's families are needed.
    db.rows("SET enable_seqscan = off")
    for type, key_type in [*zip(OWN_TYPES, OWN_TYPES), ("ulid", "uuid")]:
        key = db.value(
            f"SELECT id::{key_type}::text FROM {type}s ORDER BY {type}s.id OFFSET 200 LIMIT 1"
        )
        for table in [f"{type}s", *searchable_tables(db, type)]:
            verify_searches(db, table, f"'{key}'::{key_type}")
    db.rows("RESET enable_seqscan")


def verify_searches(db: Session, table: str, key: str) -> None:
    """The table's index finds what a scan does, which "IS TRUE" forces."""
    equality_only = "hash" in table or "bloom" in table
    for operator in ["="] if equality_only else ["=", "<", "<=", ">", ">="]:
        query = f"SELECT id::text FROM {table} WHERE (id {operator} {key})"
        assert "Index Cond" in db.plan(query), query
        assert "Index Cond" not in db.plan(f"{query} IS TRUE"), query
        rows = sorted(db.rows(query))
        assert rows and rows == sorted(db.rows(f"{query} IS TRUE")), query


def is_refused(db: Session, statement: str, error: type[psycopg.Error]) -> bool:
    try:
        with db.connection.transaction(force_rollback=True):
            db.rows(statement)
    except error:
        return True
    return False


def verify_overlaps(db: Session) -> None:
    """Every old row is found through its constraint's index, whichever class wrote it."""
    for table in sorted({"bookings", "leases"} & set(relations(db, "r"))):
        insert = f"INSERT INTO {table} (room, during) SELECT id, '[4,9)' FROM ulids"
        assert db.rows(f"{insert} ON CONFLICT DO NOTHING RETURNING room") == []
        assert is_refused(db, insert, psycopg.errors.ExclusionViolation)
        assert not is_refused(db, insert.replace("[4", "[5"), psycopg.Error)

    if "stays" in relations(db, "r"):
        insert = "INSERT INTO stays (room, during) SELECT id, '[1,5)' FROM ulids"
        assert not is_refused(db, insert, psycopg.Error)
        assert is_refused(db, insert.replace("5)", "6)"), psycopg.errors.ForeignKeyViolation)
    elif has_without_overlaps(db):
        # The data came from an older server, by pg_upgrade or in a dump.
        db.rows("ALTER EXTENSION btree_gist UPDATE")
        for remedy in db.column("SELECT remedy FROM ksid_check() WHERE problem ~ 'overlaps'"):
            db.rows(remedy)
        db.rows(WITHOUT_OVERLAPS)
        verify_overlaps(db)


def verify_partitions(db: Session) -> None:
    plan = db.plan("TABLE second_day")
    assert [name for name in relations(db, "r") if name in plan] == ["by_time_p20240102"]
    assert db.value(
        """SELECT bool_and(satisfies_hash_partition('by_hash'::regclass, 2, 1, a, b, c))
           FROM by_hash_1"""
    )


def verify_foreign_keys(db: Session) -> None:
    for orphan in ["devices (account)", "logins (device)"]:
        insert = f"INSERT INTO {orphan} VALUES (ulid_generate())"
        assert is_refused(db, insert, psycopg.errors.ForeignKeyViolation), orphan

    before = db.value("SELECT count(*) FROM logins")
    db.rows("DELETE FROM accounts WHERE id = (SELECT min(id) FROM accounts)")
    assert db.value("SELECT count(*) FROM logins") == before - 4


def verify_new_ids(db: Session) -> None:
    for table in ["sources", *(f"{name}s" for name in SQL_TYPES)]:
        follows = db.value(
            f"""WITH new AS (INSERT INTO {table} DEFAULT VALUES RETURNING id)
                SELECT new.id > ALL (SELECT id FROM {table}) FROM new"""
        )

        # The formats with no mark are back at the true time, which shows that it is earlier.
        assert follows == (table in ("sources", "snowflakes", "flakes")), table
