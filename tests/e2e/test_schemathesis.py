"""Generated requests find no 5xx and no reply outside `openapi.yaml`."""

import subprocess
import sys
from pathlib import Path

CHECKS = ",".join(
    [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_schema_conformance",
    ]
)


def test_generated_requests_stay_within_the_document(server, stress, tmp_path):
    server.put_test()
    server.put_policy("card-fraud")
    server.report("order-1042", policy="card-fraud")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", Path(__file__).parents[2] / "openapi.yaml", "--url", server.url),
        *("--header", f"Authorization: Bearer {server.key}", "--checks", CHECKS, "--seed", "1"),
        *("--phases", "examples,coverage,fuzzing" if stress else "examples,fuzzing"),
        *("--max-examples", "150" if stress else "5", "--suppress-health-check", "all"),
        # A generated URL would make the service look up and call a host that is not the test's.
        *("--exclude-operation-id", "create_webhook", "--exclude-operation-id", "revoke_key"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout[-1500:])
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    server.run("audit", "check")
