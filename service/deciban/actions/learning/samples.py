"""The cases that a proposal learns from: a table's rows, or a policy's stored cases."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from deciban.actions.learning.proposals import STORED
from deciban.actions.learning.stored_cases import StoredCase, StoredCases
from deciban.actions.learning.tables import history_of, ratings_of
from deciban.actions.service import Service
from deciban.explaining.wording import counted
from deciban.learning import limits
from deciban.learning.findings import Tabulation, findings_of
from deciban.learning.history import UNSEEN, History
from deciban.learning.labelling import Label, Labelling, labelling, lopsided_by_finding
from deciban.learning.origins.ratings import Ratings
from deciban.learning.readings import Readings
from deciban.schemas.learning import (
    ColumnDocument,
    Period,
    ProposalRequest,
    TableDocument,
    places_in,
)
from deciban.schemas.limits import HYPOTHESES
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import BinDocument
from deciban.weighing.names import fold, index_of, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import YES_NO

_OPPOSITE = {"yes": "no", "true": "false", "1": "0", "y": "n", "positive": "negative"}
_FEW_OUTCOMES = 100
_NOT_KNOWN = ("na", "n/a", "nan", "null", "unknown", "pending", "?", "-")


@dataclass(frozen=True)
class Sample:
    history: History
    """The cases that have an outcome, with each test's first result."""
    ratings: Callable[[], Ratings]
    """Every report. It is large, and made only if it is needed."""
    has_rivals: bool
    """Whether any test has several origins."""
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
    table, readings = Tabulation(), Readings(policy, tests)

    def add(one: StoredCase) -> None:
        evidence = one.under(policy, tests)
        one.add_to(readings, evidence)
        if (outcome := one.outcome_in(policy)) is not None:
            table.add(findings_of(evidence.weighing), outcome)

    for one in stored:
        labels[one.labelled_under] += 1
        add(one)
    for one in stored.older_resolved():
        add(one)
    history, origin = table.history(policy.hypotheses, tests), f"the {STORED} of '{policy.name}'"
    return Sample(history, readings.ratings, readings.has_rivals, origin, labelling(labels))


def from_table(table: TableDocument, request: ProposalRequest, policy: Policy | None) -> Sample:
    names = table["outcomes"]["values"]
    if policy:
        hypotheses, meant = list(policy.hypotheses), True
    else:
        hypotheses, meant = _hypotheses(_classes(table), request.hypothesis)
    if request.prior is not None and not meant:
        detail = f"Which of {listed(hypotheses)} is the prior of? Name it with --hypothesis."
        raise Problem(422, detail)
    places = [place for name in names if (place := index_of(name, hypotheses)) is not None]
    if policy and len(places) < len(names):
        raise Problem(
            422,
            f"The table's outcomes are {listed(names)}, but the policy '{policy.name}' asks about "
            f"{listed(hypotheses)}. Make them match, or learn a policy of another name.",
        )
    outcomes = np.array([*places, UNSEEN])[places_in(table["outcomes"]["rows"])]
    rows, known = history_of(table, hypotheses, outcomes), outcomes != UNSEEN
    actions = [""] * len(rows)
    if "actions" in table:
        spelt = [*table["actions"]["values"], ""]
        actions = [spelt[code] for code in places_in(table["actions"]["rows"])]
    labels = labelling(Counter(map(Label, actions, known.tolist())))
    if known.any() and not known.all():
        labels["lopsided"] = labels["lopsided"] or lopsided_by_finding(rows)
    return Sample(
        rows.take(known),
        partial(ratings_of, table, hypotheses, outcomes),
        "origins" in table,
        table["name"],
        labels,
        {name: column["bins"] for name, column in table["tests"].items() if column.get("bins")},
        table.get("left_out", {}),
        meant,
    )


def _classes(table: TableDocument) -> dict[str, int]:
    """How often each outcome came. Where results name the outcomes, they may name more."""
    outcomes, results = _counted(table["outcomes"]), Counter[str]()
    spelt = {fold(name): name for name in outcomes}
    for column in table["tests"].values():
        for name, count in _counted(column).items():
            results[spelt.setdefault(fold(name), name)] += count
    few = sum(outcomes.values()) < _FEW_OUTCOMES and outcomes.keys() <= results.keys()
    if not few:
        return outcomes
    if not outcomes and set(spelt) == {"positive", "negative"}:
        return dict.fromkeys(YES_NO, results.total())
    vocabularies = {frozenset(map(fold, column["values"])) for column in table["tests"].values()}
    if len(results) <= HYPOTHESES and frozenset(spelt) in vocabularies:
        return dict(results)
    if not outcomes:
        raise Problem(
            422,
            f"No case has an outcome, so the results must name the hypotheses, or be `positive` "
            f"and `negative`. These tests' results differ: {listed(results)}. If a column has the "
            "outcomes, pass --rename 'Is Fraud=outcome'.",
        )
    return outcomes


def _counted(column: ColumnDocument) -> dict[str, int]:
    counts = np.bincount(places_in(column["rows"]) + 1, minlength=len(column["values"]) + 1)
    return dict(zip(column["values"], counts[1:].tolist(), strict=True))


def _hypotheses(cases: dict[str, int], asked: str | None) -> tuple[list[str], bool]:
    """A probability speaks of the first: the one asked for, or `yes`, or else the rarer of two."""
    names = list(cases)
    _refuse_strays(cases)
    if not names:
        raise Problem(422, "There are no outcomes or results to learn from.")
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
