"""The command line run in this process, against a real server that a module's tests share."""

import json

import pytest
from click.testing import CliRunner

from deciban.cli.main import main
from tests.support.server import Server


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def service(request, tmp_path_factory):
    """With the tests `velocity`, `bore` (binned) and `risk-grade`, and the policy `fraud`."""
    url = request.getfixturevalue("cluster").new_database() if request.param != "sqlite" else None
    with Server(tmp_path_factory.mktemp("commands") / "data", url, workers=1) as server:
        bins = [{"result": "ok", "below": 10.1}, {"result": "out"}]
        server.put_test()
        server.put_test("bore", ratios={"ok": 0.5, "out": 9}, bins=bins)
        server.put_test("risk-grade", ratios={"1": 0.5, "2": 4})
        server.put_policy(segments={"new": {"probability": 0.2, "basis": "worked example"}})
        yield server


@pytest.fixture
def deciban(service):
    """Returns what the command printed: the parsed document with --json, else all the text."""

    def run(*arguments, status=0, key=service.key, **variables):
        env = {"DECIBAN_URL": service.url, "DECIBAN_API_KEY": key, **variables}
        done = CliRunner(env=env, catch_exceptions=False).invoke(main, list(map(str, arguments)))
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if "--json" in arguments else done.output

    return run
