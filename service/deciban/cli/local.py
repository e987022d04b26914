"""For commands that work on this machine's database and data directory, not over HTTP."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from sqlalchemy.exc import DatabaseError

from deciban.actions.service import Service
from deciban.settings import Settings, SetupError
from deciban.storage.database import UNAVAILABLE


@contextmanager
def local_service() -> Iterator[Service]:
    """Turns what an operator can put right into a plain message."""
    try:
        service = Service(Settings.from_environment())
        with closing(service.database):
            yield service
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    except (*UNAVAILABLE, DatabaseError) as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise click.ClickException(f"The database cannot be used: {cause}") from None
    except OSError as error:
        raise click.ClickException(f"{error.filename or 'A file'}: {error.strerror}.") from None
