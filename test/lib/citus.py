"""A Citus cluster of throw-away servers, which reach each other by their private sockets."""

from __future__ import annotations

import contextlib
from typing import Optional

from cluster import Cluster, Row, Session

DATABASE = "app"
PORT = 5432

SETTINGS: dict[str, object] = {
    "shared_preload_libraries": "citus",
    "citus.enable_statistics_collection": "off",
    "citus.shard_count": 6,
    "wal_level": "logical",
    "jit": "off",
}


class CitusCluster:
    """A coordinator, and the workers that add_worker() gives it."""

    def __init__(self, settings: Optional[dict[str, object]] = None) -> None:
        self.stack = contextlib.ExitStack()
        self.workers: list[Cluster] = []
        self.coordinator = self.new_server(settings)
        self.sql("CREATE EXTENSION ksid")

    def __enter__(self) -> CitusCluster:
        return self

    def __exit__(self, *exception: object) -> None:
        logs = "".join(server.log.read_text(errors="replace") for server in self.servers)
        self.stack.close()
        assert "terminated by signal" not in logs

    @property
    def servers(self) -> list[Cluster]:
        return [self.coordinator, *self.workers]

    def new_server(self, settings: Optional[dict[str, object]] = None) -> Cluster:
        server = Cluster({**SETTINGS, **(settings or {})})
        server.configure({"citus.local_hostname": server.dir})
        self.stack.enter_context(server)
        server.sql(f"CREATE DATABASE {DATABASE}")
        server.sql("CREATE EXTENSION citus", dbname=DATABASE)
        return server

    def add_worker(self, worker: Optional[Cluster] = None) -> Cluster:
        """Add a server from new_server(), or else one with no setting of ksid's."""
        if not self.workers:
            self.sql("SELECT citus_set_coordinator_host(%s, %s)", str(self.coordinator.dir), PORT)
        worker = worker or self.new_server()
        self.sql("SELECT citus_add_node(%s, %s)", str(worker.dir), PORT)
        self.workers.append(worker)
        return worker

    def connect(self, user: str = "postgres") -> Session:
        return self.coordinator.connect(DATABASE, user)

    def sql(self, sql: str, *params: object) -> list[Row]:
        """Run on a new connection to the coordinator, and so on new ones to the workers."""
        return self.coordinator.sql(sql, *params, dbname=DATABASE)
