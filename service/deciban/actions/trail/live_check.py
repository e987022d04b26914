"""Checking a live database: its trail, and every row that should follow from the trail."""

from collections.abc import Callable, Iterable
from dataclasses import fields

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.actions.trail import export
from deciban.audit.chains import ChainChecker
from deciban.audit.checkpoints import VerifierKey
from deciban.audit.differences import differences
from deciban.audit.replay import Replay, ReplayError
from deciban.audit.verifier import Verdict, VerificationError, verify
from deciban.cases.case_entries import AnyCaseEntry
from deciban.cases.configuration_entries import KeyCreated, KeyRevoked
from deciban.storage import case_rows, cases, configuration, entries, log, reports
from deciban.storage.case_rows import CaseRow
from deciban.storage.catalog import Key
from deciban.storage.configuration import VersionRow
from deciban.storage.erasures import ERASED
from deciban.weighing.observations import Report


def check_database(
    service: Service,
    key: VerifierKey,
    since: str | None,
    watch: Callable[[Iterable[bytes], int], Iterable[bytes]] = lambda lines, size: lines,
) -> Verdict:
    """Needs no running server, unless entries are waiting to be sealed. Changes nothing."""
    with export.sealed_snapshot(service) as connection:
        service.database.lift_deadlines(connection)  # it counts whole tables
        chains = ChainChecker(lambda replay, last: _check_case(connection, replay, last))
        extent = export.Extent.of(connection)
        lines = watch(export.records(service, extent), extent.head.size)
        verdict = verify(lines, key, since, chains)
        rows, unsealed = cases.count(connection), log.count_unsealed(connection)
        if rows != verdict.cases + unsealed.cases:
            raise VerificationError(f"There are {rows:,} cases, but entries for another number.")
        if unsealed.lost:
            raise VerificationError(f"{unsealed.lost:,} entries are neither sealed nor waiting.")
        _check_configuration(connection)
    return verdict


def _check_case(connection: sa.Connection, replay: Replay, last: AnyCaseEntry) -> None:
    token, case = last.header["case"] or "", replay.case
    row = cases.by_token(connection, token)
    if row is None:
        raise VerificationError(f"The case with token {token} has entries but no row.")
    if row.seq != last.seq:
        for entry in entries.each(connection, row.key, last.seq + 1):  # not yet sealed
            try:
                replay.check(last := entry)
            except ReplayError as error:
                raise VerificationError(f"Case {token}, seq {entry.seq}: {error}.") from None
    case.chain.head = last.hash
    live = reports.live_of_cases(connection, [row.key]).get(row.key, [])
    stored = _comparable(row, [one.report() for one in live])
    expected = _comparable(
        case_rows.row_of(case), [one.report() for one in replay.reports.live.values()]
    )
    if case.status == "erased":
        expected |= ERASED | {"state": None, "live reports": []}
    for difference in differences(stored, expected):
        name = f"'{row.id}'" if row.id else token
        raise VerificationError(f"The row of case {name} disagrees with its entries: {difference}.")


def _comparable(row: CaseRow, live: list[Report]) -> dict[str, object]:
    columns = {field.name: getattr(row, field.name) for field in fields(row)}
    return columns | {
        "reserved_until": None,
        "state": case_rows.comparable(row.state),
        "live reports": live,
    }


def _check_configuration(connection: sa.Connection) -> None:
    keys: dict[str, Key] = {}
    versions = []
    for entry in configuration.each_entry(connection):
        if version := VersionRow.of(entry):
            versions.append(version)
        elif isinstance(entry, KeyCreated):
            name = entry.facts["key"]
            keys[name] = Key(name, entry.facts["role"], sources=entry.unerased["sources"])
        elif isinstance(entry, KeyRevoked):
            del keys[entry.facts["key"]]
    in_force = [
        Key(row.name, row.role, sources=case_rows.from_json(row.sources))
        for row in configuration.all_keys(connection)
        if row.revoked_at is None
    ]
    if sorted(in_force, key=str) != sorted(keys.values(), key=str):
        raise VerificationError("The keys in force are not the ones that the trail records.")
    if configuration.versions_after(connection, 0) != versions:
        raise VerificationError("The versions in use are not the ones that the trail records.")
