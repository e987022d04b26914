"""From the names in a request to the policy, tests and results that they mean."""

from collections.abc import Mapping, Sequence
from os import urandom

from marshmallow import ValidationError

from deciban.cases.case import Case, Submission, prior_for
from deciban.cases.entries import Chain
from deciban.cases.times import format_time
from deciban.schemas import limits
from deciban.schemas.policies import check_prior
from deciban.schemas.problems import Document, Problem, as_problem
from deciban.storage.catalog import Catalog
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test, given_cycle

Path = Sequence[str | int]

_CLOCK_SLACK = 3600 * 1_000_000


def known(catalog: Catalog, kind: str, name: str, path: Path | None = None) -> str:
    """A test's or policy's key. Without a path into the body, the name came from the URL."""
    key, current = fold(name), catalog.current(kind)
    if key in current:
        return key
    plural = "tests" if kind == "test" else "policies"
    detail = (
        f"There is no {kind} '{name}'. The known {plural} are: {listed(sorted(current))}. "
        f"Add one with PUT /v1/{plural}/NAME."
    )
    raise Problem(404, detail) if path is None else Problem.at(path, detail)


def policy_named(catalog: Catalog, name: str) -> Policy:
    return catalog.policy(known(catalog, "policy", name, ["policy"]))


def fitted(test: Test, policy: Policy, path: Path) -> Test:
    if fit := test.fitted(policy.hypotheses):
        return fit
    raise Problem.at(
        path,
        f"The test '{test.name}' speaks of {listed(test.hypotheses)}, but the policy "
        f"'{policy.name}' asks about {listed(policy.hypotheses)}. They must match.",
    )


def new_case(
    catalog: Catalog, policy: Policy, case_id: str, document: Document, chain: Chain
) -> Case:
    """Not yet opened, so it can still be dropped."""
    segment, own = document.get("segment"), document.get("prior")
    if segment and own:
        raise Problem.at(["prior"], "Send a `segment` or a `prior`, not both.")
    if segment and fold(segment) not in policy.segments:
        detail = f"There is no segment '{segment}'. The known ones are: {listed(policy.segments)}."
        raise Problem.at(["segment"], detail)
    if own:
        try:
            check_prior(["prior"], own, policy.hypotheses)
        except ValidationError as error:
            raise as_problem(error) from None
    tests = {key: fitted(catalog.test(key), policy, ["policy"]) for key in policy.if_absent}
    evidence = Evidence(policy, prior_for(policy, segment, own), tests)
    return Case(case_id, chain, evidence, segment and fold(segment), own)


def readings(document: Document, at: Path = ()) -> Mapping[str, str | float]:
    """What a report says, by test: a result's name or a value."""
    if "findings" in document:
        for name in document.keys() & {"test", "result", "value"}:
            raise Problem.at([*at, name], f"Send `findings` or `{name}`, not both.")
        findings: Mapping[str, str | float] = document["findings"]
        return findings
    if "test" not in document:
        raise Problem.at([*at, "test"], "Send `test` with its `result`, or `findings`.")
    if ("result" in document) == ("value" in document):
        raise Problem.at([*at, "result"], "Send either `result` or a numeric `value`.")
    return {document["test"]: document["result" if "result" in document else "value"]}


def report_ids(first: str | None, count: int) -> list[str]:
    """Of several findings, the first takes the request's id and the rest add ~2, ~3 and so on."""
    first = first or urandom(8).hex()
    return [first, *(f"{first}~{number}" for number in range(2, count + 1))]


def _taken_up(catalog: Catalog, key: str, policy: Policy, kept: Mapping[str, Test]) -> Test | None:
    """The newest version that agrees with those that a case keeps, which may be older.

    Publishing checks only the current versions against one another.
    """
    for version in range(catalog.tests.get(key, 0), 0, -1):
        test = catalog.versions.test_at(key, version).fitted(policy.hypotheses)
        if test is None or not test.given:
            return test
        if not (policy.grouped_with_given(test) or given_cycle({**kept, key: test})):
            return test
    return None


def _test_named(
    catalog: Catalog, policy: Policy, kept: dict[str, Test], name: str, document: Document, at: Path
) -> Test:
    key = fold(name)
    if test := kept.get(key) or _taken_up(catalog, key, policy, kept):
        kept[key] = test
        return test
    path = _path(document, at, name, "test")
    fitted(catalog.test(known(catalog, "test", name, path)), policy, path)
    detail = f"The `given` of '{name}' clashes with versions that this case keeps. Re-weigh it."
    raise Problem.at(path, detail, 409)


def _result(test: Test, name: str, reading: str | float, document: Document, at: Path) -> str:
    if test.needs_time and "observed_at" not in document:
        rule = "latest_wins" if test.latest_wins else "expires_after"
        detail = f"Send the time of the measurement: the test '{test.name}' has `{rule}`."
        raise Problem.at([*at, "observed_at"], detail)
    if isinstance(reading, str):
        if (result := fold(reading)) in test.results:
            return result
        field, fault = "result", f"has no result '{reading}'"
    elif test.bins:
        return test.result_for(reading)
    else:
        field, fault = "value", "has no `bins`, so it takes no number"
    names = [result.name for result in test.results.values()]
    detail = (
        f"The test '{test.name}' (version {test.version}) {fault}. Its results are {listed(names)}."
    )
    raise Problem.at(_path(document, at, name, field), detail, choices=names)


def _path(document: Document, at: Path, test: str, field: str) -> Path:
    return [*at, "findings", test] if "findings" in document else [*at, field]


def submissions(
    catalog: Catalog,
    evidence: Evidence,
    document: Document,
    source: str,
    ids: Sequence[str],
    now: int,
    at: Path = (),
) -> list[Submission]:
    spelt = {"source": source}
    source = origin = fold(source)
    if "origin" in document:
        spelt["origin"] = document["origin"]
        origin = fold(document["origin"])
    independent, when = source in evidence.policy.independent_sources, document.get("observed_at")
    sent, kept = [], dict(evidence.tests)
    for id_, (name, reading) in zip(ids, readings(document, at).items(), strict=True):
        test = _test_named(catalog, evidence.policy, kept, name, document, at)
        result = _result(test, name, reading, document, at)
        if test.needs_time and document["observed_at"] > now + _CLOCK_SLACK:
            # It would outrank or outlast every true report.
            detail = f"This is in the future: it is now {format_time(now)}. Check the time zone."
            raise Problem.at([*at, "observed_at"], detail)
        private: Document = {"id": id_, **spelt}
        if not isinstance(reading, str):
            private["value"] = reading
        sent.append(Submission(id_, test, result, origin, source, independent, when, private))
    if sent and "details" in document:
        sent[0].private["details"] = document["details"]  # once, however many findings
    return sent


def check_room(case: Case, sent: Sequence[Submission]) -> None:
    if sum(map(len, case.evidence.observations.values())) + len(sent) <= limits.OBSERVATIONS:
        return
    distinct = {(o.test, o.result, o.origin) for o in case.evidence.all_observations()}
    origins = case.stand_ins.origins
    distinct.update((s.test.key, s.result, origins.get(s.origin, s.origin)) for s in sent)
    if len(distinct) > limits.OBSERVATIONS:
        raise Problem(
            422,
            f"A case holds at most {limits.OBSERVATIONS:,} distinct observations; copies do not "
            "count. Retract some, give the test an `expires_after`, or open another case.",
        )
