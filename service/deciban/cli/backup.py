"""`deciban backup` and `deciban restore`."""

from pathlib import Path

import click

from deciban.actions.operating import backups
from deciban.cli.console import say
from deciban.cli.local import local_service


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy the database and its keys to a new folder, while the service runs."""
    with local_service() as service:
        backups.back_up(service, folder)
    say(f"Backed up to {folder}. It holds the signing key and any admin.key, so keep it secret.")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def restore(folder: Path) -> None:
    """Put a backup into an empty data directory, and an empty database on PostgreSQL."""
    with local_service() as service:
        backups.restore(service, folder)
    say("Restored. Start the service, then run `deciban audit check`.")
