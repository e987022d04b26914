"""A case to and from its row. The row holds its observations, never all its reports."""

from collections.abc import Sequence
from typing import Any

import orjson

from deciban.audit.replay import Versions
from deciban.cases.case import Case, prior_for
from deciban.cases.entries import Chain
from deciban.cases.stand_ins import StandIns
from deciban.storage.tables import cases
from deciban.weighing.evidence import Evidence
from deciban.weighing.flags import KINDS
from deciban.weighing.names import fold
from deciban.weighing.observations import Observation

KEY_BITS = 10
"""A case's key is its opening time shifted by this much, plus a little to tell cases apart."""

LASTING = ("id", "policy", "segment", "prior", "details")
# Updating an indexed column costs a write to the index even if its value is the same, so the
# columns that seldom change are left out unless they have.
OFTEN = ("seq", "head", "updated_at", "probability", "reports", "state")
SELDOM = (
    "policy_version",
    "status",
    "action",
    "flags",
    "expires_at",
    "decided",
    "outcome",
    "reports_at_outcome",
)
COLUMNS = [
    cases.c[name] for name in ("key", "id", "token", "policy", "segment", "prior", *OFTEN, *SELDOM)
]

_BITS = {kind: 1 << index for index, kind in enumerate(KINDS)}


def key_in(token: str) -> int:
    return int(token[:16], 16)


def flags_in(bits: int) -> list[str]:
    return [kind for kind, bit in _BITS.items() if bits & bit] if bits else []


def as_json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)


def restore(row: Sequence[Any], versions: Versions) -> Case:
    """From a row of `COLUMNS`."""
    _, id_, token, policy_key, segment, prior, seq, head, time, probability, count, state = row[:12]
    version, status, _, flags, _, decided, outcome, reports_at_outcome = row[12:]
    policy, own = versions.policy_at(policy_key, version), from_json(prior)
    pinned, observations, independent, origins, sources, action = orjson.loads(state)
    tests: dict[str, Any] = {
        key: versions.test_at(key, number).fitted(policy.hypotheses)
        for key, number in pinned.items()
    }
    known = [Observation(*observation) for observation in observations]
    return Case(
        id_,
        Chain(token, seq, head, time),
        Evidence(policy, prior_for(policy, segment, own), tests, known, independent),
        segment,
        own,
        StandIns(origins, sources),
        count,
        status,
        action,
        probability,
        from_json(decided),
        outcome,
        reports_at_outcome,
        set(flags_in(flags)),
    )


def lasting(case: Case, details: object) -> tuple[Any, ...]:
    policy = case.evidence.policy.key
    return case.id, policy, case.segment, as_json(case.own_prior), as_json(details)


def comparable(state: str) -> Any:
    """A stored state, less the order of its observations, which means nothing."""
    if not state:
        return None
    pinned, observations, *rest = orjson.loads(state)
    return [pinned, sorted(observations), *rest]


def often(case: Case) -> tuple[Any, ...]:
    evidence, chain = case.evidence, case.chain
    state = (
        {key: test.version for key, test in evidence.tests.items()},
        [
            (o.number, o.id, o.test, o.result, o.origin, o.sources, o.reports, o.observed_at)
            for known in evidence.observations.values()
            for o in known
        ],
        sorted(evidence.independent),
        case.stand_ins.origins,
        case.stand_ins.sources,
        case.action,
    )
    return chain.seq, chain.head, chain.time, case.probability, case.reports, as_json(state)


def seldom(case: Case) -> tuple[Any, ...]:
    return (
        case.evidence.policy.version,
        case.status,
        fold(case.action),
        sum([_BITS[kind] for kind in case.flags]),
        case.evidence.next_expiry(),
        as_json(case.decided),
        case.outcome,
        case.reports_at_outcome,
    )
