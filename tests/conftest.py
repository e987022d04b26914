"""Fixtures. A test that asks for `api`, `ready` or `server` runs on both databases.

Under `make stress`, the storage tests also run through PgBouncer.
"""

import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from deciban.settings import Settings
from tests.support import postgres
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi
from tests.support.server import Server

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--stress", action="store_true", help="run the long forms of fault tests")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def wanted(item):
        if _kind_of_database(item) != "pgbouncer":
            return True
        on_storage = item.path.parent.name == "integration" or item.path.stem == "test_concurrency"
        return config.getoption("--stress") and on_storage and "unpooled" not in item.keywords

    items[:] = filter(wanted, items)
    for item in items:
        if "stress" in item.fixturenames or _kind_of_database(item) == "pgbouncer":
            item.add_marker("stress")


def _kind_of_database(item):
    return item.callspec.params.get("database_url") if hasattr(item, "callspec") else None


def require(found, what):
    """A missing program skips its tests, except in CI, which installs everything."""
    if not found:
        (pytest.fail if os.environ.get("DECIBAN_TEST_ALL") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def stress(request):
    return request.config.getoption("--stress")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and worked examples that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data")
    return folder


@pytest.fixture(scope="session")
def cluster():
    require(postgres.programs(), "the PostgreSQL server programs")
    with postgres.Cluster() as running:
        yield running


@pytest.fixture
def bouncer(cluster):
    """One a test, or its idle connections to earlier databases would use up the server's."""
    require(postgres.pgbouncer(), "PgBouncer")
    with postgres.Bouncer(cluster) as running:
        yield running


@pytest.fixture
def new_database(request):
    """Makes a database of the test's kind, and returns its URL."""
    maker = {"postgresql": "cluster", "pgbouncer": "bouncer"}.get(_kind_of_database(request.node))
    return request.getfixturevalue(maker).new_database if maker else lambda: None


@pytest.fixture(params=["sqlite", "postgresql", "pgbouncer"])
def database_url(new_database):
    return new_database()


@pytest.fixture
def settings(tmp_path, database_url):
    return Settings(tmp_path / "data", database_url, ADMIN_KEY)


@pytest.fixture
def api(settings):
    local = LocalApi(settings)
    with closing(local.service.database):
        yield local


@pytest.fixture
def ready(api):
    """With the test `velocity` and the policy `fraud`."""
    api.put_test()
    api.put_policy()
    return api


@pytest.fixture
def server(tmp_path, database_url):
    with Server(tmp_path / "data", database_url) as running:
        yield running
