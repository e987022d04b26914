"""The geometry of the charts agrees with the weighing."""

from itertools import pairwise
from math import log
from random import Random

import pytest
from pytest import approx

from deciban.ui.charts.axes import Axis
from deciban.ui.charts.dots import dots
from deciban.ui.charts.waterfall import waterfall
from deciban.weighing.odds import log_odds_of, logit
from tests.support.models import make_evidence, make_policy, make_test
from tests.unit.test_joint import MODEL
from tests.unit.test_weighing_properties import dependent_model


def assert_leads_from_prior_to_posterior(evidence, subject):
    chart = waterfall(evidence, subject)
    ends = [log_odds_of(evidence.prior.vector, subject), *(bar.after for bar in chart.bars)]
    assert [bar.before for bar in chart.bars] == ends[:-1]
    assert ends[-1] == approx(log_odds_of(evidence.weighing.posterior, subject))
    assert all(map(chart.axis.holds, [*ends, *chart.range]))


@pytest.mark.parametrize("hypotheses", [2, 4])
def test_the_bars_lead_from_the_prior_to_the_posterior(hypotheses):
    for random in map(Random, range(100)):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        evidence = make_evidence(policy, tests, reports)
        assert_leads_from_prior_to_posterior(evidence, random.randrange(hypotheses))


def test_they_do_so_under_a_learned_model_too():
    for random in map(Random, range(100)):
        ratios, overlap = {"hit": 9, "miss": 0.2, "faint": 2}, random.choice([0, 0.5, 1])
        tests = [make_test(name, ratios=ratios, repeat_overlap=overlap) for name in "abc"]
        reports = [tuple(map(random.choice, ("abc", list(ratios), "xy"))) for _ in range(6)]
        evidence = make_evidence(make_policy(joint=MODEL), tests, reports)
        assert_leads_from_prior_to_posterior(evidence, 0)


def test_a_ghost_is_the_weight_of_the_copies_and_runs_off_the_axis_if_it_must():
    def drawn(reports):
        tests = [make_test("t", ratios={"hit": 18})]
        return waterfall(make_evidence(make_policy(), tests, [("t", "hit", "x")] * reports), 0)

    assert drawn(1).bars[0].ghost is None
    assert drawn(2).bars[0].ghost == approx((logit(0.01) + log(18), logit(0.01) + 2 * log(18)))
    flood = drawn(5000)
    assert flood.axis.x(flood.bars[0].in_full) == 100
    assert flood.axis.x(flood.posterior) - flood.axis.x(flood.prior) > 25


def test_a_threshold_on_the_other_hypothesis_is_drawn_from_this_ones_side():
    policy = make_policy(thresholds=[{"action": "ship", "probability": 0.999, "hypothesis": "no"}])
    chart = waterfall(make_evidence(policy, []), 0)
    (line,) = chart.lines
    assert (line.label, line.x) == ("ship up to 0.1%", approx(chart.axis.x(logit(0.001))))


@pytest.mark.parametrize("ends", [(-5, 2), (-4.6, -4.6), (0, 0), (-30, -30), (-1, 60), (-9e3, 9e3)])
def test_every_axis_has_labels_that_keep_apart(ends):
    ticks = Axis.around(ends).probability_ticks()
    assert ticks and all(right.x - left.x >= 14 for left, right in pairwise(ticks))


def test_a_label_stands_at_its_probability():
    axis = Axis.around([-5, 5])
    for x, label in axis.probability_ticks():
        assert x == approx(axis.x(logit(float(label[:-1]) / 100)))


@pytest.mark.parametrize(
    ("counts", "expected"), [([90, 495], (1, 585, 90)), ([1540, 8460], (20, 500, 77))]
)
def test_dots_keep_the_proportion(counts, expected):
    drawn = dots(counts, 0)
    assert (drawn.each, drawn.total, drawn.filled) == expected
