"""Policies, and what they would advise."""

from flask import Response

from deciban.actions.cases import review
from deciban.actions.catalog import versions
from deciban.cases.times import format_time
from deciban.schemas.evidence import EvaluationSchema
from deciban.schemas.problems import Document, load
from deciban.schemas.queries import PageQuery
from deciban.ui.charts.curves import PRIORS, Curve
from deciban.ui.charts.waterfall import subject_of, waterfall
from deciban.ui.forms import WhatIfQuery
from deciban.ui.views.versions import lineage
from deciban.ui.visits import Visit
from deciban.weighing.names import fold
from deciban.weighing.odds import as_ratio, log_odds_of, logit, probabilities_of, with_log_odds
from deciban.weighing.policies import Policy

_FINDING = "finding:"


def policies(visit: Visit) -> Response:
    found = versions.list_current(visit.service, "policy", visit.load(PageQuery()))
    return visit.page("policies.html", found=found)


def policy(visit: Visit, name: str, supposed: Document | None = None) -> Response:
    service, line = visit.service, lineage(visit, "policy", name)
    nothing, _ = review.suppose(service, visit.key, {"policy": name})
    return visit.page(
        "policy.html",
        line=line,
        shown=line.shown,
        policy=service.catalog().versions.policy_at(fold(name), line.shown["version"]),
        tests=sorted(review.next_tests(service, nothing), key=lambda test: test.key),
        prefix=_FINDING,
        supposed=supposed,
    )


def what_if(visit: Visit, name: str) -> Response:
    """Stores nothing. It is posted only because the findings may not fit in an address."""
    service, supposed = visit.service, None
    with visit.keeping_refusal():
        findings = {
            field.removeprefix(_FINDING): result
            for field, result in visit.typed.items()
            if field.startswith(_FINDING)
        }
        document = {"policy": name, "findings": findings, "observed_at": format_time(service.now())}
        if prior := visit.load(WhatIfQuery()).get("prior"):
            versions.get_version(service, "policy", name)
            document["prior"] = _own_prior(service.catalog().policy(fold(name)), prior)
        elif "segment" in visit.typed:
            document["segment"] = visit.typed["segment"]
        evidence, said = review.suppose(service, visit.key, load(EvaluationSchema(), document))
        subject, ends = subject_of(evidence), (evidence.weighing.posterior, evidence.prior.vector)
        after, before = (log_odds_of(end, subject) for end in ends)
        supposed = {
            "said": said,
            "subject": subject,
            "waterfall": waterfall(evidence, subject, whole=True),
            "curve": Curve(as_ratio(after - before)),
            "priors": PRIORS,
        }
    return policy(visit, name, supposed)


def _own_prior(policy: Policy, probability: float) -> Document:
    """The other hypotheses share the rest as they do in the policy's prior."""
    chances = probabilities_of(with_log_odds(policy.prior.vector, 0, logit(probability)))
    by_name = dict(zip(policy.hypotheses, chances, strict=True))
    return {"probabilities": by_name, "basis": "supposed on this page"}
