"""A random schema with its rows.

Tables a and b hold IDs, and each has a view and a barrier view. Table x holds times to join to.
"""

import spellings
from conditions import Conditions, Relation
from instants import DAY, HOUR, SECOND, spell
from values import TENANTS, Values

ROLE = "pg_read_all_data"  # any role that is subject to row security will do
LAYOUTS = ["plain"] * 5 + ["range"] * 3 + ["pair"] * 3 + ["list", "hash", "time"] + ["inherit"] * 2
LAYOUTS += ["many"]
MANY_PARTITIONS = 40
MAKE_HYPERTABLE = "SELECT create_hypertable"
INDEXES = [
    *["(id)"] * 3,
    *["(tenant, id)"] * 3,
    "(id DESC)",
    "(id NULLS FIRST)",
    "(id DESC NULLS LAST)",
    "(tenant DESC, id)",
    "(tenant, id DESC)",
    "(id, n)",
    "(id DESC, tenant)",
    "(other)",
    "(id) WHERE tenant = 1",
    "(id) WHERE {time} IS NOT NULL",
    "(tenant) WHERE {time} >= {instant}",
    "(({time}))",
    "(tenant, ({time}) DESC)",
    "({created_at})",
    "USING brin (id)",
    "USING hash (id)",
]


class Table:
    def __init__(self, name: str, values: Values, layout: str, rows: range) -> None:
        self.name, self.values, self.layout = name, values, layout
        self.rng, self.chance, self.column = values.rng, values.chance, values.column
        self.setup: list[str] = []
        self.children: list[str] = []
        self.defaults: list[str] = []

        self.domain = f"{name}_id" if self.chance(0.25) and layout != "hypertable" else None
        self.generated = self.choose_generated() if self.chance(0.5) else None
        self.is_secured = self.chance(0.15)

        self.create()
        self.fill(rows)
        self.constrain()
        self.index()
        self.protect()

    def choose_generated(self) -> str:
        """The definition of created_at, with a place for its expression."""
        built_in = self.column.time.startswith("uuid_extract") and not self.domain
        virtual = built_in and self.values.version >= 18 and self.chance(0.6)

        # A rounded time is not the time of the ID.
        type = "timestamptz" if self.chance(0.9) else "timestamptz(0)"
        return f"created_at {type} GENERATED ALWAYS AS ({{}}) {'VIRTUAL' if virtual else 'STORED'}"

    def columns(self, is_child: bool) -> str:
        columns = ["n int", "tenant int", f"id {self.domain or self.column.type}"]
        columns += [f"other {self.column.type}", "changed bool", "padding text"]
        if self.generated:
            # From 16 on, a child may compute the column in a way of its own.
            differs = is_child and self.values.version >= 16 and self.chance(0.05)
            time = self.column.time_of("other" if differs else "id")
            columns.append(self.generated.format(time))
        if self.chance(0.5):
            self.rng.shuffle(columns)
        return ", ".join(columns)

    def create(self) -> None:
        if self.domain:
            self.setup.append(f"CREATE DOMAIN {self.name}_base AS {self.column.type}")
            base = self.rng.choice([self.column.type, f"{self.name}_base"])
            self.setup.append(f"CREATE DOMAIN {self.domain} AS {base}")
        self.create_table(self.name, self.layout)

    def create_table(self, name: str, layout: str) -> None:
        key, bounds = self.partitioning(layout)
        clause = f" PARTITION BY {key}" if key else ""
        self.setup.append(f"CREATE TABLE {name} ({self.columns(name != self.name)}){clause}")

        for number, bound in enumerate(bounds, 1):
            child = f"{name}_{number}"
            divided = name == self.name and key and self.chance(0.12)
            self.create_table(child, self.rng.choice(["range", "list"]) if divided else "plain")
            self.children.append(child)
            if key:
                self.setup.append(f"ALTER TABLE {name} ATTACH PARTITION {child} {bound}")
            else:
                self.setup.append(f"ALTER TABLE {child} INHERIT {name}")
            if bound == "DEFAULT":
                self.defaults.append(child)

    def partitioning(self, layout: str) -> tuple[str, list[str]]:
        """The partition key, and the bound of each child."""
        rng = self.rng
        if layout in ("plain", "inherit", "hypertable"):
            return "", ["", ""] if layout == "inherit" else []
        if layout == "hash":
            return "HASH (id)", [f"FOR VALUES WITH (MODULUS 2, REMAINDER {r})" for r in (0, 1)]
        if layout == "list" and self.chance(0.7):
            return "LIST (tenant)", ["FOR VALUES IN (0, 3)", "FOR VALUES IN (1)", "DEFAULT"]

        # Bounds fall between ticks, or within one.
        count = MANY_PARTITIONS if layout == "many" else rng.randint(2, 4)
        times = self.values.period.boundaries(count)
        points = [self.values.id_at(time, rng.choice(["min", "min", "max"])) for time in times]
        if layout == "list":
            return "LIST (id)", [f"FOR VALUES IN ({', '.join(points)})", "DEFAULT"]

        key, lowest, highest = "id", "MINVALUE", "MAXVALUE"
        if layout == "time":
            key = f"({self.column.time_of('id')})"
            points = [self.values.time("timestamptz", time) for time in times]
        if layout == "pair":
            key, lowest, highest = "tenant, id", "MINVALUE, MINVALUE", "MAXVALUE, MAXVALUE"
            ids, tenants = ["MINVALUE", *points, "MAXVALUE"], TENANTS[: rng.randint(2, 4)]
            pairs = [f"{tenant}, {id}" for tenant in tenants for id in ids]
            last = [len(pairs) - 1] if self.chance(0.7) else []
            chosen = {*rng.sample(range(len(pairs)), len(points)), *last}
            points = [pairs[place] for place in sorted(chosen)]

        points = [lowest] * self.chance(0.3) + points + [highest] * self.chance(0.3)
        ranges = [f"FOR VALUES FROM ({a}) TO ({b})" for a, b in zip(points, points[1:])]
        return f"RANGE ({key})", [r for r in ranges if self.chance(0.9)] + ["DEFAULT"]

    def fill(self, rows: range) -> None:
        values = self.values
        targets = [self.name, *self.children] if self.layout == "inherit" else [self.name]
        for n in rows:
            self.setup.append(
                f"INSERT INTO {self.rng.choice(targets)} (n, tenant, id, other)"
                f" VALUES ({n}, {values.tenant()}, {values.any_id()}, {values.any_id()})"
            )

        # Enough pages for a bad plan to show. These come in order, as IDs do.
        if self.name == "a" and self.layout != "hypertable" and self.chance(0.08):
            start = spell(values.period.change.at - DAY, "timestamptz")
            id = values.column.call("min", f"timestamptz '{start}' + n * interval '3 min'")
            self.setup.append(
                f"INSERT INTO {self.name} (n, tenant, id, padding) SELECT n + 100, n % 5,"
                f" {id}::{values.column.type}, repeat('x', 800) FROM generate_series(1, 1000) n"
            )

        # Partitions can be scanned one after another in order only if there is no default.
        if self.chance(0.4):
            for child in self.defaults:
                self.setup.append(f"DROP TABLE {child}")
                self.children = [c for c in self.children if not c.startswith(child)]

    def constrain(self) -> None:
        """Only the rows that a constraint really forbids are deleted."""
        rng, table = self.rng, self.name
        if self.chance(0.3):
            self.setup.append(f"DELETE FROM {table} WHERE id IS NULL")
            self.setup.append(f"ALTER TABLE {table} ALTER id SET NOT NULL")
        if self.chance(0.3):
            return

        claim = self.values.claim("{0}")
        options = [""] * 5 + [" NOT VALID"]
        if self.domain and self.chance(0.6):
            target = f"DOMAIN {rng.choice([self.domain, self.domain, table + '_base'])}"
            check = claim.format("VALUE")
        else:
            if self.children and self.chance(0.2):
                table = rng.choice(self.children)
            if self.chance(0.1):
                claim = rng.choice([claim.format("other"), f"{claim} OR tenant = 1"])
            target, check = f"TABLE {table}", claim.format("id")
            options += [" NO INHERIT"] * {"inherit": 4, "plain": 1}.get(self.layout, 0)
            options += [" NOT ENFORCED"] * (self.values.version >= 18)

        # Moving rows into chunks checks them all.
        option = rng.choice(options) if self.layout != "hypertable" else ""
        if option in ("", " NO INHERIT"):
            only = "ONLY " if option else ""
            # Some servers would wrongly prune a DEFAULT partition, and leave its rows.
            self.setup += [
                "SET enable_partition_pruning = off",
                f"DELETE FROM {only}{table} WHERE NOT ({claim.format('id')})",
                "RESET enable_partition_pruning",
            ]
        self.setup.append(f"ALTER {target} ADD CHECK ({check}){option}")

    def index(self) -> None:
        rng, table = self.rng, self.name
        stored = self.generated and self.generated.endswith("STORED")
        words = {
            "time": self.column.time_of("id"),
            "instant": self.values.time("timestamptz", self.values.period.instant()),
            "created_at": "created_at" if stored else "id",
        }
        if self.layout == "plain":
            self.setup.append(f"CREATE UNIQUE INDEX ON {table} (n)")
        if self.layout == "plain" and self.chance(0.3):
            self.setup.append(
                f"DELETE FROM {table} t USING {table} u WHERE t.id = u.id AND t.n > u.n"
            )
            self.setup.append(f"CREATE UNIQUE INDEX ON {table} (id)")

        for index in ["(id)"] * self.chance(0.5) + rng.sample(INDEXES, rng.randint(1, 2)):
            targets = [table, *self.children] if self.layout == "inherit" else [table]
            if self.children and self.chance(0.15):
                targets = [rng.choice(self.children)]
            if "brin" not in index or not self.domain:  # no operator class accepts the domain
                self.setup += [f"CREATE INDEX ON {t} {index.format(**words)}" for t in targets]
        if self.layout == "hypertable":
            self.make_hypertable()
        if self.chance(0.7):
            self.setup.append(f"ANALYZE {table}")

    def make_hypertable(self) -> None:
        """Many rows are on the hour, and so in the first tick of a chunk or the last."""
        column, table, at = self.column, self.name, self.values.period.change.at
        reader = f"{column.format if column.type in ('uuid', 'bigint') else column.type}_timestamp"
        time = column.time_of("id") if column.type == "bigint" else f"{reader}(id)"
        dimension = f"interval '1 {self.rng.choice(['hour', 'hour', 'day', 'minute'])}'"
        if column.type == "bigint":
            dimension = " - ".join(self.values.id_at(t, "min") for t in (at + HOUR, at))
        elif reader != "uuidv7_timestamp" or self.chance(0.5):
            dimension += f", partition_func => '{reader}'"
        self.setup += [
            f"DELETE FROM {table} WHERE ({time} BETWEEN '1600-01-01' AND '9000-01-01') IS NOT TRUE",
            f"ALTER TABLE {table} ALTER id SET NOT NULL",
            f"{MAKE_HYPERTABLE}('{table}', by_range('id', {dimension}),"
            " migrate_data => true, create_default_indexes => false)",
        ]

    def protect(self) -> None:
        table, relation = self.name, Relation(self.name, bool(self.generated))
        select = f"SELECT n, tenant, id, other, {self.column.time_of('id')} AS created_at"
        self.setup += [
            f"CREATE VIEW {table}_view AS {select} FROM {table}",
            f"CREATE VIEW {table}_barrier WITH (security_barrier) AS {select} FROM {table}"
            f" WHERE {self.lenient(relation)}",
        ]
        if self.is_secured:
            self.setup.append(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
            for number in range(self.rng.randint(1, 2)):
                self.setup.append(
                    f"CREATE POLICY p{number} ON {table} USING ({self.lenient(relation)})"
                )

    def lenient(self, relation: Relation) -> str:
        """A condition that many rows pass, since it applies to every statement."""
        conditions = Conditions(self.values)
        if self.chance(0.5):
            return f"{conditions.tree(relation, 1)} OR n % 2 = 0"
        start = sorted(self.values.period.moments)[3] - SECOND
        return f"{conditions.time_of(relation)} >= '{spell(start, 'timestamptz')}'"


def analyzed(setup: list[str]) -> list[str]:
    """The same schema with statistics, which only its owner can gather."""
    return [*setup, "RESET ROLE", "ANALYZE a, b", *(c for c in setup if c.startswith("SET ROLE"))]


class Schema:
    def __init__(self, values: Values) -> None:
        rng = values.rng
        self.values = values
        layout = "hypertable" if values.hypertables else rng.choice(LAYOUTS)
        self.a = Table("a", values, layout, range(60))
        self.b = Table("b", values, rng.choice(["plain", self.a.layout]), range(50, 70))

        self.setup = [*self.a.setup, *self.b.setup, *self.times()]
        self.setup += spellings.setup(values)
        self.setup += ["VACUUM a, b"] * values.chance(0.5)  # for index-only scans
        if self.a.is_secured or self.b.is_secured:
            self.setup += [f"GRANT ALL ON ALL TABLES IN SCHEMA trial TO {ROLE}", f"SET ROLE {ROLE}"]

    def times(self) -> list[str]:
        values = self.values
        setup = [
            "CREATE TABLE x (k int PRIMARY KEY, tenant int,"
            " at timestamptz, clock timestamp, day date, seconds numeric)",
            "INSERT INTO x (k) VALUES (0)",
        ]
        for k in range(1, 7):
            at = values.period.operand()
            times = ", ".join(values.time(t, at) for t in ("timestamptz", "timestamp", "date"))
            setup.append(
                f"INSERT INTO x VALUES ({k}, {values.tenant()}, {times}, {values.seconds(at)})"
            )
        return setup + ["CREATE INDEX ON x (at)"] * values.chance(0.3) + ["ANALYZE x"]
