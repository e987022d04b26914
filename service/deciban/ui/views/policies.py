"""Policies, and what they would advise."""

from dataclasses import dataclass

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases.evaluation import evaluate
from deciban.actions.cases.explanations import candidates, explained
from deciban.actions.catalog import versions
from deciban.cases.times import format_time
from deciban.explaining.explanation import Explanation
from deciban.schemas.evidence import EvaluationRequest
from deciban.schemas.paging import PageQuery
from deciban.schemas.requests import load
from deciban.ui.charts.curves import PRIORS, Curve
from deciban.ui.charts.waterfall import Waterfall, subject_of, waterfall
from deciban.ui.forms import WhatIfQuery
from deciban.ui.own_tests import own_tests
from deciban.ui.pages import page
from deciban.ui.views.versions import policy_lineage
from deciban.ui.visits import Visit
from deciban.weighing.documents import PriorDocument
from deciban.weighing.names import fold
from deciban.weighing.odds import as_ratio, log_odds_of, logit, probabilities_of, with_log_odds
from deciban.weighing.policies import Policy

_FINDING = "finding:"


@dataclass
class Supposed:
    said: Explanation
    subject: int
    waterfall: Waterfall
    curve: Curve
    priors: tuple[float, ...] = PRIORS


@page("GET", "/ui/policies", Permission.READ_ALL)
def policies(visit: Visit) -> Response:
    found = versions.list_policies(visit.service, visit.load(PageQuery))
    return visit.page("policies.html", found=found)


@page("GET", "/ui/policies/<name>", Permission.READ_ALL)
def policy(visit: Visit, name: str, supposed: Supposed | None = None) -> Response:
    service, line, tests = visit.service, policy_lineage(visit, name), []
    catalog = service.catalog()
    shown = catalog.versions.policy_at(fold(name), line.shown["version"])
    if line.in_force:
        nothing = evaluate(service, visit.key, EvaluationRequest(policy=name)).evidence
        tests = candidates(service, nothing, anything=True)
    return visit.page(
        "policy.html",
        line=line,
        shown=line.shown,
        policy=shown,
        own=own_tests(catalog, shown),
        tests=sorted(tests, key=lambda test: test.key),
        prefix=_FINDING,
        supposed=supposed,
    )


@page("POST", "/ui/policies/<name>", Permission.READ_ALL)
def what_if(visit: Visit, name: str) -> Response:
    """Stores nothing. It is posted only because the findings may not fit in an address."""
    service, supposed = visit.service, None
    with visit.keeping_refusal():
        findings = {
            field.removeprefix(_FINDING): result
            for field, result in visit.typed.items()
            if field.startswith(_FINDING)
        }
        document: dict[str, object] = {
            "policy": name,
            "findings": findings,
            "observed_at": format_time(service.now()),
        }
        if prior := visit.load(WhatIfQuery).prior:
            versions.get_policy(service, name)
            document["prior"] = _own_prior(service.catalog().policy(fold(name)), prior)
        elif "segment" in visit.typed:
            document["segment"] = visit.typed["segment"]
        evidence = evaluate(service, visit.key, load(EvaluationRequest, document)).evidence
        subject, ends = subject_of(evidence), (evidence.weighing.posterior, evidence.prior.vector)
        after, before = (log_odds_of(end, subject) for end in ends)
        chart, curve = waterfall(evidence, subject, whole=True), Curve(as_ratio(after - before))
        supposed = Supposed(explained(service, evidence), subject, chart, curve)
    return policy(visit, name, supposed)


def _own_prior(policy: Policy, probability: float) -> PriorDocument:
    """The other hypotheses share the rest as they do in the policy's prior."""
    chances = probabilities_of(with_log_odds(policy.prior.vector, 0, logit(probability)))
    by_name = dict(zip(policy.hypotheses, chances, strict=True))
    return {"probabilities": by_name, "basis": "supposed on this page"}
