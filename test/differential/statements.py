"""Random statements on a schema. SQL must fix the result of each, up to the order of ties."""

from __future__ import annotations

from dataclasses import dataclass, field

from conditions import TIME_COLUMNS, Conditions, Relation
from schema import Schema, Table

# The names of methods below, and how often each should be chosen.
SHAPES = {
    "bare": 10,
    "scan": 10,
    "pruned": 8,
    "join": 9,
    "join_on_time": 4,
    "subquery": 6,
    "extremes": 10,
    "ordered": 20,
    "lateral": 4,
    "window": 4,
    "distinct": 3,
    "grouped": 4,
    "covered": 5,
    "set_operation": 2,
    "change": 5,
}

# Settings that steer the planner to the plans of large tables, and the chance of each.
SETTINGS = {
    "enable_seqscan = off": 0.6,
    "enable_bitmapscan = off": 0.3,
    "enable_sort = off": 0.4,
    "enable_incremental_sort = off": 0.05,
    "enable_hashagg = off": 0.3,
    "enable_hashjoin = off": 0.3,
    "enable_nestloop = off": 0.1,
    "enable_partitionwise_join = on": 0.1,
    "enable_partitionwise_aggregate = on": 0.1,
    "constraint_exclusion = on": 0.1,
}
PARALLEL = ["max_parallel_workers_per_gather = 1", "parallel_setup_cost = 0"]
PARALLEL += ["parallel_tuple_cost = 0", "min_parallel_table_scan_size = 0"]
PARALLEL += ["min_parallel_index_scan_size = 0"]

JOINED = "time in a join"
TWO_EXTREMES = "two extremes"
LATERAL = "lateral"

