"""The sealed trail: feed, proofs, search, export, erasure, and the database's own guards."""

import csv
import json
from contextlib import closing
from hashlib import sha256

import pytest
import sqlalchemy as sa

from deciban.actions.trail import reading as trail
from deciban.actions.trail.live_check import check_database
from deciban.actions.trail.sealing import Sealer, SealingError
from deciban.audit import tree
from deciban.audit.verifier import VerificationError
from deciban.settings import Settings
from deciban.storage import log
from deciban.storage.opening import open_database
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi

SECRETS = [
    "secret-case",
    "secret-act",
    "secret-id",
    "secret-source",
    "secret-origin",
    "secret-detail",
    "secret-why",
]


def checkpoint(api):
    api.seal()
    return api.signing_key.verifier.open(api.send("GET", "/v1/audit/checkpoint").text)


def many(api, count, start=0):
    report = {"policy": "fraud", "test": "velocity", "result": "positive"}
    api.post(
        "/v1/evidence/batch",
        {"items": [{"case": f"c{n}", **report} for n in range(start, start + count)]},
    )


def personal_case(api):
    case = "secret-case"
    prior = {"probability": 0.2, "basis": "secret-why"}
    api.post(
        "/v1/cases",
        {"id": case, "policy": "fraud", "prior": prior, "details": {"a": "secret-detail"}},
    )
    api.report(
        case,
        id="secret-id",
        source="secret-source",
        origin="secret-origin",
        details={"secret-detail": 1},
    )
    api.report(case, origin="secret-origin")
    api.retract(case, "secret-id", reason="secret-why")
    api.post(
        f"/v1/cases/{case}/decision", {"action": "secret-act", "seq": 4, "reason": "secret-why"}
    )
    return case


def check(api):
    api.seal()
    return check_database(api.service, api.signing_key.verifier, None)


def test_the_feed_is_gapless_and_every_proof_leads_to_the_checkpoint(ready):
    many(ready, 10)
    old = checkpoint(ready)
    many(ready, 25, start=5)
    new, feed = checkpoint(ready), ready.items("/v1/audit/entries", limit=7)
    assert [item["position"] for item in feed] == list(range(new.size))
    assert ready.items("/v1/audit/entries", start=old.size) == feed[old.size :]
    for item in feed:
        path = ready.get("/v1/audit/proofs/inclusion", position=item["position"])["proof"]
        leaf, proof = tree.leaf_hash(item["entry"].encode()), list(map(bytes.fromhex, path))
        assert tree.verify_inclusion(leaf, item["position"], new.size, proof, new.root)
    path = ready.get("/v1/audit/proofs/consistency", old_size=old.size)["proof"]
    assert tree.verify_consistency(
        old.size, new.size, list(map(bytes.fromhex, path)), old.root, new.root
    )
    assert (
        ready.history("c0")[1]["hash"]
        == sha256(feed[ready.history("c0")[1]["position"]]["entry"].encode()).hexdigest()
    )
    ready.get("/v1/audit/proofs/inclusion", position=new.size, status=422)
    ready.get("/v1/audit/proofs/consistency", old_size=1, size=new.size + 1, status=422)


def test_entries_hold_nothing_that_identifies_a_person(ready):
    personal_case(ready)
    ready.seal()
    assert "secret" not in str(ready.items("/v1/audit/entries"))


def test_erased_text_leaves_sqlites_log_once_a_long_reader_has_gone(tmp_path):
    api = LocalApi(Settings(tmp_path, None, ADMIN_KEY))
    with closing(api.service.database) as database:
        api.put_test()
        api.put_policy()
        database.tidy()
        api.report(source="secret-source")
        with closing(open_database(api.service.settings)) as other, other.snapshot() as connection:
            connection.exec_driver_sql("SELECT count(*) FROM cases")
            api.post("/v1/cases/c1/erasure", {"reason": "request"})
            api.seal()
            database.tidy()
            assert b"secret-source" in (tmp_path / "deciban.db-wal").read_bytes()
        database.tidy()
        assert not [file for file in tmp_path.iterdir() if b"secret-source" in file.read_bytes()]


def test_erasure_leaves_no_trace_and_the_trail_still_verifies(ready):
    case = personal_case(ready)
    ready.report("other")
    before = ready.export()
    assert all(secret.encode() in b"".join(before) for secret in SECRETS)
    token = ready.post(f"/v1/cases/{case}/erasure", {"reason": "request 12"}, status=201)["token"]

    tables = sa.inspect(ready.service.database.readers).get_table_names()
    assert "secret" not in str([ready.sql(f"SELECT * FROM {table}") for table in tables])
    for file in ready.service.settings.data_dir.iterdir():
        assert b"secret-" not in file.read_bytes(), file.name
    assert ready.verify(since=json.loads(before[0])["checkpoint"]).erased == 1
    assert ready.verify(ready.export(case=token)).erased == check(ready).erased == 1
    assert ready.get("/v1/audit/search", case=token)["items"][0]["private"] == {
        "reason": "request 12"
    }
    assert [listed["id"] for listed in ready.items("/v1/cases")] == ["other"]
    ready.case(case, status=404)
    ready.report(case, status=410)
    ready.delete(f"/v1/cases/{case}/erasure")
    assert ready.report(case)["receipt"]["seq"] == 2


