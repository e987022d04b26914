"""The client against a scripted server, for what a healthy Deciban never does."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from deciban import client
from deciban.client import Client, DecibanError, Problem, Unreachable

HANG_UP = None


class Scripted(BaseHTTPRequestHandler):
    def reply(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        if (step := self.server.script.pop(0)) is HANG_UP:
            return
        status, document, headers = (*step, {})[:3]
        self.send_response(status)
        kind = "application/problem+json" if status >= 400 else "application/json"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    do_GET = do_POST = reply

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    """A server that has left its address and admin key in the data directory."""
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.seen, server.script, server.waits = [], [], []
        (tmp_path / "url").write_text(f"http://127.0.0.1:{server.server_port}\n")
        (tmp_path / "admin.key").write_text("secret\n")
        monkeypatch.setenv("DECIBAN_DATA_DIR", str(tmp_path))
        for name in ("DECIBAN_URL", "DECIBAN_API_KEY", "DECIBAN_ADMIN_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(client.time, "sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_on_the_servers_machine_it_finds_the_address_and_key(scripted):
    scripted.script = [(200, {"id": "a/b c"})]
    assert Client().case("a/b c") == {"id": "a/b c"}
    assert scripted.seen == [("/v1/cases/a%2Fb%20c", "Bearer secret", b"")]


@pytest.mark.parametrize(
    "url",
    ["https://a.example", "http://127.0.0.1.a.example", "http://a.example\\@127.0.0.1"],
)
def test_the_admin_key_is_not_offered_to_another_machine(scripted, monkeypatch, url):
    monkeypatch.setenv("DECIBAN_ADMIN_KEY", "secret")
    offered = []

    def capture(_, request, **__):
        offered.append(request.headers.get("Authorization"))
        raise requests.ConnectionError

    monkeypatch.setattr(requests.Session, "send", capture)
    with pytest.raises(Unreachable):
        Client(url, retries=0).case("1")
    assert offered == [None]


def test_a_report_is_retried_under_one_id_with_growing_waits(scripted):
    scripted.script = [HANG_UP, (502, {}), (503, {}, {"Retry-After": "3"}), (201, {"case": 1})]
    assert Client().report("1", "velocity", "positive") == {"case": 1}
    [body] = {body for _, _, body in scripted.seen}
    assert json.loads(body)["id"]
    first, second, third = scripted.waits
    assert first <= second < 3 < third


def test_a_call_that_may_have_been_done_is_not_made_again(scripted):
    scripted.script = [HANG_UP]
    with pytest.raises(Unreachable, match="No reply from"):
        Client().create_key("gateway", "reporter")
    assert len(scripted.seen) == 1


def test_retries_end_with_the_last_problem(scripted):
    scripted.script = [(503, {"title": "Busy"})] * 3
    with pytest.raises(Problem, match="Busy"):
        Client(retries=2).case("1")
    assert not scripted.script


def test_a_refusal_carries_its_problem_document(scripted):
    errors = [{"pointer": "/id", "detail": "Bad."}, {"pointer": "/test", "detail": "Who?"}]
    problem = {"status": 422, "detail": "/id: Bad.", "errors": errors}
    scripted.script = [(422, problem)]
    with pytest.raises(Problem, match=r"Bad\.\n  /test: Who\?") as raised:
        Client().report("1", "nope", "positive")
    assert (raised.value.status, raised.value.problem) == (422, problem)


def test_a_redirect_is_not_followed(scripted):
    scripted.script = [(307, {}, {"Location": "/elsewhere"})]
    with pytest.raises(Problem, match="307"):
        Client().case("1")


def test_a_bulk_change_that_stops_part_of_the_way_is_an_error(scripted):
    scripted.script = [(200, {"changes": [1], "complete": False, "problem": {"detail": "Full."}})]
    with pytest.raises(Problem, match="Full") as raised:
        Client().retract_matching("bad lot", source="lab")
    assert raised.value.problem["done"]["changes"] == [1]


def test_the_items_of_a_batch_that_the_server_never_reached_are_sent_again(scripted):
    stored, unreached = {"status": 201}, {"status": 503}
    scripted.script = [(200, {"items": [stored, unreached]}), (200, {"items": [stored]})]
    assert Client().report_batch([{"case": "a"}, {"case": "b"}]) == [stored, stored]
    first, second = (json.loads(body)["items"] for _, _, body in scripted.seen)
    assert second == first[1:]


def test_lists_are_fetched_a_page_at_a_time(scripted):
    scripted.script = [(200, {"items": [1, 2], "next": "c"}), (200, {"items": [3], "next": None})]
    cases = Client().cases(action="block", status=None)
    assert (next(cases), len(scripted.seen)) == (1, 1)
    assert list(cases) == [2, 3]
    assert scripted.seen[1][0] == "/v1/cases?action=block&cursor=c"


def test_an_empty_page_does_not_end_a_list(scripted):
    scripted.script = [(200, {"items": [], "next": "c"}), (200, {"items": [1], "next": None})]
    assert list(Client().cases()) == [1]


def test_what_cannot_be_sent_is_refused_before_sending(scripted):
    for mistake in (
        lambda: Client().case(".."),
        lambda: Client().report("1", "bore", value=float("nan")),
        lambda: Client("localhost:8000"),
        lambda: Client(key="two\nlines"),
    ):
        with pytest.raises(DecibanError):
            mistake()
    assert not scripted.seen


def test_importing_the_client_loads_nothing_beyond_requests():
    code = (
        "import sys, requests; before = set(sys.modules); import deciban.client; "
        "new = {name.split('.')[0] for name in set(sys.modules) - before}; "
        "print(*new - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["deciban"]
