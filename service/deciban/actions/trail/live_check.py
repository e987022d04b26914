"""Checking a live database: its trail, and every row that should follow from the trail."""

from collections.abc import Callable, Iterable, Iterator

import orjson
import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.actions.trail import export
from deciban.actions.trail import reading as trail
from deciban.audit.chains import ChainChecker
from deciban.audit.checkpoints import VerifierKey
from deciban.audit.replay import Replay, ReplayError, differences
from deciban.audit.verifier import Verdict, VerificationError, verify
from deciban.cases.entries import Entry
from deciban.schemas.problems import Document
from deciban.storage import case_rows, cases, configuration, log, reports
from deciban.storage.tables import CONFIGURATION
from deciban.weighing.names import fold


def check_database(
    service: Service,
    key: VerifierKey,
    since: str | None,
    watch: Callable[[Iterable[bytes], int], Iterable[bytes]] = lambda lines, size: lines,
) -> Verdict:
    """Needs no running server, unless entries are waiting to be sealed. Changes nothing."""
    with export.sealed_snapshot(service) as connection:
        chains = ChainChecker(lambda replay, last: _check_case(connection, replay, last))
        lines = watch(export.records(connection), trail.head_on(connection).size)
        verdict = verify(lines, key, since, chains)
        rows, unsealed = cases.count(connection), log.count_unsealed(connection)
        if rows != verdict.cases + unsealed["cases"]:
            raise VerificationError(f"There are {rows:,} cases, but entries for another number.")
        if unsealed["lost"]:
            raise VerificationError(f"{unsealed['lost']:,} entries are neither sealed nor waiting.")
        _check_configuration(connection)
    return verdict


def _check_case(connection: sa.Connection, replay: Replay, last: Entry) -> None:
    token, case = last.body["case"], replay.case
    row = cases.by_token(connection, token)
    if row is None:
        raise VerificationError(f"The case with token {token} has entries but no row.")
    if row.seq != last.body["seq"]:
        for entry in cases.each_entry(connection, row.key, last.body["seq"] + 1):  # not yet sealed
            try:
                replay.check(last := entry)
            except ReplayError as error:
                raise VerificationError(
                    f"Case {token}, seq {entry.body['seq']}: {error}."
                ) from None
    case.chain.head = last.hash
    names = (*case_rows.LASTING, *case_rows.OFTEN, *case_rows.SELDOM)
    values = (
        *case_rows.lasting(case, replay.details),
        *case_rows.often(case),
        *case_rows.seldom(case),
    )
    expected = dict(zip(names, values, strict=True))
    stored = {name: row._mapping[name] for name in names}
    live = reports.live_of_cases(connection, [row.key]).get(row.key, [])
    stored["live reports"] = [one.report() for one in live]
    expected["live reports"] = list(replay.live.values())
    if case.status == "erased":
        expected |= cases.ERASED | {"live reports": []}
    for found in stored, expected:
        del found["flags"]  # an index for lists, which depends on when it was last rebuilt
        found["state"] = case_rows.comparable(found["state"])
    for difference in differences(stored, expected):
        name = f"'{row.id}'" if row.id else token
        raise VerificationError(f"The row of case {name} disagrees with its entries: {difference}.")


def _check_configuration(connection: sa.Connection) -> None:
    keys: dict[str, Document] = {}
    versions = []
    for entry in cases.each_entry(connection, CONFIGURATION):
        body = entry.body
        kind, _, change = body["kind"].partition("_")
        if change == "published":
            versions.append((kind, fold(body[kind]), body["version"]))
        elif body["kind"] == "key_created":
            keys[body["key"]] = {"role": body["role"], "sources": (entry.private or {})["sources"]}
        elif body["kind"] == "key_revoked":
            del keys[body["key"]]
    if sorted(_keys_in_force(connection), key=str) != sorted(keys.items(), key=str):
        raise VerificationError("The keys in force are not the ones that the trail records.")
    if [tuple(row) for row in configuration.versions_after(connection, 0)] != versions:
        raise VerificationError("The versions in use are not the ones that the trail records.")


def _keys_in_force(connection: sa.Connection) -> Iterator[tuple[str, Document]]:
    for row in configuration.all_keys(connection):
        if row["revoked_at"] is None:
            yield (
                row["name"],
                {"role": row["role"], "sources": orjson.loads(row["sources"] or "null")},
            )
