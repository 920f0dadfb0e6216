"""Random conditions on the time of an ID.

A condition must not raise an error for only some rows: whether it did would depend on the plan.
"""

from __future__ import annotations

from typing import Callable, NamedTuple

import spellings
from instants import DAY, HOUR, LATEST, SECOND, parse, spell
from values import INTERVALS, Values

INEQUALITIES = ["<", "<=", ">=", ">"]
OPERATORS = [*INEQUALITIES * 3, "=", "=", "=", "=", "<>", "IS NOT DISTINCT FROM"]
TIME_TYPES = ["timestamptz", "timestamp", "date"]
UNITS = "microseconds milliseconds second minute hour day day day week month month quarter year"
UNITS += " decade century millennium DAYS"
HUGE_INTERVALS = ["290000 years", "-6000 years", "2147483647 days", "-2000000000 hours"]
LIST_LENGTHS = [0, 1, 2, 2, 3, 4, 4, 8, 9, 12, 16, 17, 32, 33, 120, 1000]

# The names of methods below, each as often as it should be chosen.
PLAIN_FORMS = ["comparison"] * 6 + ["null_test", "in_list", "in_list", "keyset", "keyset"]
PLAIN_FORMS += ["in_range"]
ARITHMETIC_FORMS = ["date", "at_zone", "at_zone", "truncation", "truncation", "epoch", "shift"]
ARITHMETIC_FORMS += ["shift", "age"]

# The columns of the table of times, by type.
TIME_COLUMNS = {"timestamptz": "at", "timestamp": "clock", "date": "day", "numeric": "seconds"}


class Relation(NamedTuple):
    """A name in FROM that has the columns n, tenant, id and other, and perhaps created_at."""

    name: str
    has_created_at: bool


