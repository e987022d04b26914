"""The SQLite that comes with the driver."""

import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from deciban.cli.main import main
from deciban.storage import sqlite


@pytest.mark.parametrize("version", ["3.40.1", "3.51.2"])
def test_a_version_with_the_wal_bug_is_refused_before_a_file_is_made(
    tmp_path, monkeypatch, version
):
    monkeypatch.setattr(sqlite.driver, "sqlite_version", version)
    monkeypatch.setattr(sqlite.driver, "sqlite_version_info", tuple(map(int, version.split("."))))
    variables = {"DECIBAN_DATA_DIR": str(tmp_path / "data"), "DECIBAN_DATABASE_URL": None}
    done = CliRunner(env=variables).invoke(main, ["audit", "check"])
    assert done.exit_code == 1
    assert f"SQLite {version}" in done.output and "3.51.3 or later" in done.output
    assert not (tmp_path / "data").exists()


def test_the_file_is_one_that_any_sqlite_reads(tmp_path):
    with closing(sqlite.SQLite(tmp_path / "deciban.db")) as database:
        database.create()
        database.write(lambda on: on.exec_driver_sql("CREATE TABLE kept AS SELECT 7"))
    with closing(sqlite3.connect(tmp_path / "deciban.db")) as plain:
        assert plain.execute("SELECT * FROM kept").fetchall() == [(7,)]
