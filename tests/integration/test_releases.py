"""What a release stored opens whole, and still verifies."""

import json
import os
import shutil
from contextlib import closing

import pytest

from deciban.actions.operating import backups
from deciban.actions.service import Service
from deciban.actions.trail.live_check import check_database
from tests.releases.make import HERE, answers
from tests.support import postgres
from tests.support.api import flags
from tests.support.local import LocalApi
from tests.support.manual import assert_shows


@pytest.mark.unpooled
@pytest.mark.parametrize("release", [folder.name for folder in HERE.glob("*.*.*")])
def test_a_released_database_and_its_exports_open_and_verify(
    release, settings, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", f"{postgres.programs()}:{os.environ['PATH']}")
    kind = "postgresql" if settings.database_url else "sqlite"
    folder, service = shutil.copytree(HERE / release / kind, tmp_path / "backup"), Service(settings)
    with closing(service.database):
        backups.restore(service, folder)
        with service.database.transaction() as connection:  # as 1.0 could leave them
            connection.exec_driver_sql("UPDATE cases SET flags = 0 WHERE id = 'kept'")
    api = LocalApi(settings)
    with closing(api.service.database):
        stored = json.loads(
            (folder / "answers.json").read_text(),
            parse_float=lambda text: pytest.approx(float(text), rel=1e-9),
        )
        assert_shows(answers(api), stored)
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