DIRECTIONS = ["", "", "", " DESC", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
JOINS = ["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN"]
X = {type: f"x.{column}" for type, column in TIME_COLUMNS.items()}


@dataclass
class Statement:
    sql: str = ""
    features: set[str] = field(default_factory=set)
    settings: list[str] = field(default_factory=list)
    check: str = ""  # a query that shows what a statement without RETURNING did

    # The rows are in the order of so many leading columns. LIMIT or OFFSET may cut a tie.
    sort_keys: int = 0
    is_cut: bool = False

    # A prepared statement's types and values, and the time zone in which it is planned.
    parameters: list[tuple[str, str]] | None = None
    planned_in: str = ""


class Writer:
    """Writes one statement."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.values, self.rng = schema, schema.values, schema.values.rng
        self.chance, self.pick = self.values.chance, self.rng.choice
        self.conditions = Conditions(self.values, prepared=self.chance(0.25))
        self.statement = Statement()

    def write(self) -> Statement:
        statement, period = self.statement, self.values.period
        (shape,) = self.rng.choices(list(SHAPES), list(SHAPES.values()))
        statement.sql = getattr(self, shape)()
        statement.features.add(shape)
        if self.conditions.has_joined or shape in ("join_on_time", "subquery"):
            statement.features.add(JOINED)
        if len(self.conditions.forms_used) == 1 and shape in ("bare", "scan"):
            statement.features |= self.conditions.forms_used

        statement.settings += [f"timezone = '{period.zone()}'"]
        statement.settings += [s for s, chance in SETTINGS.items() if self.chance(chance)]
        if self.chance(0.015):  # a worker takes as long to start as several statements
            statement.settings += PARALLEL
            statement.features.add("parallel")
        if self.conditions.prepared:
            statement.parameters = self.conditions.parameters
            statement.features.add("prepared")
            if self.chance(0.85):
                statement.settings.append("plan_cache_mode = force_generic_plan")
            if self.chance(0.4):
                statement.planned_in = self.pick(["UTC", "Pacific/Kiritimati", "Etc/GMT+12"])
        return statement

    # Parts

    def table(self) -> Table:
        return self.schema.a if self.chance(0.8) else self.schema.b

    def select(self, table: Table, where: float) -> str:
        """A query with the columns of a relation."""
        inner = Relation("i", bool(table.generated))
        time = self.conditions.time_of(inner)
        sql = f"SELECT i.n, i.tenant, i.id, i.other, {time} AS created_at FROM {table.name} i"
        if self.chance(0.25):
            self.statement.features.add("removable join")
            on = f" AND {self.conditions.on_time(inner)}" if self.chance(0.3) else ""
            sql += self.pick(
                [f" LEFT JOIN x r ON r.k = i.n{on}"] * 2
                + [f" LEFT JOIN b r ON r.n = i.n{on}", f" JOIN {table.name} r ON r.n = i.n{on}"]
            )
        return sql + self.filter(inner, where)

    def source(self, alias: str, table: Table | None = None) -> tuple[str, Relation]:
        """An item for FROM."""
        table, chance = table or self.table(), self.rng.random()
        name, generated = table.name, bool(table.generated)
        if chance < 0.55:
            only = "ONLY " if table.layout == "inherit" and self.chance(0.2) else ""
            return f"{only}{name} {alias}", Relation(alias, generated)
        if chance < 0.68:
            return f"{name}_{self.pick(['view', 'view', 'barrier'])} {alias}", Relation(alias, True)
        if chance < 0.76:
            # Here even a column that cannot be NULL is.
            on = self.pick(["i.n = x.k * 12", "i.tenant = x.k"])
            join = f"x {self.pick(['LEFT', 'LEFT', 'FULL'])} JOIN {name} i ON {on}"
            return f"(SELECT i.* FROM {join}) {alias}", Relation(alias, generated)

        sql = self.select(table, 0.25)
        if chance < 0.86:
            sql += f" UNION ALL {self.select(self.table(), 0.1)}"
        elif chance < 0.89:
            sql = f"WITH w AS {self.pick(['', 'MATERIALIZED '])}({sql}) TABLE w"
        elif chance < 0.92:
            sql += self.pick([" OFFSET 0", " ORDER BY id", " ORDER BY created_at DESC"])
        return f"({sql}) {alias}", Relation(alias, True)

    def filter(self, relation: Relation, chance: float) -> str:
        if self.chance(chance):
            return f" WHERE {self.conditions.where(relation)}"
        return f" WHERE {self.conditions.on_others(relation)}" if self.chance(chance) else ""

    def order(self, relation: Relation) -> tuple[list[str], str]:
        """Sort keys that include the time, and their text for ORDER BY."""
        name, time = relation.name, self.conditions.time_of(relation)
        if not self.values.has_far_rows and self.chance(0.04):
            time = self.pick([f"{time}::date", f"date_trunc('hour', {time})", f"{time}::timestamp"])
        before = self.pick([""] * 8 + ["tenant", "tenant", "id"]).split()
        after = self.pick([""] * 4 + ["id"] * 3 + ["n", "id n", "tenant id", "other"]).split()
        keys = [*(f"{name}.{c}" for c in before), time, *(f"{name}.{c}" for c in after)]

        usual = self.pick(DIRECTIONS)
        items = [key + (usual if self.chance(0.8) else self.pick(DIRECTIONS)) for key in keys]
        return keys, ", ".join(items)

    def limit(self) -> str:
        count = self.pick([1, 2, 3, 5, 10, 25])
        return f" LIMIT {count}" + (f" OFFSET {self.pick([1, 4])}" if self.chance(0.15) else "")

    # The shapes

    def bare(self) -> str:
        """Without the rewrite every row meets the condition, so here it may overflow."""
        table = self.table()
        self.conditions.may_overflow = not table.is_secured
        self.conditions.favourite = None
        if self.conditions.may_overflow:
            self.statement.features.add("may overflow")
        condition = self.conditions.on_time(Relation("t", bool(table.generated)))
        return f"SELECT t.n FROM {table.name} t WHERE {condition}"

    def scan(self) -> str:
        source, t = self.source("t")
        return f"SELECT t.n FROM {source} WHERE {self.conditions.where(t)}"

    def pruned(self) -> str:
        """Conditions on every column of a partition key, which reach the server's rarer code."""
        table = self.table()
        t = Relation("t", bool(table.generated))
        first = self.pick([f"t.tenant = {self.values.tenant()}", "t.id IS NOT NULL"])
        arms = [self.conditions.on_time(t) for _ in range(self.rng.randint(1, 2))]
        return f"SELECT t.n FROM {table.name} t WHERE {first} AND ({' OR '.join(arms)})"

    def join(self) -> str:
        source, t = self.source("t")
        if self.chance(0.7):
            other, columns, key = "x", X, "x.k"
        else:
            other, u = self.source("u", self.schema.b)
            columns, key = {"timestamptz": self.conditions.time_of(u)}, "u.n"

        kind, on = self.pick([*JOINS, "FULL JOIN"]), self.conditions.join(t, columns)
        if kind == "FULL JOIN" or self.chance(0.3):
            on = f"t.tenant = {key} % 5 AND {on}"
        left, right = self.rng.sample([source, other], 2)
        sql = f"SELECT t.n, {key} FROM {left} {kind} {right} ON {on}"
        if self.chance(0.15):
            sql += f" {self.pick(JOINS)} x y ON y.k = t.tenant AND {self.conditions.tree(t, 1)}"
        return sql + self.filter(t, 0.3)

    def join_on_time(self) -> str:
        (left, t), (right, u) = self.source("t"), self.source("u")
        time, other_time = self.conditions.time_of(t), self.conditions.time_of(u)
        if self.chance(0.7):
            self.statement.settings += ["enable_hashjoin = off", "enable_nestloop = off"]
        on = self.pick([f"{time} = {other_time}"] * 3 + ["t.id = u.id"])
        on += self.pick(["", "", "", " AND t.tenant = u.tenant", " AND t.id = u.id"])
        if self.values.hypertables and "t.id = u.id" in on:
            # 2.31 can feed a merge join its chunks backwards, on any type of column.
            self.statement.settings.append("timescaledb.enable_ordered_append = off")
        kind = self.pick([*JOINS, "FULL JOIN"])
        return self.sorted(t, "t.n, u.n", f"{left} {kind} {right} ON {on}{self.filter(t, 0.3)}")

    def subquery(self) -> str:
        source, t = self.source("t")
        if self.chance(0.2):
            test = f"{self.conditions.time_of(t)} {self.pick(['IN', 'IN', 'NOT IN', '< ANY'])}"
            return f"SELECT t.n FROM {source} WHERE {test} (SELECT at FROM x WHERE k > 0)"
        on = self.conditions.join(t, X)
        exists = self.pick(["EXISTS", "NOT EXISTS"])
        return self.pick(
            [
                f"SELECT x.k FROM x WHERE {exists} (SELECT FROM {source} WHERE {on})",
                f"SELECT t.n FROM {source} WHERE {exists} (SELECT FROM x WHERE {on})",
                f"SELECT x.k FROM x WHERE x.tenant IN (SELECT t.tenant FROM {source} WHERE {on})",
                f"SELECT x.k, (SELECT sum(t.n) FROM {source} WHERE {on}) FROM x",
            ]
        )

    def extremes(self) -> str:
        source, t = self.source("t")
        subjects = [self.conditions.time_of(t)] * 2 + ["t.id"] * (self.values.column.type != "uuid")
        calls = [f"{self.pick(['min', 'max'])}({self.pick(subjects)})" for _ in range(2)]
        calls = self.pick([calls[:1], calls[:1], calls, [f"{calls[0]} FILTER (WHERE t.n > 9)"]])
        if len(calls) > 1:
            self.statement.features.add(TWO_EXTREMES)
        select = f"SELECT {', '.join(calls)} FROM {source}"
        if self.chance(0.1):
            self.statement.features.add(LATERAL)
            return f"SELECT x.k, s.* FROM x, LATERAL ({select} WHERE t.tenant = x.tenant) s"
        return select + self.filter(t, 0.6) + (" GROUP BY t.tenant" if self.chance(0.05) else "")

    def sorted(self, relation: Relation, columns: str, source: str) -> str:
        keys, order = self.order(relation)
        self.statement.sort_keys = len(keys)

        # Cast to text, a key is no longer in the select list as it is in ORDER BY.
        shown = ", ".join(key + self.pick(["", "::text"]) for key in keys)
        sql = f"SELECT {shown}, {columns} FROM {source} ORDER BY {order}"
        if self.chance(0.15):
            return f"{sql} FETCH FIRST {self.pick([1, 3, 10])} ROWS WITH TIES"
        self.statement.is_cut = self.chance(0.6)
        return sql + (self.limit() if self.statement.is_cut else "")

    def ordered(self) -> str:
        source, t = self.source("t")
        if self.chance(0.15):
            join = f" {self.pick(JOINS)} x ON x.k = t.tenant"
            source = self.pick([source + join, f"x LEFT JOIN {source} ON t.n = x.k * 12"])
        columns = "t.n" if self.chance(0.95) else "t.n, generate_series(1, 2)"
        return self.sorted(t, columns, source + self.filter(t, 0.45))

    def lateral(self) -> str:
        source, t = self.source("t")
        keys, order = self.order(t)
        on = "t.tenant = x.tenant" if self.chance(0.6) else self.conditions.join(t, X)
        newest = f"SELECT {', '.join(keys)} FROM {source} WHERE {on} ORDER BY {order}{self.limit()}"
        return f"SELECT x.k, s.* FROM x {self.pick(JOINS[:3])} LATERAL ({newest}) s ON true"

    def window(self) -> str:
        source, t = self.source("t")
        keys, order = self.order(t)
        over = self.pick(["", "", "PARTITION BY t.tenant "]) + f"ORDER BY {order}"
        if self.chance(0.2):
            columns = f"{', '.join(keys)}, row_number() OVER (ORDER BY {order})"
        else:
            calls = [f"rank() OVER ({over})", f"dense_rank() OVER ({over})"]
            calls += [f"sum(t.n) OVER ({over})", f"sum(t.n) OVER ({over} GROUPS 1 PRECEDING)"]
            calls += [f"sum(t.n) OVER (PARTITION BY {self.conditions.time_of(t)})"]
            columns = ", ".join(["t.n", *self.rng.sample(calls, self.rng.randint(1, 2))])
            if self.chance(0.3):
                return self.sorted(t, columns, source + self.filter(t, 0.3))
        return f"SELECT {columns} FROM {source}{self.filter(t, 0.3)}"

    def distinct(self) -> str:
        source, t = self.source("t")
        keys, order = self.order(t)
        self.statement.sort_keys = len(keys)
        on = f"ON ({', '.join(keys[: self.rng.randint(1, 2)])}) " if self.chance(0.7) else ""
        rows = source + self.filter(t, 0.3)
        return f"SELECT DISTINCT {on}{', '.join(keys)} FROM {rows} ORDER BY {order}"

    def grouped(self) -> str:
        source, t = self.source("t")
        keys, order = self.order(t)
        columns, rows = ", ".join(keys), source + self.filter(t, 0.3)
        if self.chance(0.2):
            return f"SELECT array_agg(ROW({columns}) ORDER BY {order}) FROM {rows}"

        groups = columns if self.chance(0.75) else f"ROLLUP ({columns})"
        sql = f"SELECT {columns}, sum(t.n) FROM {rows} GROUP BY {groups}"
        times = [key for key in keys if key in (self.values.column.time_of("t.id"), "t.created_at")]
        if times and self.chance(0.3):
            sql += f" HAVING {self.conditions.comparison(t, times[0])}"

        # Before 18 the server does not sort by a column that WHERE fixes, though ROLLUP adds NULLs.
        missorted = self.values.version < 18 and groups != columns and "tenant = " in rows
        if self.chance(0.6) and not missorted:
            self.statement.sort_keys = len(keys)
            sql += f" ORDER BY {order}"
        return sql

    def covered(self) -> str:
        """It reads only what an index on the ID can give."""
        source, t = self.source("t")
        time = self.conditions.time_of(t)
        where = f" WHERE {self.conditions.tree(t, 1)}" * self.chance(0.8)
        if self.chance(0.25):
            join = f"{self.pick(JOINS)} x ON {self.conditions.join(t, X)}"
            return f"SELECT {time}, x.k FROM {source} {join}{where}"
        self.statement.sort_keys = int(self.chance(0.5))
        tail = self.pick(["", " GROUP BY 1, 2"]) + " ORDER BY 1" * self.statement.sort_keys
        return (
            f"SELECT {time}, {self.pick(['t.id', 't.tenant', '1 + 1'])} FROM {source}{where}{tail}"
        )

    def set_operation(self) -> str:
        arms = [
            f"SELECT {self.conditions.time_of(t)}, t.id FROM {source}{self.filter(t, 0.4)}"
            for source, t in (self.source("t"), self.source("t"))
        ]
        operator = self.pick(["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT ALL"])
        self.statement.sort_keys, self.statement.is_cut = 1, True
        return f" {operator} ".join(arms) + f" ORDER BY 1{self.pick(DIRECTIONS)}{self.limit()}"

    def change(self) -> str:
        table, conditions, chance = self.table(), self.conditions, self.rng.random()
        t, target = Relation("t", bool(table.generated)), f"{table.name} t"
        if chance < 0.15 and self.values.version >= 15:
            self.statement.check = f"SELECT n FROM {table.name} WHERE changed"
            return (
                f"MERGE INTO {target} USING x ON x.k = t.tenant AND {conditions.join(t, X)}"
                f" WHEN MATCHED AND {conditions.tree(t, 0)} THEN UPDATE SET changed = true"
            )
        if chance < 0.3:
            oldest = f"SELECT t.n FROM {target} ORDER BY {self.order(t)[1]}, t.n LIMIT 5 FOR UPDATE"

            # With IN, a plan may run the subquery again and find the rows after those deleted.
            return f"DELETE FROM {table.name} WHERE n = ANY (ARRAY({oldest})) RETURNING n"

        joined = self.chance(0.3)
        where = f"WHERE {conditions.join(t, X) if joined else conditions.where(t)} RETURNING t.n"
        if chance < 0.6:
            return f"DELETE FROM {target} {'USING x ' * joined}{where}"
        column = self.pick(["changed = true"] * 3 + ["tenant = 1"])
        return f"UPDATE {target} SET {column} {'FROM x ' * joined}{where}, {conditions.time_of(t)}"
