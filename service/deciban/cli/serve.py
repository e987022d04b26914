"""`deciban serve`."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from functools import partial

import click

from deciban.settings import MOST_WORKERS, Settings


@click.command()
@click.option("--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT")
@click.option(
    "--workers",
    default=2,
    show_default=True,
    type=click.IntRange(1, MOST_WORKERS),
    help="One a core.",
)
def serve(bind: str, workers: int) -> None:
    """Migrate the database, then run the API, the pages and the background jobs."""
    address = re.fullmatch(r"(\[[0-9a-fA-F:]+\]|[\w.-]+):(\d{1,5})", bind)
    if not address or int(address[2]) > 65535:
        raise click.BadParameter("Send HOST:PORT, such as 127.0.0.1:8000.", param_hint="--bind")
    # prometheus_client reads this when it is first imported, so the imports below wait for it.
    metrics = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="deciban-metrics-")
    # Requests are already spread over the cores. NumPy's own threads would only contend.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from deciban.actions.operating.setup import prepare
    from deciban.app import Server
    from deciban.cli.local import local_service

    master = os.getpid()
    try:
        with local_service() as service:
            prepare(service)
        Server(service.settings, bind, workers, partial(_announce, service.settings)).run()
    finally:
        if os.getpid() == master:  # the workers leave through here too
            shutil.rmtree(metrics, ignore_errors=True)


def _announce(settings: Settings, listening: str) -> None:
    from deciban.actions.operating.setup import ADMIN_KEY_FILE

    url = listening.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    (settings.data_dir / "url").write_text(url + "\n")  # where the client looks
    key_file = settings.data_dir / ADMIN_KEY_FILE
    if settings.admin_key:
        key = "the one in DECIBAN_ADMIN_KEY"
    else:
        key = str(key_file) if key_file.exists() else "not kept in this data directory"
    database = "PostgreSQL" if settings.database_url else f"SQLite in {settings.data_dir}"
    click.echo(
        f"Deciban is listening on {listening}\n"
        f"  Admin key  {key}\n"
        f"  Database   {database}\n"
        f"  Pages      {url}/ui/\n"
        f"  API        {url}/docs\n"
        f"  Try        {shlex.quote(sys.argv[0])} demo"
    )
