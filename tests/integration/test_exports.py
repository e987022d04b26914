"""An export goes at its client's pace, holds nothing meanwhile, and verifies whatever happens."""

import json
from copy import deepcopy

import pytest

from deciban.actions.trail import export
from deciban.audit.verifier import VerificationError
from deciban.schemas.trail import ExportQuery
from deciban.storage import log, log_pages

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def trail(ready, monkeypatch):
    """Three cases, each longer than a page, and downloads that pause after every line."""
    monkeypatch.setattr(log, "PAGE", 3)
    monkeypatch.setattr(log_pages, "_IN_MEMORY", 1)
    monkeypatch.setattr(export, "_PIECE", 0)
    monkeypatch.setattr(export, "await_sealing", lambda _: ready.seal())
    for case in "abc":
        for source in "one", "two", "one", "three":
            ready.report(case, source=source, details={"of": f"secret-{case}"})
    return ready


def download(api, meanwhile, after=0, **query):
    lines = []
    for number, piece in enumerate(export.export(api.service, ExportQuery(**query))):
        lines += piece.splitlines()
        if number == after:
            meanwhile()
    return lines


def erase(api, case):
    api.post(f"/v1/cases/{case}/erasure", {"reason": "request"})


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_download_holds_no_connection_between_its_pieces(trail):
    readers = trail.service.database.readers.pool
    for query in ExportQuery(), ExportQuery(case="b"), ExportQuery(format="csv"):
        out = [readers.checkedout() for _ in export.export(trail.service, query)]
        assert len(out) > 5 and not any(out)


def test_what_is_sealed_during_a_download_is_left_out(trail):
    def write():
        for case in "c", "d":
            trail.report(case)
        trail.put_test("geo")
        trail.seal()

    before = [line.rstrip() for line in trail.export()]
    assert download(trail, write) == before


@pytest.mark.parametrize(("case", "after", "erased"), [(None, 0, 3), (None, 10, 1), ("b", 0, 1)])
def test_an_export_verifies_though_cases_are_erased_during_it(trail, case, after, erased):
    """At the tenth line, `a` is sent, and `b` is read whole but only partly sent."""

    def erase_all():
        trail.report("c")
        for one in "abc":
            erase(trail, one)

    lines = download(trail, erase_all, after, case=case)
    assert trail.verify(lines).erased == erased
    assert b"secret-c" not in b"".join(lines)


@on_sqlite
def test_a_later_erasure_excuses_missing_data_only_if_it_is_proved(trail):
    def erase_two():
        erase(trail, "a")
        erase(trail, "b")

    records = list(map(json.loads, download(trail, erase_two)))
    first, second = (index for index, record in enumerate(records) if "erasure" in record)
    real, another = records[first]["erasure"], records[second]["erasure"]
    for forged, words in [
        (None, "no erasure"),
        (another, "no later erasure of its case"),
        (real | {"entry": real["entry"] + " "}, "not proved"),
        (real | {"position": another["position"]}, "not proved"),
        (real | {"consistency": []}, "not proved"),
        (real | {"checkpoint": records[0]["checkpoint"]}, "not proved"),
        (real | {"checkpoint": real["checkpoint"].replace("\n", "\n1", 1)}, "not valid"),
        (real | {"private": another["private"]}, "commitment"),
        (real | {"private": None}, "commitment"),
        ({}, "malformed"),
    ]:
        changed = deepcopy(records)
        del changed[first]["erasure"]
        if forged is not None:
            changed[first]["erasure"] = forged
        with pytest.raises(VerificationError, match=words):
            trail.verify([json.dumps(record).encode() for record in changed])
