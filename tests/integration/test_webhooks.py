import json
import socket
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from ipaddress import ip_network

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from deciban.actions.webhooks.addresses import is_allowed
from deciban.actions.webhooks.rotation import MOST_OLD_SECRETS
from deciban.cases.times import parse_time
from deciban.workers import attempts, pace
from deciban.workers.webhooks import BACK_OFF, Courier
from tests.support.receiver import Receiver
from tests.support.server import eventually

LOOPBACK = (ip_network("127.0.0.1/32"),)

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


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


def deliver(api, hook, courier=None):
    courier = courier or Courier(api.service, hook["id"])
    eventually(lambda: not courier.deliver())


def queue(api, events):
    item = {"policy": "fraud", "test": "velocity", "result": "positive"}
    api.post("/v1/evidence/batch", {"items": [item | {"case": f"c{n}"} for n in range(events)]})


def shown(api):
    return api.items("/v1/webhooks")[0]


def seconds_until(api, moment):
    return (parse_time(moment) - api.service.now()) / 1e6


def recorded(api):
    """The kind and actor of each entry about a webhook."""
    api.seal()
    found = reversed(api.items("/v1/audit/search"))
    return [(one["kind"], one["actor"]) for one in found if one["kind"].startswith("webhook")]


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
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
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


def test_attempts_that_hang_hold_up_no_others(ready, hook, receiver, monkeypatch):
    monkeypatch.setattr(attempts, "TIMEOUT", 3600)
    monkeypatch.setattr(pace, "SLOW", 0)
    receiver.hangs_on = lambda body: json.loads(body)["data"]["case"][-1] in "05"
    receiver.answering.clear()
    queue(ready, 100)
    courier = Courier(ready.service, hook["id"])
    eventually(lambda: courier.deliver() and shown(ready)["pending"] == 20)
    assert len(receiver.accepted) == 80
    receiver.answering.set()
    deliver(ready, hook, courier)
    assert (len(receiver.attempts), shown(ready)["pending"]) == (100, 0)


def test_slow_attempts_make_room_for_others_up_to_a_limit():
    assert pace.Pace().room([0] * 10, now=1) == pace.AT_ONCE - 10
    assert pace.Pace().room([0] * 20, now=pace.SLOW) == pace.AT_ONCE
    assert pace.Pace().room([0] * pace.MOST_OPEN, now=pace.SLOW) == 0


@on_sqlite
@pytest.mark.parametrize("stage", ["look-up", "handshake", "silence", "headers"])
def test_an_attempt_ends_at_its_deadline_wherever_it_is_stuck(
    ready, receiver, stage, monkeypatch, request
):
    monkeypatch.setattr(attempts, "TIMEOUT", 0.3)
    allow(ready, LOOPBACK)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"https://127.0.0.1:{mute.getsockname()[1]}" if stage == "handshake" else receiver.url
        hook = ready.post("/v1/webhooks", {"url": url})
        if stage == "look-up":
            request.addfinalizer((ended := threading.Event()).set)
            monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: ended.wait())
        elif stage == "silence":
            receiver.answering.clear()
        receiver.drips = "headers"
        ready.report()
        deliver(ready, hook)
    assert "timed out" in undelivered(ready, hook)[0]["error"]


@on_sqlite
def test_a_success_counts_though_its_body_never_ends(ready, hook, receiver, monkeypatch):
    monkeypatch.setattr(attempts, "TIMEOUT", 3600)
    receiver.drips = "body"
    queue(ready, 20)
    deliver(ready, hook)
    assert (len(receiver.attempts), undelivered(ready, hook)) == (20, [])


def test_410_disables_a_receiver_until_a_retry_and_loses_nothing(ready, hook, receiver):
    receiver.status = 410
    queue(ready, 3)
    deliver(ready, hook)
    ready.report("meanwhile")
    ready.wait(30 * 86_400)
    receiver.status = 204
    deliver(ready, hook)
    state = shown(ready)
    assert (state["status"], state["pending"], len(receiver.attempts)) == ("disabled", 4, 3)
    assert state["disabled_at"]
    assert {event["next_attempt_at"] for event in undelivered(ready, hook)} == {None}
    for _ in range(2):
        ready.post(f"/v1/webhooks/{hook['id']}/retry")
    deliver(ready, hook)
    assert (shown(ready)["status"], len(receiver.accepted)) == ("active", 4)
    assert recorded(ready)[1:] == [("webhook_disabled", "deciban"), ("webhook_enabled", "admin")]
    ready.verify()


