"""What a newcomer does: the README's commands, and installing outside the checkout."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.api import flags
from tests.support.manual import ROOT, assert_shows, blocks
from tests.support.postgres import free_port
from tests.support.server import Server


def test_the_readme_gets_to_a_flagged_duplicate_and_a_verified_trail(tmp_path):
    if Path(sys.prefix) != ROOT / ".venv":
        pytest.skip("runs `make run`, so it needs the environment that `make test` makes")
    start, *scripts = blocks(ROOT / "README.md", "sh")
    address = f"127.0.0.1:{free_port()}"
    own = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("DECIBAN", "XDG", "MAKE"))
    }
    shell = {
        "env": own | {"HOME": str(tmp_path), "ARGS": f"--bind {address}"},
        "cwd": ROOT,
        "text": True,
    }
    with subprocess.Popen(
        ["sh", "-c", start], stdout=subprocess.PIPE, start_new_session=True, **shell
    ) as server:
        try:
            assert f"http://{address}" in server.stdout.readline()
            assert f"{tmp_path}/.local/share/deciban/admin.key" in server.stdout.readline()
            script = (
                "".join(scripts).replace("127.0.0.1:8000", address).replace("/tmp/", f"{tmp_path}/")
            )
            done = subprocess.run(
                ["sh", "-ec", script], stdout=subprocess.PIPE, check=True, **shell
            )
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    (shown,) = blocks(ROOT / "README.md", "json")
    assert_shows(json.loads(done.stdout.splitlines()[3]), json.loads(shown, parse_float=Decimal))
    assert "was a duplicate" in done.stdout and "Verified 6 entries" in done.stdout


def test_a_wheel_serves_outside_the_checkout(tmp_path):
    """The wheel alone is installed. Its dependencies are borrowed, so this needs no network."""
    venv, pip = tmp_path / "venv", [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    subprocess.run(
        [*pip, "--python", venv, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True
    )
    (site,) = venv.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with Server(tmp_path / "data", workers=1, program=venv / "bin/deciban") as server:
        server.put_test()
        server.put_policy()
        server.report()
        assert flags(server.report()["reports"][0]) == ["duplicate"]
        assert server.send("GET", "/ui/cases/c1").status == 200
        server.run("audit", "check")
