"""A case by itself, with no database: each change, and the entry that it writes."""

import json
from hashlib import sha256

import pytest
from pytest import approx

from deciban.cases.case import Case
from deciban.cases.chain import Chain, Stamp, parse_entry
from deciban.cases.reports import KeptReport, Submission, kept
from deciban.weighing.evidence import Evidence
from deciban.weighing.rules import LATEST
from tests.support.api import RATES
from tests.support.models import make_policy, make_test

SECOND = 1_000_000
VELOCITY = make_test("velocity", **RATES)
BRIEF = make_test("brief", **RATES, expires_after=10)


def at(seconds):
    return Stamp("clerk", seconds * SECOND)


@pytest.fixture
def case():
    policy = make_policy()
    evidence = Evidence(policy, policy.prior, {})
    opened = Case(id="order-1", chain=Chain("a" * 32), evidence=evidence, details={"name": "Ada"})
    opened.open(at(0))
    return opened


def send(case, id_, test=VELOCITY, seconds=1, **names):
    """Returns the entry, and the report as storage would hand it back."""
    private = {"id": id_, "source": "gateway", **names}
    sent = Submission(private, test, "positive", seconds * SECOND)
    entry = case.report([sent], at(seconds))
    (made,) = entry.facts["reports"]
    return entry, kept(sent, made, KeptReport)


def test_entries_are_chained_by_their_hashes_and_parse_back(case):
    send(case, "a")
    first, second = case.chain.written
    assert second.header["previous"] == sha256(first.text.encode()).hexdigest()
    parsed = parse_entry(second.text, second.private_text)
    assert (type(parsed), parsed.seq, parsed.hash) == (type(second), 2, case.chain.head)
    assert parsed.facts["reports"] == second.facts["reports"] and parsed.private == second.private


def test_no_name_is_in_the_clear(case):
    send(case, "event-7", source="Bench 3", origin="Gauge 9")
    case.decide("phone Ada", "her card", "Grace", at(2))
    clear = "".join(entry.text for entry in case.chain.written).casefold()
    hidden = "".join(entry.private_text for entry in case.chain.written).casefold()
    for name in "order-1", "event-7", "bench 3", "gauge 9", "phone ada", "her card", "grace":
        assert name in hidden and name not in clear
    assert case.decided["action"] == "phone Ada"


def test_a_copy_names_its_original_and_moves_nothing(case):
    send(case, "a")
    entry, _ = send(case, "b", source="bus", origin="GATEWAY")
    (copy,) = entry.facts["reports"]
    assert (copy["origin"], copy["source"], copy["applied_ratio"]) == (1, 2, 1)
    assert copy["flags"] == [{"kind": "duplicate", "related": 1}]
    assert entry.private["reports"][0]["related"] == ["a"]
    assert (case.action, case.probability) == ("review", approx(2 / 13))


def test_a_copy_stands_in_for_a_retracted_original(case):
    live = [send(case, id_)[1] for id_ in "ab"]
    case.retract(live[:1], [], live=live, reason="sent in error", stamp=at(2))
    assert (case.probability, case.ended) == (approx(2 / 13), {"a": ("retracted", 4)})
    case.retract(live[1:], [], live=live[1:], reason="sent in error", stamp=at(3))
    assert case.probability == approx(0.01)


def test_only_the_reports_that_are_due_expire(case):
    live = [send(case, "old", BRIEF, 1)[1], send(case, "new", BRIEF, 5, origin="other")[1]]
    assert not case.due(10 * SECOND) and case.due(11 * SECOND)
    entry = case.expire(live, 11 * SECOND)
    assert (entry.facts, entry.header["actor"]) == ({"expired": [1]}, "deciban")
    assert case.ended == {"old": ("expired", 4)} and not case.due(14 * SECOND)


def test_reweighing_weighs_the_same_reports_under_other_versions(case):
    _, report = send(case, "a")
    weaker = {"velocity": make_test("velocity", ratios={"positive": 2})}
    policy = make_policy(prior={"probability": 0.5, "basis": "worked example"})
    case.reweigh(LATEST, policy, weaker, live=[report], reason="r", stamp=at(2))
    assert case.probability == approx(2 / 3)


def test_an_outcome_marks_the_reports_that_came_before_it(case):
    send(case, "a")
    case.resolve("yes", None, at(2))
    send(case, "b", seconds=3)
    case.resolve("no", None, at(4))
    assert (case.status, case.outcome, case.reports_at_outcome) == ("resolved", "no", 1)


def test_an_entry_is_never_dated_before_the_one_that_it_follows(case):
    send(case, "a", seconds=5)
    entry = case.erase("asked", at(3))
    assert json.loads(entry.text)["recorded_at"] == "1970-01-01T00:00:05.000000Z"
    assert json.loads(entry.text)["clock"] == "1970-01-01T00:00:03.000000Z"
