"""A test's document: checking it, and building the test from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, cast

from marshmallow import ValidationError, fields, validates_schema

from deciban.schemas import limits
from deciban.schemas.fields import (
    ByName,
    Flag,
    Id,
    Many,
    Name,
    Number,
    Strict,
    Text,
    Whole,
    about,
    loads,
    names,
    overlap,
    probability,
    within,
)
from deciban.schemas.hypotheses import check_row
from deciban.schemas.problems import Path, fault
from deciban.schemas.requests import Request
from deciban.schemas.versions import VersionSchema
from deciban.weighing import accuracy
from deciban.weighing.documents import (
    Accuracy,
    BinDocument,
    DampingDocument,
    EchoDocument,
    GivenDocument,
    ProvenanceDocument,
    TestDocument,
    results_stated,
)
from deciban.weighing.names import fold, in_order, listed
from deciban.weighing.tests import INCONCLUSIVE, YES_NO, Bin, Damping, Given, Result, Test

_FORMS = ("sensitivity", "ratios", "counts", "likelihoods")


def _ratio() -> Number:
    advice = (
        "Send a ratio from 1e-12 to 1e12. A ratio of 0 would make a case immune to all later "
        "evidence: for a result never seen under a hypothesis, send the study's `counts`."
    )
    return Number(validate=within(1e-12, 1e12, advice), metadata={"exclusiveMinimum": 0})


def _table(cell: fields.Field[Any], least: int = 1, **kwargs: Any) -> ByName:
    return ByName(ByName(cell, limits.HYPOTHESES, 2), limits.RESULTS, least, **kwargs)


class TestName(Request):
    name: Annotated[str, Id(routes=("versions", "explanation"))]


@loads(ProvenanceDocument)
class ProvenanceSchema(Strict):
    reference = Text(required=True, metadata=about("Where the numbers came from."))
    population = Text()
    method = Text()
    measured_on = Text(metadata=about("A date or period, as text.", "2026-09-30"))
    url = Text()


@loads(GivenDocument)
class GivenSchema(Strict):
    test = Name(required=True)
    result = Name(required=True)
    ratios = ByName(_ratio(), limits.RESULTS)
    likelihoods = _table(probability(), metadata=about("In place of `ratios`."))


@loads(BinDocument)
class BinSchema(Strict):
    result = Name(required=True)
    below = Number(metadata=about("Exclusive. The last bin has none."))


@loads(Accuracy)
class AccuracySchema(Strict):
    """In exactly one form: rates, `ratios`, `counts` or `likelihoods`."""

    sensitivity = probability()
    specificity = probability()
    ratios = ByName(_ratio(), limits.RESULTS, metadata=about("By result."))
    intervals = ByName(
        Many(_ratio(), 2, 2), limits.RESULTS, 0, metadata=about("95% intervals of `ratios`.")
    )
    counts = _table(Whole(0, 10**12), 2, metadata=about("By result, then hypothesis."))
    likelihoods = _table(probability(), metadata=about("By result, then hypothesis."))


@loads(EchoDocument)
class EchoSchema(Strict):
    origins = names(limits.ORIGINS, 2, required=True)
    reason = Text(required=True)


@loads(DampingDocument)
class DampingSchema(Strict):
    """The sum of origins as strong as n usual ones keeps scale / (1 + overlap * (n - 1))."""

    scale = Number(required=True, validate=within(0.01, 10, "Send a number from 0.01 to 10."))
    overlap = overlap(required=True)
    caps = ByName(
        Number(validate=within(1, 1e15, "Send a ratio from 1 to 1e15.")),
        limits.HYPOTHESES,
        2,
        metadata=about("The greatest ratio that the test may give each hypothesis."),
    )


@loads(TestDocument)
class TestSchema(VersionSchema, AccuracySchema):
    """Accuracy comes in exactly one form: rates, `ratios`, `counts` or `likelihoods`."""

    provenance = fields.Nested(ProvenanceSchema, required=True)
    hypotheses = names(limits.HYPOTHESES, 2, load_default=lambda: list(YES_NO))
    repeat_overlap = overlap(
        load_default=1.0, metadata=about("How much a further observation repeats the others.")
    )
    given = Many(
        fields.Nested(GivenSchema),
        limits.RESULTS,
        metadata=about("This test's ratios once another finding stands."),
    )
    bins = Many(fields.Nested(BinSchema), limits.RESULTS, metadata=about("For a numeric `value`."))
    latest_wins = Flag(metadata=about("Of one origin's reports, only the latest stands."))
    expires_after = Number(
        validate=within(1e-3, 3.2e9, "Send a number of seconds, from 0.001 to 100 years."),
        metadata=about("Seconds after `observed_at` at which a report stops counting."),
    )
    detects = Name(metadata=about("For a `yes`/`no` test: the hypothesis that `yes` stands for."))
    origins = ByName(
        fields.Nested(AccuracySchema),
        limits.ORIGINS,
        0,
        metadata=about("The accuracy of each origin that has its own. These names are public."),
    )
    echoes = Many(
        fields.Nested(EchoSchema),
        limits.ORIGINS,
        metadata=about("Groups of origins that count as one. These names are public."),
    )
    damping = fields.Nested(DampingSchema)

    @validates_schema
    def check(self, document: TestDocument, **_: Any) -> None:
        _check_form(document, [])
        if "detects" in document and set(map(fold, document["hypotheses"])) != set(YES_NO):
            raise fault(["detects"], "Leave this out: the test already names its `hypotheses`.")
        _check_numbers(document, document["hypotheses"], [])
        results = _results(document, document["hypotheses"])
        for index, given in enumerate(document.get("given", ())):
            if ("ratios" in given) == ("likelihoods" in given):
                raise fault(["given", index], "Send either `ratios` or `likelihoods`.")
            _check_numbers(cast(Accuracy, given), document["hypotheses"], ["given", index])
            form = "ratios" if "ratios" in given else "likelihoods"
            for name in given.get("ratios") or given["likelihoods"]:
                _check_result(["given", index, form, name], name, results)
        _check_bins(document.get("bins", []), results)
        _check_origins(document, results)


def _check_origins(document: TestDocument, results: dict[str, Result]) -> None:
    hypotheses = document["hypotheses"]
    for origin, own in document.get("origins", {}).items():
        _check_form(own, ["origins", origin])
        _check_numbers(own, hypotheses, ["origins", origin])
        for name in results_stated(own):
            _check_result(["origins", origin], name, results)
    seen: set[str] = set()
    for index, echo in enumerate(document.get("echoes", ())):
        for origin in seen.intersection(map(fold, echo["origins"])):
            detail = f"'{origin}' is in an earlier group too. Join the two groups."
            raise fault(["echoes", index, "origins"], detail)
        seen.update(map(fold, echo["origins"]))
    if "damping" in document and "caps" in document["damping"]:
        check_row(["damping", "caps"], document["damping"]["caps"], hypotheses)


def _check_form(document: Accuracy, path: Path) -> None:
    for one, other in ("sensitivity", "specificity"), ("specificity", "sensitivity"):
        if one in document and other not in document:
            raise fault([*path, other], f"Send `{other}` together with `{one}`.")
    forms = [form for form in _FORMS if form in document]
    if len(forms) != 1:
        detail = (
            "State the accuracy in exactly one form: `sensitivity` and `specificity`, `ratios`, "
            f"`counts` or `likelihoods`. This has {listed(forms)}."
        )
        raise fault(path, detail) if path else ValidationError(detail)


def _check_numbers(stated: Accuracy, hypotheses: list[str], path: Path) -> None:
    for form in "sensitivity", "ratios":
        if form in stated and len(hypotheses) > 2:
            raise fault([*path, form], "With more than two hypotheses, send `likelihoods`.")
    for name, (low, high) in stated.get("intervals", {}).items():
        if name not in stated.get("ratios", ()):
            raise fault([*path, "intervals", name], "Name a result exactly as `ratios` does.")
        if not low <= stated["ratios"][name] <= high:
            raise fault([*path, "intervals", name], "Send [low, high] with the ratio between them.")
    for form, table in _tables(stated).items():
        for name, row in table.items():
            check_row([*path, form, name], row, hypotheses)
        rows = [in_order(row, hypotheses) for row in table.values()]
        for hypothesis, column in zip(hypotheses, zip(*rows, strict=True), strict=False):
            if form == "counts" and not sum(column):
                raise fault(
                    [*path, form], f"No case of '{hypothesis}' was counted. Send at least one."
                )
            # The slack allows for published figures that were rounded.
            if form == "likelihoods" and sum(column) > 1.02:
                raise fault(
                    [*path, form],
                    f"The chances of the results under '{hypothesis}' add up to {sum(column):g}. "
                    "Each is P(result | hypothesis), so they add up to at most 1.",
                )


def _tables(stated: Accuracy) -> dict[str, Mapping[str, Mapping[str, float]]]:
    """Whichever of the forms with a row for each result are stated."""
    tables = {"counts": stated.get("counts"), "likelihoods": stated.get("likelihoods")}
    return {form: table for form, table in tables.items() if table}


def _check_result(path: Path, name: str, results: dict[str, Result]) -> None:
    if fold(name) not in results and fold(name) != INCONCLUSIVE:
        known = listed(result.name for result in results.values())
        raise fault(path, f"This test has no result '{name}'. Its results are {known}.")


def _check_bins(bins: list[BinDocument], results: dict[str, Result]) -> None:
    for index, bin_ in enumerate(bins):
        _check_result(["bins", index, "result"], bin_["result"], results)
        if ("below" in bin_) == (index == len(bins) - 1):
            raise fault(["bins", index, "below"], "Give `below` on every bin but the last.")
    for index, (lower, upper) in enumerate(pairwise(bins[:-1]), start=1):
        if upper["below"] <= lower["below"]:
            raise fault(["bins", index, "below"], "List the bins in rising order of `below`.")


def _results(stated: Accuracy, hypotheses: Sequence[str], capped: bool = True) -> dict[str, Result]:
    if "sensitivity" in stated:
        results = accuracy.from_rates(stated["sensitivity"], stated["specificity"])
    elif "ratios" in stated:
        results = accuracy.from_ratios(stated["ratios"], stated.get("intervals", {}))
    else:
        (table,) = _tables(stated).values()
        rows = {name: in_order(row, hypotheses) for name, row in table.items()}
        counted = "counts" in stated
        results = accuracy.from_counts(rows, capped) if counted else accuracy.from_likelihoods(rows)
    return {result.weight.name: result for result in results}


def _damping(stated: DampingDocument, hypotheses: Sequence[str]) -> Damping:
    caps = in_order(stated["caps"], hypotheses) if "caps" in stated else None
    return Damping(stated["scale"], stated["overlap"], caps)


def build_test(name: str, version: int, document: TestDocument, own: bool = False) -> Test:
    """From a document as `TestSchema` loaded it. It checks nothing, so stored ones always open."""
    hypotheses = tuple(document["hypotheses"])
    results = _results(document, hypotheses)
    results.setdefault(INCONCLUSIVE, accuracy.weightless(INCONCLUSIVE, len(hypotheses)))
    test = Test(
        name,
        version,
        hypotheses,
        results,
        repeat_overlap=document["repeat_overlap"],
        given=[
            Given(
                fold(given["test"]),
                fold(given["result"]),
                _results(cast(Accuracy, given), hypotheses),
            )
            for given in document.get("given", ())
        ],
        bins=[Bin(fold(b["result"]), b.get("below")) for b in document.get("bins", ())],
        latest_wins=document["latest_wins"],
        expires_after=document.get("expires_after"),
        detects=document.get("detects"),
        origins={
            fold(origin): _results(stated, hypotheses)
            for origin, stated in document.get("origins", {}).items()
        },
        echoes={
            fold(origin): group
            for group, echo in enumerate(document.get("echoes", ()))
            for origin in echo["origins"]
        },
        damping=_damping(document["damping"], hypotheses) if "damping" in document else None,
        own=own,
    )
    if all(all(row.values()) for row in document.get("counts", {}).values()):
        return test
    uncapped = results | _results(document, hypotheses, capped=False)
    return replace(test, with_halves=replace(test, results=uncapped))
