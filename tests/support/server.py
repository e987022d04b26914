"""A real `deciban serve`, and the command line pointed at it."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import requests

from tests.support.api import ADMIN_KEY, Api, Reply
from tests.support.postgres import free_port

DECIBAN = Path(sys.executable).with_name("deciban")


def eventually(condition, seconds=30):
    """Wait until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Server(Api):
    def __init__(self, data_dir, database_url=None, workers=2, program=DECIBAN, **variables):
        super().__init__(self._over_http)
        self.data_dir, self.program, self.workers = Path(data_dir), program, workers
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(f"{data_dir}-{self.port}.log")
        self.env = {name: value for name, value in os.environ.items() if "DECIBAN" not in name} | {
            "DECIBAN_DATA_DIR": str(data_dir),
            "DECIBAN_DATABASE_URL": database_url or "",
            "DECIBAN_ADMIN_KEY": ADMIN_KEY,
            "DECIBAN_URL": self.url,
            **variables,
        }
        self.process = None
        self._local = threading.local()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        self._scratch = tempfile.TemporaryDirectory()  # a killed server cannot clear up
        arguments = ["serve", "--bind", f"127.0.0.1:{self.port}", "--workers", str(self.workers)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, *arguments],
                env=self.env | {"TMPDIR": self._scratch.name},
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self):
        self.launch()
        return self.await_ready()

    def await_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(requests.RequestException):
                return requests.get(f"{self.url}/readyz", timeout=20).ok

        eventually(ready, 60)
        return self

    def kill(self):
        """`kill -9` of the server and all its processes."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self._scratch.cleanup()
            self.process = None

    def worker_pids(self):
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(pid) for pid in listed.stdout.split()]

    def background_pid(self):
        command = ["pgrep", "-g", str(self.process.pid), "-f", "deciban.workers"]
        found = subprocess.run(command, capture_output=True).stdout.split()
        return int(found[0]) if found else None

    def logged(self):
        return [json.loads(line) for line in self.log.read_text().splitlines() if line[:1] == "{"]

    def run(self, *arguments, status=0, **variables):
        """Run `deciban` with this server's settings."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.env | variables,
            cwd=self.log.parent,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def _over_http(self, method, url, data, headers):
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
            self._local.session.trust_env = False
        reply = self._local.session.request(
            method, self.url + url, data=data, headers=headers, timeout=120
        )
        return Reply(reply.status_code, reply.headers, reply.content)
