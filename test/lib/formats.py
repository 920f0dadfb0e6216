"""The eight formats, for tests and benchmarks that treat them alike."""

SQL_TYPES = {
    "ulid": "ulid",
    "ksuid": "ksuid",
    "uuidv6": "uuid",
    "uuidv7": "uuid",
    "uuidv8": "uuid",
    "snowflake": "bigint",
    "simpleflake": "bigint",
    "flake": "flake",
}

# What a server needs before every generator works.
IDENTITY: dict[str, object] = {"ksid.node_id": 7, "ksid.flake_worker_id": "02:00:00:00:00:07"}


def id_at(name: str, time: str, serial: str) -> str:
    """SQL for an ID at a time. Formats with no random bits take a serial number."""
    if name == "snowflake":
        return f"snowflake_from_parts({time}, 1, (({serial}) & 4095)::int)"
    if name == "flake":
        return f"flake_from_parts({time}, '02:00:00:00:00:01', (({serial}) & 65535)::int)"
    return f"{name}_generate_at({time})"