@on_sqlite
@pytest.mark.parametrize("status", [429, 502, 504])
def test_an_overloaded_receiver_is_rested_and_then_tried_gently(
    ready, hook, receiver, status, monkeypatch
):
    monkeypatch.setattr(pace, "_PAUSES", (100, 200))
    monkeypatch.setattr("deciban.workers.webhooks._ROUND", 30)
    receiver.status, courier = status, Courier(ready.service, hook["id"])
    queue(ready, 30)
    for sent, pause in (16, 100), (17, 200), (18, 200):
        deliver(ready, hook, courier)
        assert (len(receiver.attempts), shown(ready)["status"]) == (sent, "paused")
        assert pause - 50 < seconds_until(ready, shown(ready)["paused_until"]) <= pause
        ready.wait(pause)
    receiver.status = 204
    for accepted in 1, 3, 7, 15, 30:
        courier.deliver()
        assert len(receiver.accepted) == accepted


def test_retry_after_pauses_every_node_until_then_or_until_a_retry(ready, hook, receiver):
    receiver.status, receiver.headers = 503, {"Retry-After": "600"}
    ready.report("first")
    deliver(ready, hook)
    receiver.status = 204
    ready.report("second")
    ready.wait(500)
    deliver(ready, hook)
    assert len(receiver.attempts) == 1
    ready.post(f"/v1/webhooks/{hook['id']}/retry")
    deliver(ready, hook)
    assert (len(receiver.accepted), shown(ready)["paused_until"]) == (2, None)


@on_sqlite
def test_retry_after_is_seconds_or_a_date_within_a_bound(ready, hook, receiver):
    receiver.status = 500
    ready.report()
    for header, seconds in {
        "600": 600,
        formatdate(time.time() + 900, usegmt=True): 900,
        "9" * 30: attempts.LONGEST_RETRY_AFTER,
        **dict.fromkeys(["soon", "-5", formatdate(0), "1 Jan 99999999999 00:00 GMT"], 0),
    }.items():
        receiver.headers = {"Retry-After": header}
        ready.post(f"/v1/webhooks/{hook['id']}/retry")
        deliver(ready, hook)
        due = undelivered(ready, hook)[0]["next_attempt_at"]
        assert seconds_until(ready, due) == pytest.approx(seconds, abs=60), header
        assert shown(ready)["status"] == "active"


def test_old_secrets_sign_beside_the_new_one_until_their_overlap_ends(ready, hook, receiver):
    secrets, courier = [hook["secret"]], Courier(ready.service, hook["id"])

    def rotate(**body):
        secrets.append(ready.post(f"/v1/webhooks/{hook['id']}/rotation", body)["secret"])

    def verifies(secret):
        try:
            return bool(Webhook(secret).verify(*receiver.accepted[-1]))
        except WebhookVerificationError:
            return False

    def signing():
        ready.report(f"c{len(receiver.accepted)}")
        deliver(ready, hook, courier)
        return [number for number, secret in enumerate(secrets) if verifies(secret)]

    assert signing() == [0]
    rotate()
    assert signing() == [0, 1]
    assert seconds_until(ready, shown(ready)["overlap_until"]) == pytest.approx(86_400, abs=60)
    ready.wait(86_000)
    rotate()
    assert signing() == [0, 1, 2]
    ready.wait(400)
    assert signing() == [1, 2]
    rotate(overlap=0)
    assert (signing(), shown(ready)["overlap_until"]) == ([3], None)
    assert recorded(ready)[1:] == [("webhook_rotated", "admin")] * 3
    seen = str([shown(ready), ready.export(), ready.sql("SELECT * FROM entries")])
    assert not any(secret.removeprefix("whsec_") in seen for secret in secrets)
    ready.verify()


@on_sqlite
def test_a_rotation_is_refused_if_it_would_keep_too_many_secrets_or_for_too_long(ready, hook):
    path = f"/v1/webhooks/{hook['id']}/rotation"
    ready.post(path, {"overlap": 10**9}, status=422)
    ready.post("/v1/webhooks/none/rotation", {}, status=404)
    for status in [200] * MOST_OLD_SECRETS + [409]:
        ready.post(path, {}, status=status)
    ready.post(path, {"overlap": 0}, status=200)


def test_a_backlog_of_several_chunks_is_retried_and_dropped_whole(
    ready, hook, receiver, monkeypatch
):
    for module in "states", "receivers":
        monkeypatch.setattr(f"deciban.actions.webhooks.{module}.CHUNK", 2)
    receiver.status = 500
    queue(ready, 5)
    deliver(ready, hook)
    assert ready.post(f"/v1/webhooks/{hook['id']}/retry") == {"retried": 5}
    assert [event["attempts"] for event in undelivered(ready, hook)] == [0] * 5
    ready.delete(f"/v1/webhooks/{hook['id']}")
    assert ready.sql("SELECT * FROM outbox") == []
