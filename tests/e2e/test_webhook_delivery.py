from standardwebhooks import Webhook

from tests.support.receiver import Receiver
from tests.support.server import Server, eventually


def test_no_event_is_lost_to_a_failing_receiver_a_hanging_one_or_a_kill(tmp_path, database_url):
    server = Server(tmp_path / "data", database_url, DECIBAN_WEBHOOK_ALLOW="127.0.0.1/32")
    with Receiver() as hanging, Receiver() as failing, server:
        hanging.answering.clear()
        failing.status = 500
        server.put_test()
        server.put_policy()
        server.post("/v1/webhooks", {"url": hanging.url})
        hook = server.post("/v1/webhooks", {"url": failing.url})
        for number in range(5):
            server.report(f"c{number}")

        def each_has_failed():
            events = server.items(f"/v1/webhooks/{hook['id']}/events")
            return sum(event["error"] == "The receiver replied 500." for event in events) == 5

        eventually(each_has_failed)
        assert hanging.attempts and not hanging.accepted
        server.report("last")
        server.kill()
        failing.status = 204
        server.start()

        def cases_heard_of():
            return {
                Webhook(hook["secret"]).verify(*m)["data"]["case"] for m in list(failing.accepted)
            }

        eventually(lambda: len(cases_heard_of()) == 6, 60)
        assert "hush" not in server.log.read_text()
