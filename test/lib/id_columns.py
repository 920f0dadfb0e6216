"""The ways in which a column can hold IDs, for the tests of the time rewrite."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class IdColumn:
    format: str
    type: str
    time: str = ""  # how the time is written, if not with the format's own function
    option: str = ""  # a layout or an epoch

    def call(self, function: str, argument: str) -> str:
        return f"{self.format}_{function}({argument}{self.option and ', ' + self.option})"

    def time_of(self, column: str) -> str:
        return self.time.format(column) if self.time else self.call("timestamp", column)

    def arbitrary_value(self, rng: random.Random) -> str:
        """Mostly no ID of the format: another UUID version, a negative bigint, a far flake."""
        if self.type == "bigint":
            number = rng.choice([-(2**63), -1, 2**63 - 1, rng.getrandbits(rng.randint(1, 63))])
            return f"'{number}'::bigint"
        raw = rng.randbytes(20 if self.type == "ksuid" else 16).hex()
        return f"'{raw}'::uuid" if self.type == "uuid" else f"'\\x{raw}'::bytea::{self.type}"


ID_COLUMNS = [
    IdColumn("ulid", "ulid"),
    IdColumn("ulid", "ulid", time="{}::timestamptz"),
    IdColumn("ulid", "uuid", time="ulid_timestamp({}::ulid)"),
    IdColumn("ksuid", "ksuid"),
    IdColumn("ksuid", "ksuid", time="{}::timestamptz"),
    IdColumn("uuidv6", "uuid"),
    IdColumn("uuidv7", "uuid"),
    IdColumn("uuidv7", "ulid"),
    IdColumn("uuidv8", "uuid"),
    IdColumn("snowflake", "bigint"),
    IdColumn("snowflake", "bigint", option="'sonyflake'"),
    IdColumn("snowflake", "bigint", option="'epoch=1990-01-01 tick=1s time=31 sequence=4'"),
    IdColumn("snowflake", "bigint", option="'epoch=0 tick=1s time=60'"),
    IdColumn("simpleflake", "bigint"),
    IdColumn("simpleflake", "bigint", option="'1995-05-05 00:00:00.0005+00'"),
    IdColumn("flake", "flake"),
]
