"""Metrics and logs, across real workers."""

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import Server, eventually


def test_metrics_sum_over_workers_and_logs_hold_no_secrets(tmp_path):
    with Server(tmp_path / "data") as server:
        server.put_test()
        server.put_policy()
        body = {
            "policy": "fraud",
            "test": "velocity",
            "result": "positive",
            "source": "secret-till",
        }
        headers = {"Authorization": f"Bearer {server.key}", "X-Request-Id": "trace-7"}
        sessions = [requests.Session() for _ in range(6)]  # kept open, so they spread over workers
        for session in sessions:
            reply = session.post(
                f"{server.url}/v1/cases/secret-order/evidence", json=body, headers=headers
            )
            assert reply.headers["X-Request-Id"] == "trace-7"
        server.post("/v1/evidence/batch", {"items": [{"case": "secret-order", **body}] * 4})
        server.get("/v1/cases/secret-missing", status=404)

        def total(name, **labels):
            families = text_string_to_metric_families(server.send("GET", "/metrics").text)
            samples = [s for family in families for s in family.samples if s.name == name]
            assert samples, name
            return sum(s.value for s in samples if labels.items() <= s.labels.items())

        assert (
            total("deciban_reports_total") == total("deciban_actions_total", action="review") == 10
        )
        assert total("deciban_flags_total", kind="duplicate") == 9
        assert total("deciban_requests_total", route="/v1/cases/<id:case_id>/evidence") == 6
        eventually(lambda: total("deciban_sealed_entries") == 14)
        assert total("deciban_sealing_lag_seconds") == total("deciban_webhook_backlog") == 0
        assert sum(line.get("request_id") == "trace-7" for line in server.logged()) == 6
        assert "secret-" not in server.log.read_text() + server.send("GET", "/metrics").text
        assert server.key not in server.log.read_text()
