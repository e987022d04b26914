"""Learning about origins, on simulated ratings whose truth is known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from deciban.learning.origins.identifying import NotIdentified
from deciban.learning.origins.learn import learn_origins
from deciban.learning.origins.model import EchoGroup, LearnedTest, Model
from deciban.learning.origins.ratings import UNKNOWN, Coded, Ratings
from deciban.learning.origins.scoreboard import scoreboard
from deciban.learning.origins.serving import log_posteriors
from deciban.weighing.tests import Damping
from tests.support.echoes import plant_echoes

HYPOTHESES = ("bad", "good")


def table(rows, outcomes=None, segments=None, hypotheses=HYPOTHESES):
    """From rows of case, test, origin and result, and mappings by case."""
    case, test, origin, result = (Coded.of([row[i] for row in rows]) for i in range(4))
    truth = np.array([(outcomes or {}).get(name, UNKNOWN) for name in case.names], int)
    populations = segments and Coded.of([segments[name] for name in case.names])
    return Ratings(hypotheses, case, test, origin, result, truth, populations)


def inspected(rates, cases=2000, prior=0.3, known=1.0, hard=0.0, seed=0, results=HYPOTHESES):
    """An origin for each sensitivity and specificity. On a hard case, each tosses a coin."""
    random = np.random.default_rng(seed)
    truth, tossed = (random.random(cases) >= prior).astype(int), random.random(cases) < hard
    rows = []
    for index, accuracy in enumerate(rates):
        wrong = random.random(cases) >= np.where(tossed, 0.5, np.array(accuracy)[truth])
        rows += [(f"c{c}", "look", f"o{index}", results[r]) for c, r in enumerate(truth ^ wrong)]
    return rows, {f"c{case}": truth[case] for case in range(round(cases * known))}


def rates_of(likelihoods, results=HYPOTHESES):
    return likelihoods[results[0]][0], likelihoods[results[1]][1]


def look(ratings):
    return learn_origins(ratings).model.tests["look"]


class TestServing:
    POOLED = (("bad", (0.8, 0.2)), ("good", (0.2, 0.8)))

    def odds(self, said, scale=1.0, overlap=0.0, caps=None):
        """Of `bad`, from a prior of 1 to 4. A result's ratio is 4, or 9 from `keen`."""
        test = LearnedTest(
            pooled=dict(self.POOLED),
            origins={"keen": {"bad": (0.9, 0.1), "good": (0.1, 0.9)}},
            damping=Damping(scale, overlap, caps),
            echoes=[EchoGroup(["keen", "copy"], [])],
        )
        ratings = table([("c", "look", *report.split()) for report in said])
        [[bad, good]] = log_posteriors(Model(HYPOTHESES, (0.2, 0.8), {}, {"look": test}), ratings)
        return np.exp(bad - good)

    def test_origins_add_up_and_are_damped_by_their_strength(self):
        kept = 0.8 / (1 + 0.5 * (np.log(144) / np.log(4) - 1))
        assert self.odds(["a bad", "b bad", "keen bad"], 0.8, 0.5) == approx(144**kept / 4)

    def test_of_echoes_that_agree_only_the_strongest_counts(self):
        assert self.odds(["copy bad", "keen bad", "keen bad"]) == approx(9 / 4)

    def test_echoes_that_differ_are_added_into_one_origin(self):
        assert self.odds(["copy good", "keen bad"], overlap=0.5) == approx(9 / 4 / 4)

    def test_each_hypothesis_has_its_own_cap(self):
        assert self.odds(["a bad", "b bad"], caps=(10, 5)) == approx(10 / 4)
        assert self.odds(["a good", "b good"], caps=(10, 5)) == approx(1 / 5 / 4)
        assert self.odds(["a good"], caps=(10, 5)) == approx(1 / 4 / 4)

    def test_an_unknown_result_neither_weighs_nor_damps(self):
        assert self.odds(["a bad", "b odd"], overlap=0.5) == approx(4 / 4)