def test_the_trail_is_searched_by_actor_kind_time_case_test_and_policy(ready):
    ready.put_test("geo")
    ready.with_role("reporter", "Till").report("a")
    ready.wait(60)
    ready.put_test(specificity=0.99)
    ready.report("b", test="geo")
    ready.seal()

    def found(**query):
        return [(i["kind"], i["case"]) for i in ready.items("/v1/audit/search", limit=1, **query)]

    assert found(actor="till") == found(case="a") == [("reported", "a"), ("opened", "a")]
    assert found(test="geo") == [("reported", "b"), ("test_published", None)]
    assert found(since=ready.time(-30), kind="opened") == [("opened", "b")]
    assert found(until=ready.time(-30), policy="fraud")[-1] == ("policy_published", None)
    change = ready.get("/v1/audit/search", kind="test_published")["items"][0]
    assert (change["before"]["specificity"], change["after"]["specificity"]) == (0.95, 0.99)
    assert (
        ready.get("/v1/audit/search", kind="key_created")["items"][0]["after"]["role"] == "reporter"
    )


def test_users_text_cannot_become_a_formula_in_the_table(ready):
    ready.report("=1+1", source="@SUM(A1)", origin="a;=2", id="-3")
    ready.retract("=1+1", "-3", reason='x\n +cmd|"é"')
    rows = list(
        csv.DictReader(b"".join(ready.export(format="csv")).decode("utf-8-sig").splitlines(True))
    )
    report, retraction = rows[-2:]
    assert [report[c] for c in ("case", "source", "origin", "report")] == [
        "'=1+1",
        "'@SUM(A1)",
        "a;'=2",
        "'-3",
    ]
    assert (retraction["reason"], report["likelihood_ratio"]) == ('x\n\' +cmd|"é"', "18.0")


def test_the_database_refuses_to_change_the_trail(ready):
    many(ready, 10)
    ready.seal()
    for statement in [
        "UPDATE entries SET entry = 'x'",
        "UPDATE entries SET private = 'x'",
        "UPDATE entries SET private = NULL, entry = 'x'",
        "UPDATE log SET leaf = 'x'",
        *(f"DELETE FROM {table}" for table in ("entries", "log", "tree", "versions")),
    ]:
        with pytest.raises(sa.exc.DBAPIError, match="append-only"):
            ready.sql(statement)


def test_a_live_check_catches_rows_that_disagree_with_the_trail(ready):
    ready.report()
    ready.with_role("auditor")
    assert check(ready).cases == 1
    for table, column, wrong, where, words in [
        ("cases", "probability", "0.5", "", "probability"),
        ("cases", "action", "'allow'", "", "action"),
        ("cases", "seq", "1", "", "seq"),
        ("cases", "state", "replace(state, 'positive', 'negative')", "", "state"),
        ("reports", "ended", "'retracted'", "", "live reports"),
        ("keys", "role", "'admin'", " WHERE name = 'auditor'", "keys in force"),
    ]:
        ((right,),) = ready.sql(f"SELECT {column} FROM {table}{where}")
        ready.sql(f"UPDATE {table} SET {column} = {wrong}{where}")
        with pytest.raises(VerificationError, match=words):
            check(ready)
        with ready.service.database.transaction() as connection:
            connection.execute(
                sa.text(f"UPDATE {table} SET {column} = :right{where}"), {"right": right}
            )
    ready.sql("UPDATE entries SET private = NULL WHERE case_key <> 0 AND seq = 2")
    with pytest.raises(VerificationError, match="no erasure"):
        check(ready)


def test_a_live_check_catches_a_deleted_entry(ready, database_url):
    ready.report()
    ready.seal()
    ready.sql("DROP TRIGGER entries_no_delete" + (" ON entries" if database_url else ""))
    ready.sql("DELETE FROM entries WHERE case_key <> 0 AND seq = 1")
    with pytest.raises(VerificationError, match="seq"):
        check(ready)


def test_of_two_sealers_that_race_only_one_extends_the_log(ready, monkeypatch):
    rival, write = Sealer(ready.service, ready.signing_key), ready.service.database.write
    ready.report()

    def overtaken(work):
        monkeypatch.undo()
        ready.report()
        rival.seal()
        return write(work)

    monkeypatch.setattr(ready.service.database, "write", overtaken)
    ready.sealer.seal()
    ready.report()
    assert ready.verify().entries == len(ready.items("/v1/audit/entries")) == 7


def test_the_sealer_will_not_sign_on_top_of_a_log_that_was_changed_or_rolled_back(ready):
    ready.seal()
    with ready.service.database.read() as connection:
        earlier = log.head(connection)
    ready.report()
    ready.seal()
    ready.report()
    ready.sql("UPDATE checkpoint SET size = size - 1")
    with pytest.raises(SealingError, match="does not match"):
        ready.seal()
    ready.sql(f"UPDATE checkpoint SET size = {earlier.size}, note = '{earlier.note}'")
    with pytest.raises(SealingError, match="back in time"):
        ready.seal()


def test_a_readiness_probe_does_not_redate_the_checkpoint(ready):
    ready.seal()
    signed_at = trail.head(ready.service).signed_at
    ready.get("/readyz")
    assert trail.head(ready.service).signed_at == signed_at
