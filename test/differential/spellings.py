"""Random comparisons of a spelling of an ID with text: a public ID, a TypeID or a ULID.

A schema keeps to one or two spellings, so that its conditions, indexes and texts meet.
"""

from __future__ import annotations

from typing import Callable

from cluster import Session
from values import Values

PUBLIC = ["ksid_public_id('user', {})", "ksid_public_id('', {})"]
OF_UUID = ["typeid_from_uuid('user', {})", "typeid_from_uuid('', {})", "ulid_encode({})"]
NEAR_MISSES = ["upper({})", "lower({})", "({} || ' ')", "left({}, -1)", "substr({}, 6)"]
STRINGS = ["text"] * 5 + ["varchar", "bpchar", "name"]

# Part of each schema, since a repro runs in a new database.
KEY = """DO $$ BEGIN PERFORM ksid_create_public_id_key(sha256(''));
    EXCEPTION WHEN duplicate_object THEN END $$"""


def has_public_ids(db: Session) -> bool:
    query = """SELECT to_regproc('ksid_create_public_id_key') IS NOT NULL
                   AND current_setting('ssl_library') = 'OpenSSL'"""
    return bool(db.value(query))


def choose(values: Values, with_public_ids: bool) -> list[str]:
    type = values.column.type
    possible = PUBLIC * (with_public_ids and type in ("ulid", "uuid", "bigint"))
    possible += OF_UUID * (type in ("ulid", "uuid"))
    return values.rng.sample(possible, min(len(possible), values.rng.choice([1, 1, 2])))


def setup(values: Values) -> list[str]:
    """Gives table x a column of spellings, and perhaps indexes both sides of a comparison."""
    if not values.spellings:
        return []
    commands = [KEY] if set(values.spellings) & set(PUBLIC) else []
    commands.append("ALTER TABLE x ADD ref text")
    for k in range(1, 7):
        id = f"(SELECT id FROM a ORDER BY n LIMIT 1 OFFSET {values.rng.randrange(30)})"
        commands.append(f"UPDATE x SET ref = {text(values, id)} WHERE k = {k}")
    if values.chance(0.5):
        commands.append("CREATE INDEX ON x (ref)")
    if values.spellings[0] in OF_UUID and values.chance(0.3):
        commands.append(f"CREATE INDEX ON a ({values.spellings[0].format('id')})")
    return commands


def text(values: Values, id: str) -> str:
    spelled = values.rng.choice(values.spellings).format(id)
    return values.rng.choice(NEAR_MISSES).format(spelled) if values.chance(0.2) else spelled


def lookup(
    values: Values, name: str, operand: Callable[[str, str], str], joined: dict[str, str]
) -> str:
    """`operand` hides a value from the planner; `joined` has the columns of a join's other side."""
    pick, chance = values.rng.choice, values.chance
    type, spelling = pick(STRINGS), pick(values.spellings)
    subject = spelling.format(f"{name}.{pick(['id'] * 9 + ['other'])}")
    if chance(0.2):
        subject = subject.replace("'user'", operand("text", pick(["'user'"] * 4 + ["'org'"])))

    def literal() -> str:
        return f"{text(values, values.any_id())}::{type}"

    def item() -> str:
        if joined and chance(0.8):
            return "x.ref" if joined["timestamptz"] == "x.at" else text(values, "u.id")
        return operand(type, literal())

    if chance(0.55):
        sides = [subject, item()]
        values.rng.shuffle(sides)
        return f" {pick(['='] * 8 + ['<>', '>=', 'IS NOT DISTINCT FROM'])} ".join(sides)
    if chance(0.4):
        items = ", ".join(item() for _ in range(values.rng.randint(1, 5)))
        return f"{subject} {pick(['IN', 'IN', 'IN', 'NOT IN'])} ({items})"
    items = ", ".join(literal() for _ in range(pick([0, 1, 4, 12])))
    array = operand(f"{type}[]", f"ARRAY[{items}]::{type}[]")
    return f"{subject} {pick(['= ANY'] * 8 + ['= ALL', '<> ALL'])} ({array})"
