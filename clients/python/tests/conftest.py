"""The tests reach a server with ksid through the PG* variables, and make their own databases."""

import subprocess
import sys
import uuid

import pytest


class Database:
    def __init__(self, name):
        self.name = name

    def sql(self, script):
        command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", self.name]
        return subprocess.check_output(command, input=script, text=True).splitlines()


@pytest.fixture
def empty():
    """A database without the extension."""
    database = Database(f"t{uuid.uuid4().hex}")
    Database("postgres").sql(f"CREATE DATABASE {database.name}")
    yield database
    Database("postgres").sql(f"DROP DATABASE {database.name} (FORCE)")


@pytest.fixture
def database(empty):
    empty.sql("CREATE EXTENSION ksid")
    return empty


@pytest.fixture
def tool(tmp_path):
    """Run a Python module in the test's folder, and return what it prints."""

    def run(*args):
        done = subprocess.run(
            [sys.executable, "-B", "-m", *args], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
