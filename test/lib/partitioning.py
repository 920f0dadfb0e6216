"""Short ways for tests to call the partition functions. Arguments are SQL text."""

from cluster import Row, Session, wait_until

WEEK = "'2024-01-01', '2024-01-08', '1 day'"


def partitioned(db: Session, key: str = "ulid", table: str = "t") -> None:
    db.rows(f"CREATE TABLE {table} (id {key}, n int) PARTITION BY RANGE (id)")


def create(db: Session, arguments: str) -> list[str]:
    return db.column(f"SELECT ksid_create_partitions({arguments})::text")


def drop(db: Session, arguments: str) -> list[str]:
    return db.column(f"SELECT ksid_drop_partitions({arguments})")


def listing(db: Session, arguments: str = "'t'") -> list[Row]:
    columns = "partition::text, starts_at::text, ends_at::text"
    return db.rows(f"SELECT {columns} FROM ksid_partitions({arguments})")


def names(db: Session, arguments: str = "'t'") -> list[str]:
    return [name for name, _, _ in listing(db, arguments)]


def notices(db: Session) -> list[str]:
    """A list to which each later notice or warning is added, with its detail."""
    found: list[str] = []
    db.connection.add_notice_handler(
        lambda notice: found.append(f"{notice.message_primary}: {notice.message_detail}")
    )
    return found


def wait_until_blocked(db: Session, waiter: Session) -> None:
    """Until it waits for a transaction to end, and so is in no table's queue."""
    waits = "SELECT 1 FROM pg_locks WHERE pid = %s AND locktype = 'virtualxid' AND NOT granted"
    wait_until(lambda: db.rows(waits, waiter.connection.info.backend_pid), "a wait for a lock")
