"""Backing up a live service and restoring it, keys included."""

import shutil
import tempfile
from pathlib import Path

from deciban.actions.operating.setup import (
    ADMIN_KEY_FILE,
    VERIFIER_KEY_FILE,
    require_database,
    signing_key,
    write_secret,
)
from deciban.actions.service import Service
from deciban.actions.trail import reading as trail
from deciban.audit.checkpoints import NoteError, SigningKey
from deciban.settings import SIGNING_KEY_FILE, SetupError, read_key_file


def back_up(service: Service, folder: Path) -> None:
    """The folder appears only once it is whole."""
    require_database(service)
    if (key := signing_key(service.settings)) is None:
        raise SetupError("The signing key is missing, and a backup is of no use without it.")
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is not empty. Name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}.part-", dir=folder.parent))
    try:
        service.database.dump(draft / service.database.backup_file)
        if (admin := service.settings.data_dir / ADMIN_KEY_FILE).exists():
            write_secret(draft / ADMIN_KEY_FILE, read_key_file(admin))
        write_secret(draft / SIGNING_KEY_FILE, key.secret())
        draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def restore(service: Service, folder: Path) -> None:
    """Never overwrites anything."""
    database, data_dir = service.database, service.settings.data_dir
    for name in database.backup_file, SIGNING_KEY_FILE:
        if not (folder / name).exists():
            raise SetupError(
                f"{folder} has no {name}, so it is no backup of this kind of database."
            )
    if not database.is_empty():
        raise SetupError("The database is not empty. Restore into a new one, then switch over.")
    secrets = {
        data_dir / name: read_key_file(folder / name)
        for name in (SIGNING_KEY_FILE, ADMIN_KEY_FILE)
        if (folder / name).exists()
    }
    for path, secret in secrets.items():
        if path.exists() and read_key_file(path) != secret:
            raise SetupError(f"{path} holds another key. Use a new DECIBAN_DATA_DIR.")
    try:
        verifier = str(SigningKey.parse(secrets[data_dir / SIGNING_KEY_FILE]).verifier)
    except NoteError as error:
        raise SetupError(f"{folder / SIGNING_KEY_FILE}: {error}.") from None
    data_dir.mkdir(0o700, parents=True, exist_ok=True)
    # The verifier key goes first, so that no new trail begins here if the rest fails.
    for path, secret in {data_dir / VERIFIER_KEY_FILE: verifier, **secrets}.items():
        write_secret(path, secret)
    database.load(folder / database.backup_file)
    if database.is_empty() or trail.head(service).verifier_key != verifier:
        raise SetupError(
            f"{folder} holds no trail that its signing key signed. Restore another backup, into a "
            "new data directory and database."
        )
