"""What a release stored opens whole, and still verifies."""

import json
import os
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from deciban.actions.operating import backups
from deciban.actions.service import Service
from deciban.actions.trail.live_check import check_database
from tests.releases import make
from tests.releases.make import HERE
from tests.support import postgres
from tests.support.answers import answers
from tests.support.api import flags
from tests.support.learning import activate, as_table, propose, simulate
from tests.support.local import LocalApi
from tests.support.manual import assert_shows

pytestmark = pytest.mark.unpooled


@pytest.fixture
def folder(release, settings, tmp_path, monkeypatch):
    """A copy of the release's backup, which has been restored."""
    monkeypatch.setenv("PATH", f"{postgres.programs()}:{os.environ['PATH']}")
    kind = "postgresql" if settings.database_url else "sqlite"
    folder, service = shutil.copytree(HERE / release / kind, tmp_path / "backup"), Service(settings)
    with closing(service.database):
        backups.restore(service, folder)
        with service.database.transaction() as connection:  # as 1.0 could leave them
            connection.exec_driver_sql("UPDATE cases SET flags = 0 WHERE id = 'kept'")
    return folder


@pytest.mark.parametrize("release", [folder.name for folder in HERE.glob("*.*.*")])
def test_a_released_database_and_its_exports_open_and_verify(release, folder, settings):
    api = LocalApi(settings)
    with closing(api.service.database):
        stored = json.loads(
            (folder / "answers.json").read_text(),
            parse_float=lambda text: pytest.approx(float(text), rel=1e-9),
        )
        assert_shows(make.answers(api), stored)
        trail = (folder / "trail.jsonl").read_bytes().splitlines()
        assert api.verify(trail).erased == 1
        assert api.verify((folder / "one-case.jsonl").read_bytes().splitlines()).cases == 1
        kinds = {json.loads(json.loads(line)["entry"])["kind"] for line in trail[1:-1]}
        assert release != "1.0.0" or len(kinds) == 14

        api.report("kept", id="a", status=200)
        api.report("kept", status=201)
        relayed = {"source": "bus", "origin": "lab", "result": "negative"}
        retest = api.report("kept", **relayed, sample="2")
        assert (api.case("kept")["rules"], api.report("new")["case"]["seq"]) == (1, 2)
        assert flags(api.report("kept", **relayed, sample="3")["reports"][0]) == ["duplicate"]
        api.post("/v1/reweighings", {"reason": "rules 2"})
        assert {case["rules"] for case in api.items("/v1/cases")} == {2}
        assert [step["rules"] for step in api.history("kept")][-2:] == [1, 2]
        assert "repeat" in flags(api.evidence("kept")[-1])
        assert (
            api.case("kept", as_of=retest["case"]["seq"])["log_odds"] == retest["case"]["log_odds"]
        )
        reading = {"test": "gauge", "value": 9.5, "observed_at": "2026-01-02T00:00:00Z"}
        (old,) = (one for one in api.evidence("kept") if one.get("value") == 9.5)
        api.retract("kept", old["id"], with_copies=True)
        assert flags(api.report("kept", **reading)["reports"][0]) == ["withdrawn"]
        assert api.verify().cases == 5
        check_database(api.service, api.signing_key.verifier, json.loads(trail[0])["checkpoint"])


def findings_of_learned(api):
    found = [(report["test"], report["result"]) for report in api.evidence("learned")]
    return [dict(found[:count]) for count in range(1, len(found) + 1)]


@pytest.mark.parametrize("release", ["1.0.0"])
@pytest.mark.usefixtures("folder")
def test_a_policy_that_learned_shared_tests_is_learned_again_and_rolled_back(api):
    cases = findings_of_learned(api)
    old = answers(api, "learned", cases)
    assert old[-1]["probability"] == pytest.approx(api.case("learned")["probability"])
    assert not any(
        item["changed"]
        for item in api.post("/v1/configuration", api.get("/v1/configuration"))["items"]
    )
    test, result = next(iter(cases[0].items()))
    hypotheses = api.get("/v1/policies/learned")["hypotheses"]
    history = replace(simulate(90, tests=1), tests=[test], hypotheses=hypotheses)
    activate(api, propose(api, "learned", table=as_table(history)))
    api.put_test(test, ratios={result: 2}, hypotheses=hypotheses)
    assert answers(api, "learned", cases) != old
    made = api.post("/v1/policies/learned/rollback", {"to": 1})
    assert {"test": test, "was": 1, "now": 2} in made["changed_tests"]
    assert answers(api, "learned", cases) == old


@pytest.mark.parametrize("release", ["1.0.0"])
@pytest.mark.usefixtures("folder")
def test_a_proposal_of_shared_tests_that_was_left_waiting_still_activates(api):
    cases = findings_of_learned(api)
    old = answers(api, "learned", cases)
    (proposal,) = api.items("/v1/proposals")
    tests = list(api.get("/v1/policies/learned")["tests"])
    # The release activated it, so put things as they were before that.
    api.post("/v1/configuration", {"retire": {"policies": ["learned"], "tests": tests}})
    api.sql("UPDATE proposals SET status = 'ready', policy_version = NULL")
    review = api.get(f"/v1/proposals/{proposal['id']}")
    assert (review["stale"], len(review["changes"])) == (False, len(tests) + 1)
    assert activate(api, proposal)["policy_version"] == 2
    assert answers(api, "learned", cases) == old
    api.verify()
