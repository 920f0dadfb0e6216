"""The times at which a rewrite is most likely to go wrong, and their text.

A time is a number of microseconds since 1970, since Python's own stop at the year 9999.
"""

import random
from datetime import datetime, timedelta
from typing import NamedTuple

SECOND = 10**6
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FOUR_CENTURIES = 146097 * DAY  # after which the calendar repeats

EPOCH = datetime(1970, 1, 1)
EARLIEST = -210866803200 * SECOND  # 4714-11-24 BC
LATEST = 9224318016000 * SECOND - 1  # the end of 294276


def parse(text: str) -> int:
    return (datetime.fromisoformat(text) - EPOCH) // timedelta(microseconds=1)


def spell(time: int, type: str) -> str:
    """The text of a timestamptz, timestamp or date. Out of range, it is an infinity."""
    if not EARLIEST <= time <= LATEST:
        return "infinity" if time > 0 else "-infinity"
    cycles, rest = divmod(time, FOUR_CENTURIES)
    moment = EPOCH + timedelta(microseconds=rest)
    year = moment.year + 400 * cycles
    text = f"{year if year > 0 else 1 - year:04}{moment.isoformat(' ')[4:]}"
    text = {"date": text.split()[0], "timestamp": text, "timestamptz": text + "+00"}[type]
    return text if year > 0 else text + " BC"


class Change(NamedTuple):
    """At the UTC time "at", a zone's offset goes from so many hours to so many."""

    zone: str
    at: int
    before: float
    after: float


ODD_RULES = "AAA3:17BBB-2:10,J60/0,J300/0:30"
WIDE_RULES = "AAA20BBB-20,J60/0,J300/0"

CHANGES = [
    Change(zone, parse(at), before, after)
    for zone, at, before, after in [
        ("America/New_York", "2024-03-10 07:00", -5, -4),
        ("America/New_York", "2024-11-03 06:00", -4, -5),
        ("Europe/Berlin", "2024-03-31 01:00", 1, 2),
        ("Australia/Lord_Howe", "2024-04-06 15:00", 11, 10.5),
        ("Australia/Lord_Howe", "2023-09-30 15:30", 10.5, 11),
        # Midnight is skipped, is repeated, or is followed by the day before.
        ("America/Sao_Paulo", "2017-10-15 03:00", -3, -2),
        ("America/Sao_Paulo", "2018-02-18 02:00", -2, -3),
        ("America/Havana", "2020-11-01 05:00", -4, -5),
        ("America/St_Johns", "2010-11-07 02:31", -2.5, -3.5),
        ("America/St_Johns", "2009-11-01 02:31", -2.5, -3.5),
        # A whole day is skipped or repeated.
        ("Pacific/Apia", "2011-12-30 10:00", -10, 14),
        ("Pacific/Kwajalein", "1993-08-21 12:00", -12, 12),
        ("Pacific/Kwajalein", "1969-09-30 13:00", 11, -12),
        ("Asia/Manila", "1844-12-31 15:56:08", -15.935556, 8.064444),
        ("America/Juneau", "1867-10-19 00:31:13", 15.038611, -8.961389),
        # POSIX rules allow offsets of up to a week.
        (ODD_RULES, "2021-03-01 03:17", -3.283333, 2.166667),
        (ODD_RULES, "2021-10-26 22:20", 2.166667, -3.283333),
        (WIDE_RULES, "2021-10-26 04:00", 20, -20),
        ("AAA-167", "2020-02-22 01:00", 167, 167),
        ("AAA+100:30", "2020-01-05 04:30", -100.5, -100.5),
        # Only the calendar changes here: a leap day ends, and a millennium.
        ("UTC", "2024-03-01 00:00", 0, 0),
        ("Asia/Kathmandu", "2000-12-31 18:15", 5.75, 5.75),
    ]
]
ZONES = sorted({change.zone for change in CHANGES})

NUDGES = [0, 0, 0, 0, 1, 500, 999, 1000, 10000, SECOND - 1, SECOND]
STEPS = [0, MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 23 * HOUR, DAY, 25 * HOUR, 2 * DAY]
LEAPS = [7 * DAY, 28 * DAY, 29 * DAY, 30 * DAY, 31 * DAY, 92 * DAY, 365 * DAY]


def either_way(rng: random.Random, distances: list[int]) -> int:
    return rng.choice(distances) * rng.choice([1, -1])


class Period:
    """The times around which one schema's rows and operands cluster.

    They lie about a change of offset, or else at the ends of the format and of timestamptz.
    """

    def __init__(self, rng: random.Random, first: int, last: int) -> None:
        self.rng = rng
        self.change = rng.choice([c for c in CHANGES if first + 400 * DAY < c.at < last])
        self.at_ends = rng.random() < 0.2
        self.ends = [first, last, EARLIEST, LATEST, 0, parse("2000-01-01")]
        self.moments = [self.near_change() for _ in range(16)]
        if self.at_ends:
            self.moments[4:] = [end + either_way(rng, STEPS) for end in self.ends] + self.ends

    def offset(self) -> int:
        return round(self.rng.choice([self.change.before, self.change.after]) * 3600) * SECOND

    def near_change(self) -> int:
        rng, at, offset = self.rng, self.change.at, self.offset()
        midnight = (at + offset) // DAY * DAY - offset
        return rng.choice(
            [
                at + either_way(rng, STEPS),
                at + either_way(rng, STEPS[:4]),
                at + rng.randint(-180, 180) * 10 * MINUTE,
                at + either_way(rng, LEAPS) + either_way(rng, STEPS),
                midnight + rng.randint(-1, 2) * DAY,
            ]
        )

    def instant(self) -> int:
        """There are few moments, so rows often tie with each other and with operands."""
        return self.rng.choice(self.moments) + either_way(self.rng, NUDGES)

    def operand(self) -> int:
        chance = self.rng.random()
        if chance < 0.06:
            return self.rng.choice([*self.ends, EARLIEST - DAY * 9, LATEST + DAY * 9])
        return self.near_change() if chance < 0.2 else self.instant()

    def boundaries(self, count: int) -> list[int]:
        """Rising times within the format's range, no two of them in one tick."""
        first, last = self.ends[:2]
        times = self.moments + [self.change.at + n * HOUR for n in range(count)]
        inside = {time // MINUTE * MINUTE for time in times if first + DAY < time < last - DAY}
        return sorted(self.rng.sample(sorted(inside), count))

    def zone(self) -> str:
        return self.change.zone if self.rng.random() < 0.75 else self.rng.choice(ZONES)
