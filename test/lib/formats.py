"""The formats, for the tests, benchmarks and documents that treat them alike."""

import re
import subprocess

from manual import ROOT

VERSION = subprocess.check_output([ROOT / "scripts/version.sh"], text=True).strip()

# Each format's SQL type. A format is whatever the install script gives an F_timestamp().
SQL_TYPES: dict[str, str] = dict(
    re.findall(
        r"^CREATE FUNCTION (\w+)_timestamp\(id (\w+)",
        (ROOT / f"sql/ksid--{VERSION}.sql").read_text(),
        re.MULTILINE,
    )
)
assert SQL_TYPES

# What a server needs before every generator works.
IDENTITY: dict[str, object] = {"ksid.node_id": 7, "ksid.flake_worker_id": "02:00:00:00:00:07"}


def id_at(name: str, time: str, serial: str) -> str:
    """SQL for an ID at a time. Formats with no random bits take a serial number."""
    if name == "snowflake":
        return f"snowflake_from_parts({time}, 1, (({serial}) & 4095)::int)"
    if name == "flake":
        return f"flake_from_parts({time}, '02:00:00:00:00:01', (({serial}) & 65535)::int)"
    return f"{name}_generate_at({time})"
