import json
from dataclasses import replace
from ipaddress import ip_network

import pytest

from deciban.actions.webhooks.addresses import is_allowed
from deciban.storage import webhooks
from deciban.workers.webhooks import BACK_OFF, Courier
from tests.support.receiver import Receiver

LOOPBACK = (ip_network("127.0.0.1/32"),)


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def allow(api, networks):
    api.service.settings = replace(api.service.settings, webhook_allow=networks)


@pytest.fixture
def hook(ready, receiver):
    allow(ready, LOOPBACK)
    return ready.post("/v1/webhooks", {"url": receiver.url}, status=201)


def deliver(api, hook):
    with api.service.database.read() as connection:
        stored = webhooks.every(connection)[hook["id"]]
    Courier(api.service, stored).deliver()


def undelivered(api, hook):
    return api.items(f"/v1/webhooks/{hook['id']}/events", limit=2)


def test_one_event_goes_out_for_a_requests_net_change(ready, hook, receiver):
    ready.report("quiet", result="negative")
    ready.report("loud", id="a")
    ready.report("loud")
    item = {"case": "there-and-back", "policy": "fraud", "test": "velocity"}
    ready.post(
        "/v1/evidence/batch", {"items": [item | {"result": r} for r in ("positive", "negative")]}
    )
    ready.retract("loud", "a", with_copies=True)
    deliver(ready, hook)
    events = [json.loads(body) for body, _ in receiver.accepted]
    assert {event["type"] for event in events} == {"decision.changed"}
    changes = sorted(
        (e["seq"], e["case"], e["previous_action"], e["action"])
        for e in (event["data"] for event in events)
    )
    assert changes == [(2, "loud", "allow", "review"), (4, "loud", "review", "allow")]
    assert undelivered(ready, hook) == []


def test_failures_back_off_stay_visible_and_can_be_retried(ready, hook, receiver):
    receiver.status = 503
    ready.report()
    for delay in (*BACK_OFF, 0):
        deliver(ready, hook)
        ready.wait(delay * 1.3)
    deliver(ready, hook)
    (event,) = undelivered(ready, hook)
    assert (event["status"], event["attempts"]) == ("failed", len(receiver.attempts))
    assert ready.items("/v1/webhooks")[0]["failed"] == 1
    receiver.status = 200
    assert ready.post(f"/v1/webhooks/{hook['id']}/retry") == {"retried": 1}
    deliver(ready, hook)
    assert {headers["webhook-id"] for _, headers in receiver.attempts} == {event["id"]}
    assert len(receiver.accepted) == 1


def test_a_redirect_is_not_followed(ready, hook, receiver):
    with Receiver() as elsewhere:
        receiver.status, receiver.location = 307, elsewhere.url
        ready.report()
        deliver(ready, hook)
    assert (elsewhere.attempts, undelivered(ready, hook)[0]["error"]) == (
        [],
        "The receiver replied 307.",
    )


def test_a_private_address_is_refused_at_registration_and_when_connecting(ready, hook, receiver):
    allow(ready, ())
    for host in "127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]":
        url = receiver.url.replace("127.0.0.1", host)
        assert (
            "DECIBAN_WEBHOOK_ALLOW"
            in ready.post("/v1/webhooks", {"url": url}, status=422)["detail"]
        )
    ready.post("/v1/webhooks", {"url": "file:///receiver"}, status=422)
    ready.report()
    deliver(ready, hook)
    assert receiver.attempts == []
    assert "DECIBAN_WEBHOOK_ALLOW" in undelivered(ready, hook)[0]["error"]


def test_loopback_is_known_in_each_of_its_ipv6_disguises():
    for address in "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::":
        assert is_allowed(address, LOOPBACK) and not is_allowed(address, ())
    assert not is_allowed("::1", ()) and not is_allowed("::7f00:1", ())


def test_only_an_admin_sees_the_url_and_nobody_the_secret_again(ready, hook):
    auditor = ready.with_role("auditor")
    assert "hush" in ready.items("/v1/webhooks")[0]["url"]
    seen = str([auditor.items("/v1/webhooks"), ready.export()])
    assert "hush" not in seen and hook["secret"] not in seen


def test_erasure_and_deletion_drop_queued_events(ready, hook):
    ready.report("a")
    ready.report("b")
    ready.post("/v1/cases/a/erasure", {"reason": "asked"})
    assert [event["event"]["data"]["case"] for event in undelivered(ready, hook)] == ["b"]
    ready.delete(f"/v1/webhooks/{hook['id']}", status=204)
    ready.report("c")
    assert ready.sql("SELECT * FROM outbox") == []
