"""A verifier that we did not write accepts our checkpoints and proofs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.conftest import require

GOPATH = Path("/usr/share/gocode")  # where Debian's golang-golang-x-mod-dev puts it
SOURCE = Path(__file__).parents[1] / "support/outside_verifier.go"


def test_go_sumdb_accepts_our_checkpoints_and_proofs(ready, tmp_path):
    require(shutil.which("go") and (GOPATH / "src/golang.org/x/mod").is_dir(), "Go, with x/mod")
    variables = {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(tmp_path / "cache")}
    subprocess.run(
        ["go", "build", "-o", tmp_path / "check", SOURCE], env=os.environ | variables, check=True
    )

    notes = []
    for cases in range(9), range(5, 30):
        for case in cases:
            ready.report(f"café {case}")
        ready.seal()
        notes.append(ready.send("GET", "/v1/audit/checkpoint").text)
    entries = [
        item
        | {"proof": ready.get("/v1/audit/proofs/inclusion", position=item["position"])["proof"]}
        for item in ready.items("/v1/audit/entries")
    ]
    claim = {
        "key": ready.send("GET", "/v1/audit/key").text,
        "old": notes[0],
        "new": notes[1],
        "consistency": ready.get("/v1/audit/proofs/consistency", old_size=notes[0].split("\n")[1])[
            "proof"
        ],
        "entries": entries,
    }

    def check():
        return subprocess.run(
            [tmp_path / "check"], input=json.dumps(claim), capture_output=True, text=True
        )

    assert check().stdout == "accepted 67\n"
    entries[40]["entry"] += " "
    assert "invalid transparency proof" in check().stderr