class Conditions:
    """Makes the conditions of one statement, and collects its parameters."""

    def __init__(self, values: Values, prepared: bool = False) -> None:
        self.values, self.rng, self.period = values, values.rng, values.period
        self.chance, self.pick = values.chance, values.rng.choice
        self.prepared = prepared
        self.parameters: list[tuple[str, str]] = []
        self.joined: dict[str, str] = {}  # columns of other relations, by type
        self.has_joined = False
        self.may_overflow = False
        self.forms_used: set[str] = set()

        # Most statements keep to one form, so that its conditions meet each other.
        self.favourite = self.pick(self.forms()) if self.chance(0.7) else None

    def forms(self) -> list[str]:
        safe = self.may_overflow or not self.values.has_far_rows
        plain = PLAIN_FORMS + ["lookup"] * 3 * bool(self.values.spellings)
        return plain + ARITHMETIC_FORMS * safe + ["on_id"] * 12 * self.values.hypertables

    # Operands

    def operand(self, type: str, literal: str) -> str:
        """The value, as a constant or in one of the ways that hide it from the planner."""
        if type in self.joined and self.chance(0.8):
            return self.joined[type]
        if self.chance(0.02):
            literal = f"NULL::{type}"
        if self.prepared and self.chance(0.7):
            self.parameters.append((type, literal))
            return f"${len(self.parameters)}"
        chance = self.rng.random()
        if chance < 0.1:
            return f"(SELECT {literal})::{type}"
        if chance < 0.2:
            return f"(CASE WHEN now() IS NOT NULL THEN {literal} END)"
        return literal

    def time(self, type: str, shift: int = 0, grain: int = 1) -> str:
        if type == "date" and self.chance(0.01):
            return self.operand(type, "'5874897-12-31'::date")
        time = self.period.operand() + shift
        if grain > 1:
            offset = self.period.offset()
            time = (time + offset) // grain * grain - offset
        return self.operand(type, self.values.time(type, time))

    def type_near(self, type: str) -> str:
        return type if self.chance(0.75) else self.pick(TIME_TYPES)

    def zone(self) -> str:
        zone = self.period.zone() if self.chance(0.9) else self.pick(["EST", "MSK", "+05:30"])
        return self.operand("text", f"'{zone}'::text")

    def local(self, time: str) -> str:
        chance = self.rng.random()
        if chance < 0.1:
            return f"{time}::timestamp"
        if chance < 0.2:
            return f"({time} AT TIME ZONE interval '{self.pick(['-03:30', '14:00', '200:00'])}')"
        return f"({time} AT TIME ZONE {self.zone()})"

    def time_of(self, relation: Relation) -> str:
        if relation.has_created_at and self.chance(0.7):
            return f"{relation.name}.created_at"
        return self.values.column.time_of(f"{relation.name}.{self.pick(['id'] * 19 + ['other'])}")

    def test(self, subject: str, operand: Callable[[], str]) -> str:
        if self.chance(0.25):
            between = self.pick(["BETWEEN", "BETWEEN SYMMETRIC", "NOT BETWEEN", "NOT BETWEEN"])
            return f"{subject} {between} {operand()} AND {operand()}"
        left, right = (subject, operand()) if self.chance(0.7) else (operand(), subject)
        return f"{left} {self.pick(OPERATORS)} {right}"

    def test_time(self, subject: str, type: str, shift: int = 0, grain: int = 1) -> str:
        return self.test(subject, lambda: self.time(self.type_near(type), shift, grain))

    # The forms. Each takes a relation, and the way in which its time is written.

    def comparison(self, relation: Relation, time: str) -> str:
        return self.test_time(time, "timestamptz")

    def on_id(self, relation: Relation, time: str) -> str:
        def id() -> str:
            return self.operand(self.values.column.type, self.values.any_id())

        if self.chance(0.15):
            ids = ", ".join(id() for _ in range(self.rng.randint(1, 3)))
            test = f"{self.pick(['=', '=', *INEQUALITIES])} {self.pick(['ANY', 'ANY', 'ALL'])}"
            array = f"ARRAY[{ids}]"

            # TimescaleDB overlooks a NULL under ALL or NOT ANY on any integer, even without ksid.
            if self.values.column.type == "bigint":
                array = f"array_remove({array}, NULL)"
            return f"{relation.name}.id {test} ({array})"
        return self.test(f"{relation.name}.id", id)

    def null_test(self, relation: Relation, time: str) -> str:
        return f"{time} IS {self.pick(['NULL', 'NULL', 'NOT NULL'])}"

    def in_list(self, relation: Relation, time: str) -> str:
        if self.chance(0.3):
            count = self.rng.randint(1, 5) if self.chance(0.9) else self.pick([16, 17, 100])
            items = ", ".join(self.time("timestamptz") for _ in range(count))
            return f"{time} {self.pick(['IN', 'IN', 'IN', 'NOT IN'])} ({items})"

        type, count = self.type_near("timestamptz"), self.pick(LIST_LENGTHS)
        if count < 5 and self.chance(0.3):
            array = f"ARRAY[{', '.join(self.time(type) for _ in range(count))}]::{type}[]"
        else:
            # With only a few different times, the first and the last are awkward ones too.
            times = [self.period.operand() for _ in range(self.pick([3, count]))]
            texts = [spell(self.pick(times), type) for _ in range(count)]
            items = ",".join("NULL" if self.chance(0.1) else text for text in texts)
            if count and self.chance(0.1):
                items = f"{{{items}}},{{{items}}}"
            array = self.operand(f"{type}[]", f"'{{{items}}}'::{type}[]")
        operator = self.pick(["= ANY"] * 8 + ["<> ALL", "= ALL", "< ANY", ">= ALL"])
        return f"{time} {operator} ({array})"

    def keyset(self, relation: Relation, time: str) -> str:
        name, at, type = relation.name, self.period.operand(), self.type_near("timestamptz")
        id = self.values.id(at) if self.chance(0.6) else self.values.any_id()
        pairs = [(time, self.operand(type, self.values.time(type, at)))]
        if self.chance(0.85):
            column = f"{name}.{self.pick(['id'] * 9 + ['other'])}"
            pairs.append((column, self.operand(self.values.column.type, id)))
        if len(pairs) == 1 or self.chance(0.15):
            pairs.append((f"{name}.n", str(self.rng.randrange(60))))
        if self.chance(0.15):
            pairs.insert(0, (f"{name}.tenant", self.values.tenant()))

        operator = self.pick(INEQUALITIES)
        if self.chance(0.1):
            (a, x), (b, y) = pairs[:2]
            return f"({a} {operator[0]} {x} OR {a} = {x} AND {b} {operator} {y})"
        rows = [f"({', '.join(side)})" for side in zip(*pairs)]
        return f" {operator} ".join(rows if self.chance(0.8) else rows[::-1])

    def in_range(self, relation: Relation, time: str) -> str:
        low, high = sorted([self.period.operand(), self.period.operand()])
        ends = self.pick(["[)", "[)", "[]", "(]", "()"])

        # TimescaleDB takes "empty range @> NULL" for false, with or without ksid.
        ends = "[]" if low == high and self.values.hypertables else ends
        literals = [self.values.time("timestamptz", t) for t in (low, high)]
        lower, upper = ("NULL::timestamptz" if self.chance(0.1) else t for t in literals)

        if self.joined:
            range = f"tstzrange({self.time('timestamptz')}, NULL, '{ends}')"
        elif self.chance(0.4):
            lower, upper = (self.operand("timestamptz", t) for t in (lower, upper))
            range = f"tstzrange({lower}, {upper}, '{ends}')"
        else:
            whole = f"tstzrange({lower}, {upper}, '{ends}')"
            range = self.operand("tstzrange", whole if self.chance(0.9) else "'empty'::tstzrange")
        if self.chance(0.05):
            range = f"multirange({range})"
        return self.pick([f"{time} <@ {range}", f"{range} @> {time}"])

    def lookup(self, relation: Relation, time: str) -> str:
        return spellings.lookup(self.values, relation.name, self.operand, self.joined)

    def date(self, relation: Relation, time: str) -> str:
        return self.test_time(self.pick([f"{time}::date", f"date({time})"]), "date")

    def at_zone(self, relation: Relation, time: str) -> str:
        local, chance = self.local(time), self.rng.random()
        if chance < 0.1:
            return self.test_time(f"({local} AT TIME ZONE {self.zone()})", "timestamptz")
        if chance < 0.5:
            return self.test_time(f"{local}::date", "date")
        return self.test_time(local, "timestamp")

    def truncation(self, relation: Relation, time: str) -> str:
        unit = self.operand("text", f"'{self.pick(UNITS.split())}'::text")
        chance = self.rng.random()
        zone = f", {self.zone()}" if chance < 0.3 else ""

        def truncate(argument: str) -> str:
            return f"date_trunc({unit}, {self.local(argument) if chance > 0.8 else argument}{zone})"

        if self.chance(0.3):
            return self.test(truncate(time), lambda: truncate(self.near_time()))
        if self.chance(0.1):
            return self.test_time(f"{truncate(time)}::date", "date")
        grain = self.pick([1, SECOND, HOUR, DAY, DAY])
        return self.test_time(truncate(time), "timestamptz", grain=grain)

    def epoch(self, relation: Relation, time: str) -> str:
        def number() -> str:
            at, type = self.period.operand(), self.pick(["numeric", "float8", "bigint"])
            text = str(at // SECOND) if type == "bigint" else self.values.seconds(at)
            if type != "bigint" and self.chance(0.2):
                text = self.pick([text + "4", text + "9", "NaN", "Infinity", "-Infinity", "1e30"])
            return self.operand(type, f"'{text}'::{type}")

        if self.chance(0.1):
            time = self.local(time)
        if self.chance(0.1):
            year = spell(self.period.change.at, "date")[:4]
            field, value = self.pick([("year", year), ("hour", "1")])
            return self.test(f"extract({field} FROM {time})", lambda: value)
        seconds = self.pick([f"extract(epoch FROM {time})", f"date_part('epoch', {time})"])
        return self.test(
            self.pick([seconds] * 8 + [f"floor({seconds})", f"{seconds}::int8"]), number
        )

    def shift(self, relation: Relation, time: str) -> str:
        text, length = self.pick(list(INTERVALS.items()))
        if self.may_overflow and self.chance(0.15):
            text = self.pick(HUGE_INTERVALS + ["infinity"] * (self.values.version >= 17))
        interval = self.operand("interval", f"interval '{text}'")
        sign = self.pick([1, -1])

        def shifted(argument: str) -> str:
            if sign < 0:
                return f"({argument} - {interval})"
            return self.pick([f"({argument} + {interval})", f"({interval} + {argument})"])

        if text in INTERVALS and self.chance(0.3):
            return self.test(shifted(time), lambda: shifted(self.near_time()))
        return self.test_time(shifted(time), "timestamptz", shift=sign * length)

    def age(self, relation: Relation, time: str) -> str:
        """now() differs between the two runs, so it must cancel out or be far from deciding."""
        joined, self.joined = self.joined, {}  # a column may hold an infinity
        origin = "now()" if self.chance(0.6) else self.operand("timestamptz", self.near_time())
        pattern = self.pick(["({1} - {0})"] * 3 + ["({0} - {1})"])

        def interval() -> str:
            if self.chance(0.3):
                lengths = [*INTERVALS, "500 years", "-500 years", *HUGE_INTERVALS]
                return self.operand("interval", f"interval '{self.pick(lengths)}'")
            nothing = self.pick(
                ["", " + interval '1 month -30 days'", " + interval '1 year -360 days'"]
            )
            return f"({pattern.format(self.near_time(), origin)}{nothing})"

        condition = self.test(pattern.format(time, origin), interval)
        self.joined = joined
        return condition

    def near_time(self) -> str:
        """A literal that is safe to compute with."""
        time = min(max(self.period.operand(), parse("1000-01-01")), LATEST // 4)
        return self.values.time("timestamptz", time)

    # Whole conditions

    def on_time(self, relation: Relation) -> str:
        form = self.favourite or self.pick(self.forms())
        self.forms_used.add(form)
        condition: str = getattr(self, form)(relation, self.time_of(relation))
        return condition

    def on_others(self, relation: Relation) -> str:
        name, chance = relation.name, self.rng.random()
        if chance < 0.45:
            operator = self.pick(["="] * 5 + INEQUALITIES)
            return f"{name}.tenant {operator} {self.operand('int', self.values.tenant())}"
        if chance < 0.65:
            return f"{name}.id IS NOT NULL"
        if chance < 0.8:
            return self.values.claim(f"{name}.id")
        if chance < 0.9:
            return f"{name}.id {self.pick(INEQUALITIES)} {self.values.any_id()}"
        return f"{name}.n % 3 = 0"

    def tree(self, relation: Relation, depth: int = 2) -> str:
        chance = self.rng.random()
        if depth == 0 or chance < 0.5:
            return self.on_time(relation)
        first = self.tree(relation, depth - 1)
        if chance < 0.56:
            return f"NOT ({first})"
        if chance < 0.6:
            return f"({first}) IS {self.pick(['NULL', 'NOT TRUE', 'FALSE', 'TRUE'])}"
        second = self.tree(relation, depth - 1) if self.chance(0.8) else self.on_others(relation)
        return f"({first} {self.pick(['AND', 'OR'])} {second})"

    def where(self, relation: Relation) -> str:
        tree = self.tree(relation)
        return f"{self.on_others(relation)} AND {tree}" if self.chance(0.35) else tree

    def join(self, relation: Relation, columns: dict[str, str]) -> str:
        """A condition whose operands are mostly the given columns."""
        self.joined, self.has_joined = columns, True
        condition = self.tree(relation, 1)
        self.joined = {}
        return condition