class TestLikelihoods:
    RATES = ((0.95, 0.9), (0.6, 0.95), (0.85, 0.7), (0.8, 0.85))

    @pytest.mark.parametrize("known", [1, 0.5, 0.005, 0])
    def test_each_origins_rates_are_recovered(self, known):
        model = learn_origins(table(*inspected(self.RATES, 4000, known=known))).model
        rows, truth = inspected(self.RATES, 4000)
        seen = Counter((origin, truth[case], result) for case, _, origin, result in rows)
        cases = Counter(truth.values())
        for origin, likelihoods in model.tests["look"].origins.items():
            rates = [seen[origin, h, name] / cases[h] for h, name in enumerate(HYPOTHESES)]
            assert rates_of(likelihoods) == approx(rates, abs=0.005 if known == 1 else 0.025)
        assert model.prior[0] == approx(0.3, abs=0.02)

    @pytest.mark.parametrize("results", [("fail", "pass"), ("negative", "positive")])
    def test_a_few_outcomes_say_what_results_mean_whatever_their_names(self, results):
        named = look(table(*inspected(self.RATES, known=0.02)))
        test = look(table(*inspected(self.RATES, known=0.02, results=results)))
        for origin, likelihoods in named.origins.items():
            assert rates_of(test.origins[origin], results) == approx(
                rates_of(likelihoods), abs=0.005
            )

    def test_an_origin_seen_twice_stays_near_the_pooled_rates(self):
        rows, outcomes = inspected([(0.8, 0.8)] * 4)
        rows += [(case, "look", "new", HYPOTHESES[outcomes[case]]) for case in ("c0", "c1")]
        assert all(
            0.8 < rate < 0.88 for rate in rates_of(look(table(rows, outcomes)).origins["new"])
        )

    def test_repeating_itself_gains_an_origin_nothing(self):
        rows, outcomes = inspected(self.RATES, 300, known=0.5)
        repeated = rows + [row for row in rows if row[2] == "o2"] * 5
        assert look(table(repeated, outcomes)) == look(table(rows, outcomes))

    def test_the_order_of_rows_and_of_codes_changes_nothing(self):
        random = np.random.default_rng(0)
        ratings = plant_echoes(table(*inspected(self.RATES, 300, known=0.5)), random).ratings
        order = random.permutation(len(ratings.case.codes))

        def shuffled(column):
            return Coded(len(column.names) - 1 - column.codes[order], column.names[::-1])

        columns = {n: shuffled(getattr(ratings, n)) for n in ("case", "test", "origin", "result")}
        other = replace(ratings, outcomes=ratings.outcomes[::-1], **columns)
        assert learn_origins(other) == learn_origins(ratings)

    def test_five_hypotheses_are_learned_from_agreement_alone(self):
        random, names, rows = np.random.default_rng(0), tuple("abcde"), []
        skills = np.linspace(0.4, 0.9, 12)
        for case, truth in enumerate(random.integers(5, size=2000)):
            for origin in random.choice(12, 5, replace=False):
                slip = (random.random() > skills[origin]) * random.integers(1, 5)
                rows.append((f"c{case}", "look", f"o{origin:02}", names[(truth + slip) % 5]))
        origins = look(table(rows, hypotheses=names)).origins.values()
        learned = [np.mean([own[name][i] for i, name in enumerate(names)]) for own in origins]
        assert learned == approx(skills, abs=0.05)


class TestIdentifying:
    def populations(self, *priors):
        rows, segments = [], {}
        for seed, prior in enumerate(priors):
            rates, results = [(0.9, 0.95), (0.8, 0.9)], ("positive", "negative")
            for case, _, test, result in inspected(rates, 5000, prior, 0, 0, seed, results)[0]:
                rows.append((f"{seed}{case}", test, "lab", result))
                segments[f"{seed}{case}"] = f"s{seed}"
        return table(rows, segments=segments)

    def test_two_tests_in_two_populations_need_no_outcomes(self):
        learned = learn_origins(self.populations(0.1, 0.6))
        model, results = learned.model, ("positive", "negative")
        assert rates_of(model.tests["o0"].pooled, results) == approx((0.9, 0.95), abs=0.02)
        assert rates_of(model.tests["o1"].pooled, results) == approx((0.8, 0.9), abs=0.02)
        assert [p[0] for p in model.segment_priors.values()] == approx([0.1, 0.6], abs=0.02)
        assert learned.held_out is None
        assert "as accurate in one segment" in learned.notes[1]

    @pytest.mark.parametrize("priors", [(0.3,), (0.3, 0.3)])
    def test_two_tests_in_what_is_one_population_are_refused(self, priors):
        with pytest.raises(NotIdentified, match="three origins"):
            learn_origins(self.populations(*priors))

    def test_results_that_name_nothing_are_refused_without_outcomes(self):
        with pytest.raises(NotIdentified, match="names 'bad', 'good'"):
            learn_origins(table(*inspected([(0.9, 0.9)] * 3, 50, known=0, results=("x", "y"))))

    def test_no_reports_are_refused(self):
        with pytest.raises(NotIdentified, match="no reports"):
            learn_origins(table([]))


