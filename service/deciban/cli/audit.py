"""`deciban audit`: exporting the trail and verifying it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import requests
from rich.progress import Progress, track

from deciban.audit.checkpoints import Checkpoint, NoteError, SigningKey, VerifierKey
from deciban.audit.verifier import Verdict, VerificationError, verify
from deciban.cli.console import Failure, connected, say, terminal
from deciban.client import Client
from deciban.explaining.wording import counted
from deciban.settings import SetupError, read_key_file

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_LONGEST_LINE = 128 << 20

since_option = click.option(
    "--since", metavar="CHECKPOINT", help="An older checkpoint that you kept, or its file."
)


@click.group()
def audit() -> None:
    """Export the audit trail, and verify it."""


@audit.command()
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--case", metavar="ID", help="One case, by its id or token. Default: everything.")
@click.option("--csv", "as_csv", is_flag=True, help="A table for people, which proves nothing.")
@since_option
@connected
def export(client: Client, output: Path, case: str | None, as_csv: bool, since: str | None) -> None:
    """Save the trail, with all that is needed to verify it."""
    with _failing():
        query = {
            "case": case,
            "format": "csv" if as_csv or output.suffix.lower() == ".csv" else "jsonl",
            "old_size": Checkpoint.parse(_note(since)).size if since else None,
        }
        draft = output.with_name(f"{output.name}.part")
        try:
            draft.touch(0o600)
            response = client.send("GET", "/v1/audit/export", query=query, stream=True)
            with response, draft.open("wb") as file:
                file.writelines(response.iter_content(1 << 16))
            draft.replace(output)
        except requests.RequestException:
            raise Failure("The download broke off. Nothing was saved; try again.") from None
        finally:
            draft.unlink(missing_ok=True)
    say(f"Saved {output} ({output.stat().st_size:,} bytes).")


@audit.command("verify")
@click.argument("file", type=_FILE)
@click.option("--key", required=True, help="The verifier key, or its file.")
@since_option
def verify_export(file: Path, key: str, since: str | None) -> None:
    """Check an export and recompute every decision in it. Needs no server or database."""
    console = terminal(stderr=True)
    with (
        _failing(),
        file.open("rb") as source,
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        task = progress.add_task("Verifying", total=file.stat().st_size)

        def lines() -> Iterator[bytes]:
            for number, line in enumerate(iter(lambda: source.readline(_LONGEST_LINE), b""), 1):
                if number % 1000 == 0:
                    progress.update(task, completed=source.tell())
                if number % 100_000 == 0 and not console.is_terminal:
                    say(f"Checked {number:,} lines.", stderr=True)
                yield line

        verdict = verify(lines(), VerifierKey.parse(_text(key)), since and _note(since))
    _print(verdict)


@audit.command()
@click.option("--key", help="The verifier key, or its file. Default: that of the signing key.")
@since_option
def check(key: str | None, since: str | None) -> None:
    """Verify this machine's live database, and that its rows follow from its entries."""
    from deciban.actions.operating.setup import require_database, signing_key
    from deciban.actions.trail.live_check import check_database
    from deciban.cli.local import local_service

    console = terminal(stderr=True)

    def watch(lines: Iterable[bytes], size: int) -> Iterable[bytes]:
        quiet = not console.is_terminal
        return track(lines, "Checking", size, console=console, transient=True, disable=quiet)

    with local_service() as service, _failing():
        require_database(service)
        if key:
            verifier = VerifierKey.parse(_text(key))
        elif own := signing_key(service.settings):
            verifier = own.verifier
        else:
            raise Failure("This machine has no signing key. Give the verifier key as --key.")
        verdict = check_database(service, verifier, since and _note(since), watch)
    _print(verdict)


@audit.command()
@connected
def key(client: Client) -> None:
    """Print the key that verifies checkpoints."""
    click.echo(client.send("GET", "/v1/audit/key").text)


@audit.command()
@connected
def checkpoint(client: Client) -> None:
    """Print the latest signed checkpoint. Keep it where the operator cannot reach."""
    click.echo(client.send("GET", "/v1/audit/checkpoint").content, nl=False)


@audit.command()
def keygen() -> None:
    """Print a new signing key, for DECIBAN_SIGNING_KEY."""
    click.echo(SigningKey.generate().secret())


@contextmanager
def _failing() -> Iterator[None]:
    try:
        yield
    except VerificationError as error:
        raise Failure(f"Verification FAILED. {error}") from None
    except NoteError as error:
        raise Failure(f"Check --key and --since: {error}.") from None
    except OSError as error:
        raise Failure(f"{error.filename}: {error.strerror}.") from None


def _text(value: str) -> str:
    # os.path, since pathlib raises on text that is too long to be a path.
    if os.path.isfile(value):  # noqa: PTH113
        try:
            return read_key_file(Path(value))
        except SetupError as error:
            raise Failure(str(error)) from None
    return value


def _note(value: str) -> str:
    """A shell's $(…) drops the last line break, which belongs to the note."""
    if "\n" not in value:  # a checkpoint has several lines, so this can only name a file
        Path(value).stat()
    return _text(value).strip() + "\n"


def _print(verdict: Verdict) -> None:
    entries, cases = counted(verdict.entries, "entry", "entries"), counted(verdict.cases, "case")
    say(f"Verified {entries}, of {cases}.", "bold green")
    say(
        f"They are in the log {verdict.checkpoint.origin} of size {verdict.checkpoint.size:,}. "
        "Hashes, commitments and the signature hold, and every probability and action recomputes."
    )
    say("Not proved:")
    for gap in verdict.not_proved:
        say(f"  - {gap}")
