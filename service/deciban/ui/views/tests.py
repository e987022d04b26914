"""Tests: where their numbers came from, and what they can do."""

from collections.abc import Mapping

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import versions
from deciban.explaining.power import ResultWeight
from deciban.schemas.paging import PageQuery
from deciban.ui.charts.curves import PRIORS, Curve
from deciban.ui.charts.ratios import ratios
from deciban.ui.forms import WhatIfQuery
from deciban.ui.origins import own_accuracies
from deciban.ui.own_tests import own_tests
from deciban.ui.pages import page
from deciban.ui.views.versions import test_lineage
from deciban.ui.visits import Visit

_CURVES = 6


@page("GET", "/ui/tests", Permission.READ_ALL)
def tests(visit: Visit) -> Response:
    found = versions.list_tests(visit.service, visit.load(PageQuery))
    catalog = visit.service.catalog()
    policies = [] if "cursor" in visit.typed else map(catalog.policy, sorted(catalog.policies))
    owned = [(one, [*own_tests(catalog, one).values()]) for one in policies if one.own_tests]
    return visit.page("tests.html", found=found, owned=owned)


@page("GET", "/ui/tests/<id:name>", Permission.READ_ALL)
def test(visit: Visit, name: str) -> Response:
    line, catalog = test_lineage(visit, name), visit.service.catalog()
    results, power = line.shown["results"], None
    with visit.keeping_refusal():
        if line.in_force and (query := visit.load(WhatIfQuery)) != WhatIfQuery():
            power = versions.explain_test(visit.service, name, query)
    # A policy's prior mixes the rival hypotheses, so its ratios may differ from the plain ones.
    drawn: Mapping[str, ResultWeight] = power["results"] if power else results
    strongest = sorted(drawn, key=lambda result: -abs(drawn[result]["decibans"]))[:_CURVES]
    return visit.page(
        "test.html",
        line=line,
        test=line.shown,
        chart=ratios(results),
        curves={r: Curve(drawn[r]["likelihood_ratio"]) for r in drawn if r in strongest},
        priors=PRIORS,
        power=power,
        own=own_accuracies(line.shown, visit.typed.get("origin", "")),
        policies=[catalog.policy(key).name for key in sorted(catalog.policies)],
    )