class TestDamping:
    def test_independent_origins_are_hardly_damped(self):
        damping = look(table(*inspected([(0.75, 0.75)] * 5, 4000))).damping
        assert damping.scale / (1 + 4 * damping.overlap) == approx(1, abs=0.08)

    def test_origins_that_find_the_same_cases_hard_are_damped(self):
        learned = learn_origins(table(*inspected([(0.95, 0.95)] * 9, hard=0.4)))
        damping, scores = learned.model.tests["look"].damping, learned.held_out
        assert damping.scale / (1 + 8 * damping.overlap) < 0.65
        assert scores.learned.scores["log_loss"] < scores.plain.scores["log_loss"] - 0.05

    def test_without_outcomes_agreement_alone_makes_no_case_sure(self):
        ratings = table(*inspected([(0.9, 0.9)] * 7, 500, known=0))
        learned = learn_origins(ratings)
        assert np.exp(log_posteriors(learned.model, ratings)).max() == approx(90 / 91)
        assert "assumed overlap of 0.25" in learned.notes[-1]

    def test_held_out_scores_find_no_skill_in_guessing(self):
        scores = learn_origins(table(*inspected([(0.5, 0.5)] * 40, 200, prior=0.5))).held_out
        assert scores.cases == 200
        assert scores.learned.accuracy == approx(0.5, abs=0.1)
        assert scores.learned.scores["log_loss"] > 0.67


class TestEchoes:
    @pytest.mark.parametrize("known", [1, 0])
    def test_echoes_are_found_and_gain_their_original_no_say(self, known):
        clean = table(*inspected([(0.8, 0.8)] * 5, 600, known=known))
        planted = plant_echoes(clean, np.random.default_rng(0))
        test = look(planted.ratings)
        [group] = test.echoes
        assert set(group.origins) == {*planted.originals, *planted.originals.values()}
        for rates in map(rates_of, test.origins.values()):
            assert rates == approx((0.79, 0.79), abs=0.08)
        for pair in group.evidence:
            assert pair.wrong_together > 1.5 * pair.expected

    def test_the_evidence_counts_errors_against_what_independence_gives(self):
        rows, outcomes = inspected([(0.8, 0.8)] * 3, 1000)
        wire = [row for row in rows if row[2] == "o0"]
        wrong = sum(result != HYPOTHESES[outcomes[case]] for case, _, _, result in wire)
        rows += [(case, test, "outlet", result) for case, test, _, result in wire]
        [group] = look(table(rows, outcomes)).echoes
        [pair] = group.evidence
        assert (pair.cases, pair.agreed, pair.wrong_together) == (1000, 1000, wrong)
        assert pair.expected == approx(wrong**2 / 1000, rel=0.05)

    @pytest.mark.parametrize("known", [1, 0])
    @pytest.mark.parametrize(("accuracy", "hard"), [(0.98, 0), (0.95, 0), (0.98, 0.1)])
    def test_accurate_origins_are_not_taken_for_echoes(self, accuracy, hard, known):
        ratings = table(*inspected([(accuracy, accuracy)] * 8, 500, known=known, hard=hard))
        assert scoreboard(ratings).echoes == {"look": []}


class TestScoreboard:
    def test_with_outcomes_the_figures_are_plain_counts(self):
        rows = [(f"c{case}", "look", "a", "bad") for case in range(20)] * 2
        rows += [(f"c{case}", "look", "b", HYPOTHESES[case >= 5]) for case in range(10)]
        outcomes = {f"c{case}": int(case >= 15) for case in range(20)}
        a, b = sorted(scoreboard(table(rows, outcomes)).standings, key=lambda one: one.origin)
        assert (a.reports, a.cases, a.with_outcome, a.agreement) == (40, 20, 20, 0.5)
        wilson = approx((0.75, 0.531, 0.888), abs=0.001)
        assert (a.accuracy.share, a.accuracy.low, a.accuracy.high) == wilson
        assert (b.under["bad"].share, b.under["bad"].peers) == approx((0.5, 1))

    @pytest.mark.parametrize("known", [1, 0])
    @pytest.mark.parametrize("faulty", [(0.15, 0.95), (0, 1)], ids=["careless", "stuck"])
    def test_an_origin_that_misses_a_rare_fault_comes_first(self, faulty, known):
        ratings = table(*inspected([(0.9, 0.95)] * 3 + [faulty], 1000, prior=0.05, known=known))
        first, *others = scoreboard(ratings).standings
        assert first.origin == "o3"
        assert first.worse and first.under["bad"].worse
        assert first.under["bad"].low - 1e-3 <= faulty[0] <= first.under["bad"].high
        assert not any(other.worse for other in others)

    def test_many_equal_origins_raise_no_alarm(self):
        standings = scoreboard(table(*inspected([(0.75, 0.75)] * 200, 40))).standings
        assert not any(standing.worse for standing in standings)

    def test_a_certain_but_slight_difference_raises_no_alarm(self):
        standings = scoreboard(table(*inspected([(0.9, 0.9), (0.87, 0.87)], 10_000))).standings
        assert not any(standing.worse for standing in standings)

    def test_what_cannot_be_judged_is_said_and_left_out(self):
        board = scoreboard(table(*inspected([(0.9, 0.9)] * 2, known=0)))
        assert "three origins" in board.unchecked
        assert [standing.accuracy for standing in board.standings] == [None, None]
        assert board.standings[0].agreement == approx(0.82, abs=0.02)
        assert scoreboard(table([])).standings == []
