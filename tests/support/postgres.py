"""A throwaway PostgreSQL cluster on loopback, its standby, and a PgBouncer in front of it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg


def programs():
    """The folder of the server programs, or None where they are not installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: int(p.parts[4]))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


def pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, parent=None, standby_of=None):
        self._primary = standby_of
        self.folder = Path(tempfile.mkdtemp(prefix="deciban-postgres-", dir=parent))
        self.port = free_port()
        self._numbers = count()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
        if self._user:
            shutil.chown(self.folder, self._user)

    def __enter__(self):
        if self._primary:
            return self.follow(self._primary)
        self._run(
            "initdb", "-U", "deciban", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def follow(self, primary):
        """Start afresh, as its standby."""
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        source = primary.url("postgres")
        self._run("pg_basebackup", "-d", source, "-R", "--checkpoint=fast", "--no-sync")
        self.start()
        return self

    def promote(self):
        self._run("pg_ctl", "promote", "-w")

    def sql(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def configure(self, setting, value):
        self.sql(f"ALTER SYSTEM SET {setting} = '{value}'")
        self.sql("SELECT pg_reload_conf()")
        while self.sql(f"SHOW {setting}") != [(value,)]:
            time.sleep(0.01)

    def new_database(self):
        name = f"deciban_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def url(self, name):
        return f"postgresql://deciban@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


def with_hosts(url, *clusters):
    """The same database, at whichever of these is the primary."""
    hosts = ",".join(f"127.0.0.1:{cluster.port}" for cluster in clusters)
    return f"postgresql://deciban@{hosts}/{url.rpartition('/')[2]}"


class Bouncer:
    """In transaction mode. It has few server connections, and uses them in turn."""

    POOL_SIZE = 5

    def __init__(self, cluster):
        self.port, self._cluster = free_port(), cluster

    def __enter__(self):
        folder = self._cluster.folder
        users, settings = folder / "users.txt", folder / f"pgbouncer-{self.port}.ini"
        users.write_text('"deciban" ""\n')
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._cluster.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            f"unix_socket_dir =\nauth_type = trust\nauth_file = {users}\n"
            f"pool_mode = transaction\ndefault_pool_size = {self.POOL_SIZE}\n"
            "server_round_robin = 1\n"
            "server_idle_timeout = 5\n"  # or a test of many databases would use up the server's
        )
        self._process = subprocess.Popen(
            [pgbouncer(), "--quiet", settings], user=self._cluster._user, cwd=folder
        )
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            time.sleep(0.01)
        raise AssertionError("PgBouncer did not start")

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def new_database(self):
        return with_hosts(self._cluster.new_database(), self)
