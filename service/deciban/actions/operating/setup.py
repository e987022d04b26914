"""Getting a database ready to serve: its tables, its signing key and its first admin key."""

import os
from pathlib import Path

import sqlalchemy as sa

from deciban.actions.access import keys
from deciban.actions.access.permissions import digest_of
from deciban.actions.service import Service
from deciban.audit.checkpoints import NoteError, SigningKey
from deciban.audit.tree import EMPTY_ROOT
from deciban.cases.chain import Chain, Stamp
from deciban.cases.entries import SYSTEM
from deciban.settings import SIGNING_KEY_FILE, Settings, SetupError, read_key_file
from deciban.storage import configuration, log
from deciban.storage.catalog import Catalog, Key
from deciban.storage.opening import migrate

ADMIN_KEY_FILE = "admin.key"
VERIFIER_KEY_FILE = "verifier.pub"
"""Written once a log has begun, so it also marks a data directory as that log's."""

_SHORTEST_ADMIN_KEY = 8


def prepare(service: Service) -> None:
    """Safe to run on every start, and on several nodes at once."""
    supplied = service.settings.admin_key
    if supplied and not (len(supplied) >= _SHORTEST_ADMIN_KEY and supplied.isascii()):
        raise SetupError("DECIBAN_ADMIN_KEY is too weak. Make one with `openssl rand -hex 32`.")
    data_dir = service.settings.data_dir
    if (data_dir / VERIFIER_KEY_FILE).exists() and service.database.is_empty():
        raise SetupError(
            f"The database is empty, but the keys in {data_dir} belong to a trail that has begun. "
            "A second trail under them would look like a rollback. Check DECIBAN_DATABASE_URL, or "
            "restore a backup. To start afresh, set DECIBAN_DATA_DIR to a new folder."
        )
    data_dir.mkdir(0o700, parents=True, exist_ok=True)
    migrate(service.database)

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> SigningKey:
        key = _ensure_log(service, connection)
        _ensure_admin(service, connection, catalog, chain)
        return key

    key = service.change_configuration(work)
    if not (data_dir / VERIFIER_KEY_FILE).exists():
        write_secret(data_dir / VERIFIER_KEY_FILE, str(key.verifier))
    _drop_revoked_admin_file(service)


def require_database(service: Service) -> None:
    """For commands that must not make one."""
    if service.database.is_empty():
        raise SetupError(
            "There is no Deciban database here. Set DECIBAN_DATA_DIR, and DECIBAN_DATABASE_URL for "
            "PostgreSQL, as the server has them."
        )


def signing_key(settings: Settings) -> SigningKey | None:
    if (secret := settings.signing_secret()) is None:
        return None
    try:
        return SigningKey.parse(secret)
    except NoteError as error:
        where = (
            "DECIBAN_SIGNING_KEY" if settings.signing_key else settings.data_dir / SIGNING_KEY_FILE
        )
        raise SetupError(f"{where}: {error}. `deciban audit keygen` makes one.") from None


def write_secret(path: Path, secret: str) -> None:
    """On disk, whole and readable by its owner alone, before anything depends on it."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(0o600)
    with draft.open("w") as file:
        file.write(secret + "\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def _ensure_log(service: Service, connection: sa.Connection) -> SigningKey:
    key, head = signing_key(service.settings), log.head(connection)
    path = service.settings.data_dir / SIGNING_KEY_FILE
    if head is None:
        if key is None:
            key = SigningKey.generate()
            write_secret(path, key.secret())
        log.begin(
            connection, log.Head(str(key.verifier), 0, key.sign(0, EMPTY_ROOT), service.now())
        )
    elif key is None or str(key.verifier) != head.verifier_key:
        fault = "is missing" if key is None else f"has changed, to {key.verifier}"
        raise SetupError(
            f"The signing key {fault}. This database's trail is signed by {head.verifier_key}. "
            f"Put that key's file back at {path}, from a backup or from the first node, or set "
            "DECIBAN_SIGNING_KEY to its content."
        )
    return key


def _ensure_admin(
    service: Service, connection: sa.Connection, catalog: Catalog, chain: Chain
) -> None:
    """A supplied key that is new replaces the key named `admin`. A revoked one stays revoked."""
    secret, ever = service.settings.admin_key, configuration.all_keys(connection)
    if not secret:
        if ever:
            return
        secret = keys.new_secret()
        write_secret(service.settings.data_dir / ADMIN_KEY_FILE, secret)
    if all(row.digest != digest_of(secret) for row in ever):
        if old := keys.key_named(catalog, "admin"):
            keys.revoke(connection, chain, old, Stamp(SYSTEM, service.now()))
        keys.add(
            connection, chain, Key("admin", "admin", digest_of(secret), None, service.now()), SYSTEM
        )


def _drop_revoked_admin_file(service: Service) -> None:
    """Otherwise the start-up message, the commands and backups would all offer a dead key."""
    path = service.settings.data_dir / ADMIN_KEY_FILE
    if path.exists():
        digest = digest_of(read_key_file(path))
        with service.database.read() as connection:
            ever = configuration.all_keys(connection)
        if any(row.digest == digest and row.revoked_at for row in ever):
            path.unlink(missing_ok=True)
