"""A case to and from its row. The row holds its observations, never all its reports."""

from dataclasses import dataclass
from typing import Any, Literal

import orjson

from deciban.audit.replay import Versions
from deciban.cases.case import Case, prior_for
from deciban.cases.case_entries import Status
from deciban.cases.chain import Chain
from deciban.cases.stand_ins import StandIns
from deciban.weighing.evidence import Evidence
from deciban.weighing.flags import KINDS, FlagKind
from deciban.weighing.names import fold
from deciban.weighing.observations import Observation
from deciban.weighing.rules import RULES

KEY_BITS = 10
"""A case's key is its opening time shifted by this much, plus a little to tell cases apart."""

_BITS = {kind: 1 << index for index, kind in enumerate(KINDS)}


@dataclass(slots=True)
class CaseColumns:
    """What lists filter on and replies show. `prior`, `details` and `decided` are JSON."""

    key: int
    token: str
    opened_at: int
    id: str
    policy: str
    segment: str | None
    prior: str | None
    details: str | None
    seq: int
    head: str | None
    updated_at: int
    probability: float
    reports: int
    policy_version: int
    rules: int
    status: Status | Literal["erased"]
    action: str
    flags: int
    expires_at: int | None
    decided: str | None
    outcome: str | None
    reports_at_outcome: int | None


@dataclass(slots=True)
class CaseRow(CaseColumns):
    state: str


def key_in(token: str) -> int:
    return int(token[:16], 16)


def flags_in(bits: int) -> list[FlagKind]:
    return [kind for kind, bit in _BITS.items() if bits & bit] if bits else []


def as_json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)


def row_of(case: Case) -> CaseRow:
    evidence, chain = case.evidence, case.chain
    assert chain.token
    return CaseRow(
        key=key_in(chain.token),
        token=chain.token,
        opened_at=case.opened_at,
        id=case.id,
        policy=evidence.policy.key,
        segment=case.segment,
        prior=as_json(case.own_prior),
        details=as_json(case.details),
        seq=chain.seq,
        head=chain.head,
        updated_at=chain.time,
        probability=case.probability,
        reports=case.reports,
        policy_version=evidence.policy.version,
        rules=evidence.rules.version,
        status=case.status,
        action=fold(case.action),
        flags=sum([_BITS[kind] for kind in evidence.flag_kinds()]),
        expires_at=evidence.next_expiry(),
        decided=as_json(case.decided),
        outcome=case.outcome,
        reports_at_outcome=case.reports_at_outcome,
        state=_state_of(case),
    )


def case_in(row: CaseRow, versions: Versions) -> Case:
    policy, own = versions.policy_at(row.policy, row.policy_version), from_json(row.prior)
    pinned, observations, independent, origins, sources, action = orjson.loads(row.state)
    tests = {
        key: test
        for key, version in pinned.items()
        if (test := versions.test_at(key, version).fitted(policy.hypotheses))
    }
    known = [
        Observation(
            number=number,
            id=id_,
            test=test,
            result=result,
            origin=origin,
            sources=reported_by,
            reports=reports,
            observed_at=observed_at,
        )
        for number, id_, test, result, origin, reported_by, reports, observed_at in observations
    ]
    prior = prior_for(policy, row.segment, own)
    return Case(
        id=row.id,
        chain=Chain(row.token, row.seq, row.head, row.updated_at),
        evidence=Evidence(policy, prior, tests, known, independent, rules=RULES[row.rules]),
        segment=row.segment,
        own_prior=own,
        details=from_json(row.details),
        opened_at=row.opened_at,
        stand_ins=StandIns(origins=origins, sources=sources),
        reports=row.reports,
        status=row.status,
        action=action,
        probability=row.probability,
        decided=from_json(row.decided),
        outcome=row.outcome,
        reports_at_outcome=row.reports_at_outcome,
    )


def _state_of(case: Case) -> str:
    """Lists without names, to keep rows small. Releases stored this order, so only add to it."""
    evidence = case.evidence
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
    return orjson.dumps(state).decode()


def comparable(state: str) -> object:
    """A stored state, less the order of its observations, which means nothing."""
    if not state:
        return None
    pinned, observations, *rest = orjson.loads(state)
    return [pinned, sorted(observations), *rest]
