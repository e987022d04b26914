"""Lists of cases whose pages may come back short."""

from itertools import combinations
from random import Random

import pytest

from deciban.actions.cases import lists
from deciban.ui.views import queue
from tests.support.api import ADMIN_KEY
from tests.support.pages import Visitor


@pytest.fixture
def little_effort(monkeypatch):
    monkeypatch.setattr(lists, "EFFORT_AN_ITEM", 0)
    monkeypatch.setattr(lists, "LEAST_EFFORT", 20)
    monkeypatch.setattr(queue, "EFFORT", 0)


def post(api, items):
    replies = api.post("/v1/evidence/batch", {"items": items})["items"]
    assert {reply["status"] for reply in replies} == {201}


def test_paging_to_the_end_gives_each_case_that_fits_once_and_in_order(ready, little_effort):
    ready.put_test("proxy")
    ready.put_policy("other")
    pick, items = Random(0).choice, []
    for number in range(48):
        case = {"case": f"{pick('aab')}{number}", "policy": pick(["fraud", "fraud", "other"])}
        for _ in range(pick([1, 2, 3])):
            test, result = pick(["velocity", "proxy"]), pick(["positive", "negative"])
            items.append(case | {"test": test, "result": result, "source": pick("xyz")})
    post(ready, items)
    for item in items[::9]:
        ready.post(f"/v1/cases/{item['case']}/outcome", {"hypothesis": "no"})
    ready.post(f"/v1/cases/{items[1]['case']}/erasure", {"reason": "asked"})
    every = ready.items("/v1/cases", limit=1000)
    assert len(every) == 47

    def has(field, name):
        return lambda case: any((i["case"], i[field]) == (case["id"], name) for i in items)

    middle = every[20]["opened_at"]
    filters = {
        ("policy", "other"): lambda case: case["policy"] == "other",
        ("action", "allow"): lambda case: case["decision"]["action"] == "allow",
        ("status", "open"): lambda case: case["status"] == "open",
        ("flag", "conflict"): lambda case: "conflict" in case["flags"],
        ("test", "proxy"): has("test", "proxy"),
        ("source", "x"): has("source", "x"),
        ("id_prefix", "a"): lambda case: case["id"].startswith("a"),
        ("max_probability", 0.1): lambda case: case["probability"] <= 0.1,
        ("since", middle): lambda case: case["opened_at"] >= middle,
    }
    orders = {"newest": every, "probability": sorted(every, key=lambda c: -c["probability"])}
    for chosen in (*combinations(filters, 1), *combinations(filters, 2)):
        for order, cases in orders.items():
            found = ready.items("/v1/cases", limit=7, order=order, **dict(chosen))
            assert found == [c for c in cases if all(filters[one](c) for one in chosen)], chosen


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_queue_says_that_nothing_matches_only_once_it_has_looked_everywhere(
    ready, little_effort
):
    item = {"policy": "fraud", "test": "velocity", "result": "positive"}
    ready.report("a-wanted", source="y", result="negative")
    post(
        ready, [item | {"case": f"{a}{n}", "source": x} for n in range(25) for a, x in ("ax", "by")]
    )
    visitor = Visitor(ready.app, ADMIN_KEY)

    def pages(**filters):
        page = visitor.get("/ui/", limit=5, **filters)
        while "Keep looking" in page.text():
            assert "No case" not in page.text()
            yield page
            page = visitor.get("/ui/" + page.links("cursor")[0])
        yield page

    *unfinished, last = pages(id_prefix="a", source="y")
    assert unfinished and last.links("/ui/cases/") == ["/ui/cases/a-wanted"]
    *unfinished, last = pages(id_prefix="b", source="x")
    assert unfinished and "No further case matches" in last.text()
