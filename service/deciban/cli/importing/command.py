"""The command itself: its options, its progress bar and its summary."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import click
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from deciban.cli.console import Failure, connected, json_option, print_json, say, terminal
from deciban.cli.importing.reading import RowReader
from deciban.cli.importing.sending import Sender
from deciban.cli.importing.staging import Staging
from deciban.cli.importing.tally import MOST_FAULTS, Counts, Faults, TooManyFaults
from deciban.cli.importing.vocabulary import Vocabulary
from deciban.cli.tables import Dialect, Table, TableError, table_options
from deciban.client import Client, DecibanError
from deciban.explaining.wording import counted
from deciban.weighing.names import listed

RUN_AGAIN = "Put that right and run the import again: nothing is added twice."


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--policy", required=True, metavar="NAME", help="The policy of the cases.")
@click.option("--source", metavar="NAME", help="For rows that name none. Default: the key's name.")
@click.option("--dry-run", is_flag=True, help="Check every row, and store nothing.")
@table_options
@json_option
@connected
def import_table(
    client: Client,
    file: Path,
    policy: str,
    source: str | None,
    dry_run: bool,
    dialect: Dialect,
    as_json: bool,
) -> None:
    """Load evidence from a CSV, XLSX or JSON Lines file.

    Give a row a report (case, test, result or value, source), or a row a case with a column for
    each test. A blank cell means not tested. Nothing is stored unless every row passes the check,
    and running it again adds only what is new.
    """
    table, vocabulary = Table(file, dialect), Vocabulary(client, policy)
    reader, counts, faults = RowReader(table, vocabulary, source), Counts(), Faults()
    sent = False
    try:
        with closing(Staging()) as staging, _progress() as progress, suppress(TooManyFaults):
            _check(table, reader, staging, counts, faults, progress)
            if sent := not (dry_run or faults.first):
                task = progress.add_task("Sending cases", total=counts.cases)
                sender = Sender(client, vocabulary.policy, counts, faults)
                sender.send(staging.by_case(), lambda cases: progress.advance(task, cases))
    except DecibanError as error:
        raise Failure(f"{error}\n{RUN_AGAIN}" if sent else str(error)) from None
    except sqlite3.OperationalError as error:
        raise Failure(f"No room for working files ({error}). Set TMPDIR.") from None
    if as_json:
        about = {"dry_run": dry_run, "read_as": table.sheet.form, "unused_columns": reader.unused}
        print_json({**about, **vars(counts), "errors": faults.documents()})
    else:
        _summarise(table, reader, counts, faults, sent)
    if faults.first:
        raise Failure(f"Some rows were refused. {RUN_AGAIN}" if sent else "Nothing was imported.")


def _progress() -> Progress:
    console = terminal(stderr=True)
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _check(
    table: Table,
    reader: RowReader,
    staging: Staging,
    counts: Counts,
    faults: Faults,
    progress: Progress,
) -> None:
    task = progress.add_task("Checking rows", total=None)
    try:
        for row in table:
            statement, found = reader.read(row)
            for fault in found:
                faults.add(fault)
            if statement:
                staging.add(statement)
                counts.reports += len(statement.findings)
            counts.rows += 1
            progress.advance(task)
    except TableError as fault:
        faults.add(fault)
    progress.update(task, total=counts.rows)
    for disagreement in staging.disagreements():
        faults.add(disagreement)
    counts.cases, counts.outcomes = staging.counts()
    if not (counts.cases or faults.first):
        faults.add(TableError("The table has a header, but no result or outcome below it."))


def _summarise(table: Table, reader: RowReader, counts: Counts, faults: Faults, sent: bool) -> None:
    shape = "a row a report" if reader.row_a_report else "a row a case"
    say(f"Read {counted(counts.rows, 'row')} ({table.sheet.form}; {shape}).")
    if reader.unused:
        say(f"Columns not used: {listed(reader.unused)}.", "yellow")
    if sent or not faults.first:
        reports, outcomes = counted(counts.reports, "report"), counted(counts.outcomes, "outcome")
        say(f"Found {reports} and {outcomes} for {counted(counts.cases, 'case')}.")
    if sent:
        reports = counted(counts.reports_added, "report")
        say(f"Added {reports} and {counted(counts.outcomes_added, 'outcome')}.", "bold")
    elif not faults.first:
        say("Every row is valid. This was a dry run, so nothing was stored.", "bold")
    if counts.cases_without_evidence:
        opened = counted(counts.cases_without_evidence, "new case")
        say(f"Opened {opened} with an outcome and no evidence.", "yellow")
    if counts.results_changed:
        say(
            f"Changed since an earlier import: {counted(counts.results_changed, 'result')}. The "
            "old and the new both stand; retract whichever is wrong.",
            "yellow",
        )
    for line in faults.lines():
        say(line, "red", stderr=True)
    if len(faults.first) >= MOST_FAULTS:
        say(f"Stopped at {MOST_FAULTS} errors.", stderr=True)
