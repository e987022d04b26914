"""The labelled cases that a proposal learns from: a table's rows, or a policy's stored cases."""

from collections import Counter
from dataclasses import dataclass, field

from deciban.actions.past import Past, PastCase
from deciban.actions.proposals import STORED
from deciban.actions.service import Service
from deciban.learning import limits
from deciban.learning.findings import Tabulation, findings_of
from deciban.learning.history import UNSEEN, History
from deciban.learning.labelling import labelling, lopsided_by_finding
from deciban.schemas.hypotheses import index_of
from deciban.schemas.learning import build_history, codes_of
from deciban.schemas.problems import Document, Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import YES_NO, Test

_AFFIRMATIVE = ("yes", "true", "1", "y", "positive")


@dataclass(frozen=True)
class Sample:
    history: History
    origin: str
    labelling: Document
    bins: Document = field(default_factory=dict)
    """By test, where a table's numbers were binned."""
    left_out: dict[str, str] = field(default_factory=dict)


def from_stored(service: Service, catalog: Catalog, policy: Policy, period: Document) -> Sample:
    tests, past = catalog.fitting(policy), Past(service, policy, period, limits.CASES)
    labels: Counter[tuple[str, bool]] = Counter()
    table = Tabulation()
    for one in past:
        labels[one.labelled_under] += 1
        _add(table, one, policy, tests)
    for one in past.older_resolved():
        _add(table, one, policy, tests)
    origin = f"the {STORED} of '{policy.name}'"
    return Sample(table.history(policy.hypotheses, tests), origin, labelling(labels))


def _add(table: Tabulation, one: PastCase, policy: Policy, tests: dict[str, Test]) -> None:
    if (outcome := one.outcome_in(policy)) is not None:
        table.add(findings_of(one.under(policy, tests).weighing), outcome)


def from_table(table: Document, policy: Policy | None) -> Sample:
    """`table` is as `TableSchema` loads it."""
    names = table["outcomes"]["values"]
    hypotheses = list(policy.hypotheses) if policy else _hypotheses(table["outcomes"])
    places = [place for name in names if (place := index_of(name, hypotheses)) is not None]
    if policy and len(places) < len(names):
        raise Problem(
            422,
            f"The table's outcomes are {listed(names)}, but the policy '{policy.name}' asks about "
            f"{listed(hypotheses)}. Make them match, or learn a policy of another name.",
        )
    rows = build_history(table, hypotheses, places)
    known = rows.outcomes != UNSEEN
    actions = [""] * len(rows)
    if "actions" in table:
        spelt = [*table["actions"]["values"], ""]
        actions = [spelt[code] for code in codes_of(table["actions"])]
    labels = labelling(Counter(zip(actions, known.tolist(), strict=True)))
    if not known.all():
        labels["lopsided"] = labels["lopsided"] or lopsided_by_finding(rows)
    bins = {name: column["bins"] for name, column in table["tests"].items() if column.get("bins")}
    return Sample(rows.take(known), table["name"], labels, bins, table.get("left_out", {}))


def _hypotheses(outcomes: Document) -> list[str]:
    """The first of two is the one that a probability speaks of: `yes`, or else the rarer."""
    names: list[str] = outcomes["values"]
    if len(names) != 2:
        return names
    cases = dict(zip(names, ((codes_of(outcomes) == place).sum() for place in (0, 1)), strict=True))
    ordered = sorted(names, key=lambda name: (fold(name) not in _AFFIRMATIVE, cases[name], name))
    return list(YES_NO) if tuple(map(fold, ordered)) == YES_NO else ordered
