"""Real databases to run exported SQL on. The servers are the tests' own, and listen on this machine alone."""

import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from datetime import datetime
from decimal import Decimal

import duckdb
import psycopg
import pymysql
import pytest


@pytest.fixture(scope="module")
def postgresql():
    """A server of the test's own, on loopback."""
    path = os.pathsep.join([*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])
    if (initdb := shutil.which("initdb", path=path)) is None:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [os.path.join(os.path.dirname(initdb), program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "--wait", "start")
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="tester", dbname="postgres", autocommit=True
            ) as server:
                yield server
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


@pytest.fixture(params=["duckdb", "sqlite", "postgresql"])
def database(request):
    """Its dialect, and a function that says what an expression gives on some rows."""
    name = request.param
    connect = {"duckdb": duckdb.connect, "sqlite": lambda: sqlite3.connect(":memory:")}
    connection = connect[name]() if name in connect else request.getfixturevalue("postgresql")
    if name != "sqlite":
        connection.execute("SET TimeZone = 'America/New_York'")

    def bound(cell):
        return str(cell) if name == "sqlite" and isinstance(cell, datetime | Decimal) else cell

    def select(sql, types, rows):
        connection.execute("DROP TABLE IF EXISTS t")
        declared = ", ".join('"' + column.replace('"', '""') + f'" {kind}' for column, kind in types.items())
        connection.execute(f"CREATE TABLE t ({declared}, place INTEGER)")
        slots = ", ".join(["%s" if name == "postgresql" else "?"] * (len(types) + 1))
        for place, row in enumerate(rows):
            connection.execute(f"INSERT INTO t VALUES ({slots})", [*(bound(row[column]) for column in types), place])
        return [answer for (answer,) in connection.execute(f"SELECT {sql} FROM t ORDER BY place").fetchall()]

    return name, select


@pytest.fixture(scope="module")
def mariadb():
    """A cursor on a server that has only a socket file."""
    path = os.pathsep.join(["/usr/sbin", os.environ["PATH"]])
    if (server := shutil.which("mariadbd", path=path)) is None:
        pytest.skip("MariaDB is not installed")
    with tempfile.TemporaryDirectory() as folder:
        address = os.path.join(folder, "socket")
        flags = [f"--datadir={folder}", f"--socket={address}", "--skip-networking", "--skip-grant-tables"]
        flags += ["--user=root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        with subprocess.Popen([server, "--no-defaults", *flags], stderr=subprocess.DEVNULL) as process:
            try:
                while not os.path.exists(address) and process.poll() is None:
                    time.sleep(0.05)
                with pymysql.connect(unix_socket=address, charset="utf8mb4") as connection:
                    cursor = connection.cursor()
                    cursor.execute("CREATE DATABASE tests CHARACTER SET utf8mb4")
                    cursor.execute("USE tests")
                    yield cursor
            finally:
                process.kill()
