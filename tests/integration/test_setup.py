"""Migrations, and the keys made at first start."""

import os
from contextlib import closing
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from deciban.actions.operating.backups import back_up, restore
from deciban.actions.operating.setup import prepare
from deciban.actions.service import Service
from deciban.audit.checkpoints import SigningKey
from deciban.settings import Settings, SetupError
from deciban.storage.tables import metadata
from tests.support import postgres


def start(settings, **changes):
    service = Service(replace(settings, **changes))
    with closing(service.database):
        prepare(service)


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(api):
    with api.service.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_the_first_start_makes_keys_that_only_the_owner_can_read(settings):
    start(settings, admin_key=None)
    files = {file.name: file.read_bytes() for file in settings.data_dir.glob("*.key")}
    assert files.keys() == {"admin.key", "signing.key"}
    assert {
        file.stat().st_mode & 0o077 for file in [settings.data_dir, *settings.data_dir.iterdir()]
    } == {0}
    start(settings, admin_key=None)
    assert {file.name: file.read_bytes() for file in settings.data_dir.glob("*.key")} == files


def test_a_missing_or_changed_signing_key_stops_the_start(api, settings):
    with pytest.raises(SetupError, match="has changed"):
        start(settings, signing_key=SigningKey.generate().secret())
    with pytest.raises(SetupError, match="keygen"):
        start(settings, signing_key="nonsense")
    (settings.data_dir / "signing.key").unlink()
    with pytest.raises(SetupError, match=r"is missing.*DECIBAN_SIGNING_KEY"):
        start(settings)
    start(settings, signing_key=api.signing_key.secret())


def test_a_new_supplied_admin_key_replaces_the_old_one_for_good(api, settings):
    start(settings, admin_key="another-admin-key")
    start(settings)
    api.get("/v1/keys", status=401)
    api.with_key("another-admin-key").get("/v1/keys", status=200)


def test_a_database_newer_than_the_code_is_refused(api, settings):
    api.sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Deciban"):
        start(settings)


def test_keys_that_have_signed_one_trail_never_begin_another(tmp_path, cluster):
    settings = Settings(tmp_path, None, None)
    start(settings)
    admin_key = (tmp_path / "admin.key").read_text()
    with pytest.raises(SetupError, match="belong to a trail"):
        start(settings, database_url=cluster.new_database())
    assert (tmp_path / "admin.key").read_text() == admin_key
    (tmp_path / "deciban.db").unlink()
    with pytest.raises(SetupError, match="belong to a trail"):
        start(settings)


def test_the_file_of_a_replaced_admin_key_is_removed(settings):
    start(settings, admin_key=None)
    start(settings)
    assert not (settings.data_dir / "admin.key").exists()


@pytest.mark.unpooled
@pytest.mark.parametrize("damage", ["emptied", "cut", "zeroed"])
def test_a_damaged_backup_is_refused_and_a_sound_one_restores_after_it(
    api, settings, tmp_path, request, monkeypatch, damage
):
    monkeypatch.setenv("PATH", f"{postgres.programs()}:{os.environ['PATH']}")
    back_up(api.service, backup := tmp_path / "backup")
    file = backup / api.service.database.backup_file
    sound = file.read_bytes()
    half = sound[: len(sound) // 2]
    file.write_bytes({"emptied": b"", "cut": half, "zeroed": half.ljust(len(sound), b"\0")}[damage])
    url = settings.database_url and request.getfixturevalue("cluster").new_database()
    target = Service(replace(settings, data_dir=tmp_path / "restored", database_url=url))
    with closing(target.database):
        with pytest.raises(SetupError):
            restore(target, backup)
        with pytest.raises(SetupError, match="belong to a trail"):
            prepare(target)
        file.write_bytes(sound)
        restore(target, backup)
        prepare(target)
