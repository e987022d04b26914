"""Simulated cases, whose true dependence is known."""

import numpy as np
import pytest

from deciban.learning.history import History
from deciban.workers.proposals import fit

RESULTS = ("positive", "negative")


def simulate(cases, tests=4, prior=0.3, shared=0.0, false_positive=0.05, seed=1):
    """Every test is 90% sensitive. In a `shared` share of cases, the first three all fire."""
    random = np.random.default_rng(seed)
    yes = random.random(cases) < prior
    fires = random.random((cases, tests)) < np.where(yes, 0.9, false_positive)[:, None]
    fires[random.random(cases) < shared, :3] = True
    names = [f"t{number}" for number in range(tests)]
    codes = np.where(fires, 0, 1).astype(np.int16)
    return History(["yes", "no"], names, [RESULTS] * tests, codes, np.where(yes, 0, 1))


def findings(history, case):
    found = zip(history.tests, history.results, history.codes[case], strict=True)
    return {test: results[code] for test, results, code in found if code >= 0}


def as_table(history):
    """As a request for a proposal takes it."""

    def column(values, codes):
        return {"values": list(values), "rows": " ".join(map(str, codes))}

    tests = zip(history.tests, history.results, history.codes.T, strict=True)
    return {
        "name": "history.csv",
        "outcomes": column(history.hypotheses, history.outcomes),
        "tests": {test: column(results, codes) for test, results, codes in tests},
    }


def declare(api, history, prior=0.3, **policy):
    """The tests at their true accuracy, and the policy `fraud`."""
    for test in history.tests:
        api.put_test(test)
    api.put_policy(prior={"probability": prior, "basis": "simulated"}, **policy)


def store(api, history, labelled=lambda case: True, prefix="c", source="gateway"):
    """`labelled` is asked about each case as the service shows it."""
    items = [
        {
            "case": f"{prefix}{n}",
            "policy": "fraud",
            "source": source,
            "findings": findings(history, n),
        }
        for n in range(len(history))
    ]
    replies = api.post("/v1/evidence/batch", {"items": items})["items"]
    outcomes = [
        {"case": item["case"], "hypothesis": history.hypotheses[outcome]}
        for item, reply, outcome in zip(items, replies, history.outcomes, strict=True)
        if labelled(reply["case"])
    ]
    if outcomes:
        api.post("/v1/outcomes/batch", {"items": outcomes})


def propose(api, policy="fraud", **request):
    """Ask for a proposal, and fit it here as the background process would."""
    path = f"/v1/policies/{policy}/proposals"
    id_ = api.post(path, request, status=202)["id"]
    fit(api.service, id_, 0)
    return api.get(f"{path}/{id_}")


def activate(api, proposal, status=201):
    path = f"/v1/policies/{proposal['policy']}/proposals/{proposal['id']}/activation"
    return api.post(path, status=status)


on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
"""For tests of the statistics, whose queries other tests run on both databases."""
