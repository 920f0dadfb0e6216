"""An ordinary role can install ksid in a schema of its own, and gains nothing by it.

That the LEAKPROOF functions never raise is shown in test_boundaries.py.
"""

import psycopg
import pytest
from formats import SQL_TYPES, id_at
from psycopg.errors import InsufficientPrivilege, ObjectNotInPrerequisiteState

DECOY_BODY = "LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE 'a decoy ran as %', current_user; END $$"

MEMBERS = """
    SELECT classid, objid FROM pg_depend
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'ksid')
"""


@pytest.fixture
def owner(server, dbname, db):
    """A session of the database's owner, who also owns the schema "mine". No ksid yet."""
    role = f"{dbname}_owner"
    db.rows(f"DROP EXTENSION ksid; CREATE ROLE {role} LOGIN")
    db.rows(f"ALTER DATABASE {dbname} OWNER TO {role}; SET search_path = mine")
    with server.connect(dbname, role) as session:
        session.rows("CREATE SCHEMA mine; SET search_path = mine")
        yield session


@pytest.fixture
def installed(owner):
    owner.rows("CREATE EXTENSION ksid")
    return owner


def create_days(db, name="ulid"):
    """A table of one ID a day, in which three are later than the query's time."""
    id = id_at(name, "now() - n * interval '1 day'", "n")
    db.rows(
        f"""CREATE TABLE {name}s (id {SQL_TYPES[name]} PRIMARY KEY);
            INSERT INTO {name}s SELECT {id} FROM generate_series(0, 9) n"""
    )
    return f"SELECT count(*) FROM {name}s WHERE {name}_timestamp(id) > now() - interval '60 hours'"


def is_rewritten(db, query):
    return "_lower_bound" in db.plan(query)


@pytest.mark.parametrize(
    "squatter",
    [
        "CREATE TABLE ulid ()",
        f"CREATE FUNCTION uuidv7_lower_bound(timestamptz, boolean) RETURNS uuid {DECOY_BODY}",
        f"CREATE FUNCTION ksid_instant(date) RETURNS timestamptz {DECOY_BODY}",
        f"CREATE FUNCTION ulid_from_text(text) RETURNS text {DECOY_BODY}",
        "CREATE DOMAIN snowflake_layout AS text",
        "CREATE SEQUENCE ksid_mark",
        "CREATE TABLE ksid_mark (last_value bigint)",
    ],
    ids=["table", "bound", "instant", "cast", "domain", "mark", "table as mark"],
)
def test_a_name_that_is_taken_stops_the_installation(owner, squatter):
    owner.rows(squatter)
    objects = "SELECT count(*) FROM pg_depend WHERE refobjid = 'mine'::regnamespace"
    before = owner.value(objects)

    with pytest.raises(psycopg.ProgrammingError, match="already exists"):
        owner.rows("CREATE EXTENSION ksid")
    assert owner.value(objects) == before


def create_decoys(owner):
    """Near misses for every function and operator that the script makes or refers to."""
    with owner.connection.transaction(force_rollback=True):
        owner.rows("CREATE EXTENSION ksid")
        names = owner.column(
            "SELECT proname FROM pg_proc WHERE pronamespace = 'mine'::regnamespace"
        )
        symbols = owner.column(
            "SELECT DISTINCT oprname FROM pg_operator WHERE oprnamespace = 'mine'::regnamespace"
        )
    built_in = ["pg_extension_config_dump", "uuid_cmp", "uuid_hash", "btequalimage", "eqsel"]

    statements = [
        f"CREATE FUNCTION {name}({arguments}) RETURNS boolean {DECOY_BODY}"
        for name in {*names, *built_in}
        for arguments in ["name", "text, name", "uuid, uuid", "timestamptz, boolean, text"]
    ]
    statements += [
        f"CREATE OPERATOR {symbol} (LEFTARG = uuid, RIGHTARG = uuid, FUNCTION = mine.uuid_cmp)"
        for symbol in symbols
    ]
    statements += [f"CREATE TABLE {name} ()" for name in ["uuid", "text", "regclass", "_ulid"]]
    owner.rows(";".join(statements))


def test_near_misses_are_not_picked_up(owner, db):
    """Outside a restore, the install would be refused for their names alone."""
    create_decoys(owner)
    owner.rows("SET LOCAL row_security = off; CREATE EXTENSION ksid")

    # Among the dependents are the members of operator families, and their operators.
    assert [] == db.rows(
        """SELECT pg_describe_object(d.classid, d.objid, 0)
           FROM pg_depend d JOIN pg_shdepend s ON (s.classid, s.objid) = (d.refclassid, d.refobjid)
           WHERE s.refobjid = %s::regrole AND s.deptype = 'o'
             AND s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
             AND d.deptype <> 'i'
             AND d.refclassid NOT IN ('pg_namespace'::regclass, 'pg_extension'::regclass)
             AND NOT EXISTS (SELECT FROM pg_shdepend o
                 WHERE (o.dbid, o.classid, o.objid, o.refobjid)
                     = (s.dbid, d.classid, d.objid, s.refobjid))""",
        owner.connection.info.user,
    )

    # A superuser's queries would run a decoy with the highest rights.
    for name in SQL_TYPES:
        query = create_days(db, name)
        assert is_rewritten(db, query)
        assert db.value(query) == 3
        db.rows(f"INSERT INTO {name}s VALUES ({name}_generate())")


