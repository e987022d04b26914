"""A case to and from its row. The row holds its observations, never all its reports."""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict, cast

import orjson

from deciban.audit.replay import Versions, test_under
from deciban.cases.case import Case, prior_for
from deciban.cases.case_entries import Status
from deciban.cases.chain import Chain
from deciban.cases.stand_ins import StandIns
from deciban.cases.withdrawals import Withdrawal
from deciban.weighing.evidence import Evidence, Named
from deciban.weighing.flags import KINDS, FlagKind
from deciban.weighing.names import fold
from deciban.weighing.observations import Label, Observation
from deciban.weighing.rules import RULES
from deciban.weighing.tallies import Origins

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
    reserved_until: int | None = None


class _SeldomNeeded(TypedDict, total=False):
    """The part of `state` that most cases lack, and so do not store."""

    sampled: dict[str, tuple[Label | None, Label | None]]
    """The sample and the value of each observation that has either, by its number."""
    samples: dict[str, int]
    values: dict[str, int]
    independent_origins: list[Label]
    withdrawals: list[Any]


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
    pinned, observations, independent, origins, sources, action, *later = orjson.loads(row.state)
    rules, seldom = RULES[row.rules], cast(_SeldomNeeded, later[0] if later else {})
    tests = {
        key: test
        for key, version in pinned.items()
        if (test := rules.fit(test_under(versions, policy, key, version), policy))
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
    if samples := seldom.get("sampled"):
        for observation in known:
            observation.sample, observation.value = samples.get(
                str(observation.number), (None, None)
            )
    prior = prior_for(policy, row.segment, own)
    names: dict[Label, str] = {number: name for name, number in origins.items()}
    named = Named(set(independent), Origins(set(seldom.get("independent_origins", ())), names))
    return Case(
        id=row.id,
        chain=Chain(row.token, row.seq, row.head, row.updated_at),
        evidence=Evidence(policy, prior, tests, known, named, rules=rules),
        segment=row.segment,
        own_prior=own,
        details=from_json(row.details),
        opened_at=row.opened_at,
        stand_ins=StandIns(
            origins=origins,
            sources=sources,
            samples=seldom.get("samples", {}),
            values=seldom.get("values", {}),
        ),
        withdrawals=[Withdrawal(**one) for one in seldom.get("withdrawals", ())],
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
    evidence, stand_ins, observations = (
        case.evidence,
        case.stand_ins,
        case.evidence.all_observations(),
    )
    state: list[object] = [
        {key: test.version for key, test in evidence.tests.items()},
        [
            (o.number, o.id, o.test, o.result, o.origin, o.sources, o.reports, o.observed_at)
            for o in observations
        ],
        sorted(evidence.named.independent_sources),
        stand_ins.origins,
        stand_ins.sources,
        case.action,
    ]
    sampled = {str(o.number): (o.sample, o.value) for o in observations if o.sample or o.value}
    if sampled or stand_ins.samples or evidence.named.origins.independent or case.withdrawals:
        seldom: _SeldomNeeded = {
            "sampled": sampled,
            "samples": stand_ins.samples,
            "values": stand_ins.values,
            "independent_origins": sorted(evidence.named.origins.independent),
            "withdrawals": case.withdrawals,
        }
        state.append(seldom)
    return orjson.dumps(state).decode()


def comparable(state: str) -> object:
    """A stored state, less the order of its observations, which means nothing."""
    if not state:
        return None
    pinned, observations, *rest = orjson.loads(state)
    return [pinned, sorted(observations), *rest]
