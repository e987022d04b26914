"""The labelled cases that a proposal learns from: a table's rows, or a policy's stored cases."""

from collections import Counter
from dataclasses import dataclass, field

from deciban.actions.learning.proposals import STORED
from deciban.actions.learning.stored_cases import StoredCase, StoredCases
from deciban.actions.service import Service
from deciban.explaining.wording import counted
from deciban.learning import limits
from deciban.learning.findings import Tabulation, findings_of
from deciban.learning.history import UNSEEN, History
from deciban.learning.labelling import Label, Labelling, labelling, lopsided_by_finding
from deciban.schemas.learning import (
    ColumnDocument,
    Period,
    ProposalRequest,
    TableDocument,
    build_history,
    codes_of,
)
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import BinDocument
from deciban.weighing.names import fold, index_of, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import YES_NO, Test

_OPPOSITE = {"yes": "no", "true": "false", "1": "0", "y": "n", "positive": "negative"}
_NOT_KNOWN = ("na", "n/a", "nan", "null", "unknown", "pending", "?", "-")


@dataclass(frozen=True)
class Sample:
    history: History
    origin: str
    labelling: Labelling
    bins: dict[str, list[BinDocument]] = field(default_factory=dict)
    """By test, where a table's numbers were binned."""
    left_out: dict[str, str] = field(default_factory=dict)
    first_is_meant: bool = True
    """False if the first hypothesis is merely the rarer outcome, or the first by name."""


def from_stored(service: Service, catalog: Catalog, policy: Policy, period: Period) -> Sample:
    tests, stored = catalog.fitting(policy), StoredCases(service, policy, period, limits.CASES)
    labels: Counter[Label] = Counter()
    table = Tabulation()
    for one in stored:
        labels[one.labelled_under] += 1
        _add(table, one, policy, tests)
    for one in stored.older_resolved():
        _add(table, one, policy, tests)
    origin = f"the {STORED} of '{policy.name}'"
    return Sample(table.history(policy.hypotheses, tests), origin, labelling(labels))


def _add(table: Tabulation, one: StoredCase, policy: Policy, tests: dict[str, Test]) -> None:
    if (outcome := one.outcome_in(policy)) is not None:
        table.add(findings_of(one.under(policy, tests).weighing), outcome)


def from_table(table: TableDocument, request: ProposalRequest, policy: Policy | None) -> Sample:
    names = table["outcomes"]["values"]
    if policy:
        hypotheses, meant = list(policy.hypotheses), True
    else:
        hypotheses, meant = _hypotheses(table["outcomes"], request.hypothesis)
    if request.prior is not None and not meant:
        raise Problem(422, f"Which of {listed(names)} is the prior of? Name it with --hypothesis.")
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
    labels = labelling(Counter(map(Label, actions, known.tolist())))
    if not known.all():
        labels["lopsided"] = labels["lopsided"] or lopsided_by_finding(rows)
    bins = {name: column["bins"] for name, column in table["tests"].items() if column.get("bins")}
    return Sample(rows.take(known), table["name"], labels, bins, table.get("left_out", {}), meant)


def _hypotheses(outcomes: ColumnDocument, asked: str | None) -> tuple[list[str], bool]:
    """A probability speaks of the first: the one asked for, or `yes`, or else the rarer of two."""
    names = outcomes["values"]
    cases = {name: int((codes_of(outcomes) == place).sum()) for place, name in enumerate(names)}
    _refuse_strays(cases)
    if asked and index_of(asked, names) is None:
        raise Problem(422, f"There is no outcome '{asked}' among {listed(names)}.")
    wanted = [fold(asked)] if asked else _OPPOSITE if len(names) == 2 else []
    ordered = sorted(names, key=cases.__getitem__) if len(names) == 2 else list(names)
    ordered.sort(key=lambda name: fold(name) not in wanted)
    meant = fold(ordered[0]) in wanted
    return list(YES_NO) if tuple(map(fold, ordered)) == YES_NO else ordered, meant


def _refuse_strays(cases: dict[str, int]) -> None:
    """A slip, a total or a word for "not known" would otherwise become a hypothesis."""
    keys = set(map(fold, cases))
    pair = next((set(pair) for pair in _OPPOSITE.items() if keys >= set(pair)), keys)
    if all(key.isdecimal() and int(key) < len(keys) for key in keys):
        pair = keys  # classes that are numbered from 0
    for name, count in cases.items():
        if fold(name) in _NOT_KNOWN or fold(name) not in pair or (count == 1 and len(keys) > 2):
            raise Problem(
                422,
                f"'{name}', in {counted(count, 'case')}, does not look like an outcome. Correct "
                f"it, or pass --blank '{name}' if it means not known. If it is one, publish the "
                "policy with its hypotheses first.",
            )
