"""Giving committed entries their positions in the tree, and signing the result."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.audit.checkpoints import NoteError, SigningKey
from deciban.audit.tree import Frontier, leaf_hash
from deciban.cases.case_entries import Erased
from deciban.cases.chain import parse_entry
from deciban.cases.mentions import policy_named_in, tests_named_in
from deciban.cases.times import parse_time
from deciban.storage import log
from deciban.storage.database import PATIENCE, Unavailable
from deciban.weighing.names import fold

_MOST = 5000


class SealingError(Exception):
    """The stored log is not the one that was signed. Nothing more is signed until it is."""


class Sealer:
    """Any number may run: the checkpoint's row lets one extend each size, and the rest back off.

    All the hashing happens before the transaction, so writers are held up only by its inserts.
    """

    def __init__(self, service: Service, key: SigningKey) -> None:
        self._service = service
        self._key = key
        self._seen = 0, Frontier().root()

    def seal(self) -> bool:
        """One round. Returns whether more may be waiting."""
        with self._service.database.snapshot() as connection:
            waiting = log.waiting(connection, _MOST)
            if not waiting or (head := log.head(connection)) is None:
                return False
            frontier = self._frontier(connection, head)
        extension = _extend(frontier, waiting)
        size, root = frontier.size, frontier.root()
        new = log.Head(head.verifier_key, size, self._key.sign(size, root), self._service.now())

        # The note is stored with the entries that it covers or not at all, and is read from
        # nowhere else, so a round that loses a race or dies shows no one a second history.
        def commit(connection: sa.Connection) -> bool:
            if won := log.advance(connection, head, new):
                log.append(connection, extension)
            return won

        if not self._service.database.write(commit):
            return False
        self._seen = size, root
        if any(row.kind == Erased.kind for row in extension.log):
            self._service.database.scrub()  # this process keeps trying if the request could not
        return len(waiting) == _MOST

    def _frontier(self, connection: sa.Connection, head: log.Head) -> Frontier:
        tree = log.Tree(connection)
        try:
            signed = self._key.verifier.open(head.note)
        except NoteError as error:
            raise SealingError(f"The stored checkpoint is not ours: {error}.") from None
        frontier = tree.frontier(head.size)
        if (signed.size, signed.root) != (head.size, frontier.root()):
            raise SealingError("The stored tree does not match its signed checkpoint.")
        size, root = self._seen
        if size > head.size or (size < head.size and tree.frontier(size).root() != root):
            raise SealingError("The log went back in time. After a restore, restart the service.")
        if size == head.size and root != signed.root:
            raise SealingError("The log was replaced by another of the same size.")
        self._seen = signed.size, signed.root
        return frontier


def _extend(frontier: Frontier, waiting: Sequence[log.Waiting]) -> log.Extension:
    extension = log.Extension(waiting)
    for one in waiting:
        position, entry = frontier.size, parse_entry(one.entry, None)
        leaf, policy = leaf_hash(one.entry.encode()), policy_named_in(entry)
        extension.log.append(
            log.LogRow(
                position=position,
                case_key=one.case_key,
                seq=one.seq,
                leaf=leaf.hex(),
                kind=entry.header["kind"],
                actor=fold(entry.header["actor"]),
                recorded_at=parse_time(entry.header["recorded_at"]),
                policy=policy and fold(policy),
            )
        )
        for test in set(map(fold, tests_named_in(entry))):
            extension.tests.append(log.TestRow(test, position))
        completed = frontier.append(leaf)
        for level in range(log.LOWEST_STORED, len(completed)):
            extension.nodes.append(log.NodeRow(level, position >> level, completed[level].hex()))
    return extension


def await_sealing(service: Service) -> None:
    """Wait until everything committed so far is sealed."""
    deadline, target = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        with service.database.read() as connection:
            oldest, newest = log.backlog(connection)
        target = target or newest
        if oldest is None or target is None or oldest > target:
            return
        time.sleep(0.02)
    raise Unavailable("The latest entries are not sealed yet. Is the sealer running?")


def sealing_lag(service: Service) -> float:
    """Seconds for which the oldest unsealed entry has waited."""
    with service.database.read() as connection:
        waiting = log.waiting(connection, 1)
    if not waiting:
        return 0.0
    return max(
        0.0,
        (service.now() - parse_time(parse_entry(waiting[0].entry, None).header["recorded_at"]))
        / 1e6,
    )
