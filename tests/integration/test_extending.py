"""These fail if a step in "Adding to it" (docs/architecture.md) is missed."""

from dataclasses import replace

import pytest
from marshmallow import missing

from deciban.actions.trail.live_check import check_database
from deciban.audit.verifier import VerificationError
from deciban.cases.chain import ENTRY_KINDS
from deciban.cases.entries import Entry
from deciban.schemas.evidence import ReportRequest
from deciban.schemas.fields import DOCUMENT_SCHEMAS
from deciban.schemas.requests import fields_of
from deciban.weighing import rules
from deciban.weighing.documents import PolicyTestDocument
from tests.support.manual import ROOT

# For each field of a report, two values that it may have.
VALUES = {
    "test": ("gauge", "velocity"),
    "result": ("positive", "negative"),
    "value": (1.5, 2.5),
    "source": ("a", "b"),
    "origin": ("a", "b"),
    "sample": ("1", "2"),
    "observed_at": ("2026-01-01T00:00:00.000000Z", "2026-01-02T00:00:00.000000Z"),
    "details": ({"n": 1}, {"n": 2}),
}


@pytest.mark.parametrize("field", sorted(set(fields_of(ReportRequest)) - {"id", "findings"}))
def test_each_field_of_a_report_is_kept_replayed_and_told_apart_in_a_retry(ready, field):
    ready.put_test("gauge", bins=[{"result": "positive"}])
    first, other = ({"id": "r", "test": "gauge", field: value} for value in VALUES[field])
    ready.report(**first, status=201)
    ready.report(**first, status=200)
    assert ready.report(**other, status=422)["errors"][0]["pointer"] == "/id"
    assert ready.evidence()[0][field] == first[field]
    ready.seal()
    check_database(ready.service, ready.signing_key.verifier, None)
    ready.post("/v1/cases/c1/erasure", {"reason": "asked"})
    assert ready.verify().erased == 1


def test_each_stored_document_has_the_fields_that_its_schema_loads():
    for document, schema in DOCUMENT_SCHEMAS.items():
        loaded = schema().fields
        always = {name for name, f in loaded.items() if f.required or f.load_default is not missing}
        assert set(document.__annotations__) == set(loaded), document
        # A policy's test keeps the defaults of a test only if it defines one.
        assert document.__required_keys__ == always or document is PolicyTestDocument, document


def test_each_kind_of_entry_can_be_parsed_and_is_in_the_manual():
    def kinds(base):
        for one in base.__subclasses__():
            yield from [one.kind] if hasattr(one, "kind") else kinds(one)

    manual = (ROOT / "docs/auditing.md").read_text()
    assert set(kinds(Entry)) == set(ENTRY_KINDS)
    assert [kind for kind in ENTRY_KINDS if f"`{kind}`" not in manual] == []


def test_replay_uses_the_rules_that_each_entry_names(ready, monkeypatch):
    ready.put_test("proxy")
    ready.put_policy(
        groups=[{"name": "g", "tests": ["velocity", "proxy"], "overlap": 1, "reason": "r"}]
    )
    both = {"velocity": "positive", "proxy": "positive"}
    old = ready.report(findings=both)["case"]
    newer = replace(
        rules.LATEST, version=99, discount_group=lambda members, _: [1.0] * len(members)
    )
    with monkeypatch.context() as patch:
        patch.setitem(rules.RULES, 99, newer)
        patch.setattr("deciban.actions.cases.reweighings.LATEST", newer)
        assert ready.report(source="bus")["case"]["log_odds"] == old["log_odds"]
        ready.post("/v1/reweighings", {"reason": "new rules"})
        assert ready.report(source="bus")["case"]["decision"]["action"] == "block"
        assert [step["rules"] for step in ready.history()][-3:] == [rules.LATEST.version, 99, 99]
        trail = ready.export()
        assert ready.verify(trail).cases == 1
    with pytest.raises(VerificationError, match="needs a newer deciban"):
        ready.verify(trail)