def test_nothing_runs_with_its_owners_rights(installed):
    assert (
        installed.rows(
            f"""SELECT DISTINCT lanname = 'c'
                    OR 'search_path=pg_catalog, pg_temp' = ANY (proconfig),
                prosecdef, proowner::regrole::text
            FROM pg_proc p JOIN pg_language l ON l.oid = prolang
            WHERE (p.tableoid, p.oid) IN ({MEMBERS}) AND prokind = 'f'"""
        )
        == [(True, False, "postgres")]
    )


def test_the_search_path_does_not_lead_the_planner_or_the_mark(installed, db):
    installed.rows(
        f"""CREATE SCHEMA first;
            CREATE SEQUENCE first.ksid_mark;
            CREATE FUNCTION first.ulid_lower_bound(timestamptz, boolean) RETURNS ulid {DECOY_BODY};
            CREATE FUNCTION first.ksid_instant(date) RETURNS timestamptz {DECOY_BODY};
            CREATE FUNCTION first.decoy(ulid, ulid) RETURNS boolean {DECOY_BODY};
            CREATE OPERATOR first.>= (LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = first.decoy)"""
    )
    query = create_days(db)
    db.rows("SET search_path = first, mine; CREATE TEMP SEQUENCE ksid_mark")

    assert "mine.ulid_lower_bound" in db.plan(query)
    assert db.value(query) == 3
    assert db.value("SELECT count(*) FROM ulids WHERE ulid_timestamp(id) > current_date - 99") == 10

    db.rows("SELECT snowflake_generate()")
    for schema in ["mine", "first", "pg_temp"]:
        assert db.value(f"SELECT is_called FROM {schema}.ksid_mark") == (schema == "mine")


def test_a_stand_in_for_a_bound_function_is_not_called(installed, db):
    db.rows("ALTER FUNCTION ulid_lower_bound RENAME TO renamed")
    installed.rows(
        f"""CREATE FUNCTION ulid_lower_bound(timestamptz, boolean) RETURNS ulid {DECOY_BODY};
            ALTER EXTENSION ksid ADD FUNCTION ulid_lower_bound"""
    )
    assert db.value(create_days(db)) == 3


@pytest.mark.parametrize("kind, columns", [("SEQUENCE", ""), ("TABLE", "(value bigint)")])
def test_a_stand_in_for_the_mark_is_not_written(installed, db, kind, columns):
    db.rows("ALTER SEQUENCE ksid_mark RENAME TO renamed")
    installed.rows(f"CREATE {kind} ksid_mark {columns}; ALTER EXTENSION ksid ADD {kind} ksid_mark")
    with pytest.raises(ObjectNotInPrerequisiteState, match="missing or has been altered"):
        db.rows("SELECT snowflake_generate()")


def test_the_installer_cannot_alter_the_extensions_objects(installed):
    installed.rows("SELECT snowflake_generate()")
    for statement in [
        "ALTER SEQUENCE ksid_mark RENAME TO renamed",
        "ALTER EXTENSION ksid DROP SEQUENCE ksid_mark",
        "ALTER FUNCTION ulid_lower_bound SECURITY DEFINER",
        "SELECT ksid_reset_clock()",
        "SET ksid.node_id = 1",
        "SET ksid.flake_worker_id = '02:00:00:00:00:01'",
        "SET ksid.max_clock_drift = '1h'",
    ]:
        with pytest.raises(InsufficientPrivilege):
            installed.rows(statement)


def test_other_roles_can_make_ids_but_not_move_the_mark(db, dbname):
    db.rows(f"CREATE ROLE {dbname}_user; SET ROLE {dbname}_user")
    assert db.value("SELECT snowflake_generate() < snowflake_generate()")
    for call in ["setval('ksid_mark', 0)", "nextval('ksid_mark')"]:
        with pytest.raises(InsufficientPrivilege):
            db.rows(f"SELECT {call}")


def test_revoking_a_bound_function_costs_only_the_rewrite(installed, db):
    query = create_days(installed)
    installed.rows(f"PREPARE earlier AS {query}")
    assert is_rewritten(installed, "EXECUTE earlier")

    db.rows("REVOKE EXECUTE ON FUNCTION ulid_lower_bound, ksid_instant(date) FROM PUBLIC")
    assert not is_rewritten(installed, query)
    assert installed.value(query) == installed.value("EXECUTE earlier") == 3
    by_date = "SELECT count(*) FROM ulids WHERE ulid_timestamp(id) < current_date + 2"
    assert installed.value(by_date) == 10


def test_the_rewrite_does_not_get_round_a_revoked_extractor(installed, db):
    query = create_days(installed)
    db.rows("REVOKE EXECUTE ON FUNCTION ulid_timestamp FROM PUBLIC")
    with pytest.raises(InsufficientPrivilege, match="ulid_timestamp"):
        installed.rows(query)


def test_strict_default_privileges_keep_the_rewrite(owner, db):
    db.rows("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
    db.rows("CREATE EXTENSION ksid")
    query = create_days(db)
    db.rows("GRANT SELECT ON ulids TO PUBLIC; GRANT EXECUTE ON FUNCTION ulid_timestamp TO PUBLIC")
    assert owner.value(query) == 3

    db.rows("GRANT EXECUTE ON FUNCTION ulid_ge TO PUBLIC")
    assert is_rewritten(owner, query)
