"""Races, through real workers."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from hashlib import sha256
from random import Random

import psycopg
import pytest
from pytest import approx

from deciban.audit.checkpoints import SigningKey
from tests.support.api import flags
from tests.support.server import Server, eventually

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive"}


def at_once(work, count=8):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def sealed_hashes(server):
    server.get("/v1/audit/search", limit=1)  # which waits for the sealer
    feed = server.items("/v1/audit/entries", limit=1000)
    assert [item["position"] for item in feed] == list(range(len(feed)))
    return Counter(sha256(item["entry"].encode()).hexdigest() for item in feed)


def test_racing_writers_lose_nothing_and_count_nothing_twice(server, stress):
    server.put_test(repeat_overlap=0)
    server.put_policy()
    receipts = []
    for race in range(200 if stress else 6):
        # One new case: copies of one observation.
        replies = at_once(lambda _, race=race: server.report(f"copies{race}"))
        assert sorted(reply["receipt"]["seq"] for reply in replies) == list(range(2, 10))
        assert sorted(flags(reply["reports"][0]) for reply in replies) == [[], *[["duplicate"]] * 7]
        receipts += [reply["receipt"] for reply in replies]

        # One report id.
        path = f"/v1/cases/once{race}/evidence"
        sent = at_once(lambda _, path=path: server.send("POST", path, REPORT | {"id": "r"}))
        assert sorted(reply.status for reply in sent) == [*[200] * 7, 201]
        assert len({reply.content for reply in sent}) == 1

        # Batches over the same new cases, in opposite orders, two of them resends.
        def batch(writer, race=race):
            mine = {"id": str(writer % 4), "origin": str(writer % 4), **REPORT}
            items = [{"case": f"b{race}-{n}", **mine} for n in range(40)][
                :: 1 if writer % 2 else -1
            ]
            return server.post("/v1/evidence/batch", {"items": items})["items"]

        items = [item for replies in at_once(batch, 6) for item in replies]
        assert Counter(item["status"] for item in items) == {201: 160, 200: 80}
        assert server.case(f"b{race}-7")["probability"] == approx(18**4 / (18**4 + 99))
        receipts += [item["receipt"] for item in items]

    sealed = sealed_hashes(server)
    assert {sealed[receipt["hash"]] for receipt in receipts} == {1}
    server.run("audit", "check")


def test_a_version_published_mid_request_never_splits_a_case(server, stress):
    server.put_test(ratios={"positive": 1})
    server.put_policy()

    def work(worker):
        random = Random(worker)
        for number in range(2, 200 if stress else 12):
            if worker == 0:
                server.put_test(ratios={"positive": number})
                assert server.report(f"fresh{number}")["reports"][0]["test_version"] == number
                server.post("/v1/reweighings", {"reason": "revised", "case": "c0"})
            for _ in range(3 if worker else 0):
                (report,) = server.report(f"c{random.randrange(20)}")["reports"]
                assert report["likelihood_ratio"] == report["test_version"]

    at_once(work, 5)
    for case in server.items("/v1/cases", id_prefix="c"):
        versions = {report["test_version"] for report in server.evidence(case["id"])}
        assert len(versions) == 1 or case["id"] == "c0"
    server.run("audit", "check")


@pytest.fixture
def nodes(tmp_path, cluster):
    """Started at the same moment on an empty database, so that both try to migrate it."""
    url, key = cluster.new_database(), SigningKey.generate().secret()
    pair = [Server(tmp_path / name, url, workers=1, DECIBAN_SIGNING_KEY=key) for name in "ab"]
    with ExitStack() as stack:
        for node in pair:
            stack.callback(node.kill)
            node.launch()
        yield [node.await_ready() for node in pair]


def test_two_nodes_act_as_one(nodes):
    one, other = nodes
    one.put_test()
    other.put_policy()
    replies = at_once(lambda writer: [nodes[writer % 2].report(f"c{n}") for n in range(10)])
    assert one.items("/v1/cases") == other.items("/v1/cases")
    assert one.case("c3")["probability"] == approx(2 / 13)

    one.put_test(specificity=0.99)
    assert other.report("new")["reports"][0]["test_version"] == 2
    till = other.with_key(one.with_role("reporter").key)
    till.case("c3")
    one.delete("/v1/keys/reporter")
    till.case("c3", status=401)

    one.kill()  # and its sealer with it
    replies.append([other.report("after")])
    sealed = sealed_hashes(other)
    assert {sealed[reply["receipt"]["hash"]] for some in replies for reply in some} == {1}
    other.run("audit", "check")


def test_a_commit_that_lands_late_is_still_sealed(nodes):
    one, other = nodes
    one.put_test()
    one.put_policy()
    with psycopg.connect(one.env["DECIBAN_DATABASE_URL"], autocommit=True) as connection:
        # The first report's transaction writes its entries, then waits here before it commits.
        connection.execute(
            "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "PERFORM pg_advisory_xact_lock(7); RETURN NULL; END $$; "
            "CREATE TRIGGER stall AFTER INSERT ON reports FOR EACH ROW "
            "WHEN (NEW.id = 'late') EXECUTE FUNCTION stall(); SELECT pg_advisory_lock(7)"
        )
        with ThreadPoolExecutor(1) as pool:
            late = pool.submit(one.report, "slow", id="late")
            eventually(
                lambda: connection.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone()
            )
            assert other.report("quick")["receipt"]["hash"] in sealed_hashes(other)
            connection.execute("SELECT pg_advisory_unlock(7)")
    assert list(sealed_hashes(other))[-1] == late.result()["receipt"]["hash"]
    assert json.loads(other.items("/v1/audit/entries")[-1]["entry"])["kind"] == "reported"
