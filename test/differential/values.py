"""SQL for the values that one schema's rows and statements share."""

import random

from id_columns import IdColumn
from instants import DAY, HOUR, LATEST, SECOND, Period, spell

# Each interval, and roughly how long it is.
INTERVALS = {
    "0": 0,
    "1 microsecond": 1,
    "1 hour": HOUR,
    "-90 minutes": -3 * HOUR // 2,
    "24 hours": DAY,
    "1 day": DAY,
    "-1 day": -DAY,
    "7 days": 7 * DAY,
    "1 month": 30 * DAY,
    "-1 month": -30 * DAY,
    "1 year": 365 * DAY,
    "1 month -30 days": 0,
    "-1 day 24 hours": 0,
    "-1 month 29 days 1 hour": -DAY + HOUR,
    "400 years -146097 days": 0,
    "1000 years": 365242 * DAY,
}
TENANTS = range(5)


class Values:
    def __init__(
        self,
        rng: random.Random,
        version: int,
        column: IdColumn,
        span: tuple[int, int],
        hypertables: bool,
    ) -> None:
        self.rng, self.version, self.column = rng, version, column
        self.hypertables = hypertables
        self.period = Period(rng, *span)
        self.spellings: list[str] = []  # see spellings.py

        # Arithmetic on the time of such a row can overflow.
        self.has_far_rows = self.period.at_ends and span[1] > LATEST // 2

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def time(self, type: str, time: int) -> str:
        """The literal for an instant, or for what a clock or calendar might show at it."""
        if type != "timestamptz":
            time += self.period.offset()
        return f"'{spell(time, type)}'::{type}"

    def seconds(self, time: int) -> str:
        whole, fraction = divmod(abs(time), SECOND)
        return f"{'-' if time < 0 else ''}{whole}.{fraction:06}"

    def id_at(self, time: int, end: str) -> str:
        """The "min" or "max" ID of a tick."""
        return self.column.call(end, f"'{spell(time, 'timestamptz')}'") + f"::{self.column.type}"

    def with_byte(self, id: str, place: int, byte: int) -> str:
        if self.column.type == "uuid":
            return f"encode(set_byte(uuid_send({id}), {place}, {byte}), 'hex')::uuid"
        return f"set_byte({id}::bytea, {place}, {byte})::{self.column.type}"

    def id(self, time: int) -> str:
        """The first or last ID of a tick, or one between them."""
        if self.chance(0.7):
            return self.id_at(time, self.rng.choice(["min", "max"]))
        if self.column.type == "bigint":
            return f"({self.id_at(time, 'min')} | {self.rng.randint(1, 3)})"
        return self.with_byte(self.id_at(time, "min"), 15, self.rng.randint(1, 3))

    def stray(self) -> str:
        """A value of the column's type that probably holds no time."""
        rng, type, time = self.rng, self.column.type, self.period.instant()
        if self.period.at_ends and self.chance(0.5):
            return self.column.arbitrary_value(rng)
        if type == "bigint":
            return f"'{rng.choice([-(2**63), -9, -1, 0, 2**40, 2**63 - 1])}'::bigint"
        version_1 = f"uuidv6_to_v1(uuidv6_min('{spell(time, 'timestamptz')}'))::{type}"
        choices = [self.with_byte(self.id(time), 0, 255)]
        if type in ("uuid", "ulid"):
            other_version = self.with_byte(self.id(time), 6, rng.choice([1, 4, 6, 7, 8]) * 16)
            other_variant = self.with_byte(self.id(time), 8, rng.choice([0, 192]))
            choices += [other_version, other_version, other_variant, version_1]
        return rng.choice(choices)

    def any_id(self) -> str:
        chance = self.rng.random()
        if chance < 0.05:
            return f"NULL::{self.column.type}"
        return self.stray() if chance < 0.2 else self.id(self.period.instant())

    def tenant(self) -> str:
        return "NULL::int" if self.chance(0.05) else str(self.rng.choice(TENANTS))

    def claim(self, id: str) -> str:
        """A condition that rules out the values with no time, or only seems to."""
        time = self.column.time_of(id)
        claims = [f"{time} IS NOT NULL"] * 3 + [
            f"({id} IS NULL OR {time} IS NOT NULL)",
            f"{time} > '-infinity'",
            f"{id} IS NOT NULL",
        ]
        if self.column.type == "bigint":
            claims += [f"{id} >= 0"] * 3 + [f"{id} > 0", f"{id} >= -1", f"{id} <> -1"]
            claims += [f"snowflake_timestamp({id}) IS NOT NULL"]
        if self.column.type == "uuid":
            claims += [f"uuidv7_timestamp({id}) IS NOT NULL", f"ulid_timestamp({id}::ulid) NOTNULL"]
        if self.column.type == "uuid" and self.version >= 17:
            version = f"uuid_extract_version({id})"
            own = self.column.format[-1] if self.column.format != "ulid" else "7"
            claims += [f"{version} = {own}"] * 3 + [f"({version} = {own}) IS TRUE"]
            claims += [f"{version} IN (1, {own})", f"{version} IS NOT DISTINCT FROM {own}"]
        return self.rng.choice(claims)
