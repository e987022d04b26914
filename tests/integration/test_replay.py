"""Whatever mix of features a case meets, another process replays it to the same entries."""

import os
import subprocess
from random import Random

from deciban.storage import snapshots
from tests.support.api import case_path
from tests.support.server import DECIBAN

TESTS = "abcdef"


def publish(api, random):
    for name in TESTS:
        fields = {
            "ratios": {"up": random.choice([2, 9]), "high": 9, "down": 0.3},
            "bins": [{"result": "down", "below": 5}, {"result": "up"}],
            "repeat_overlap": random.choice([0, 0.5, 1]),
            "latest_wins": random.random() < 0.3,
        }
        if random.random() < 0.4:
            fields["expires_after"] = random.choice([50, 200])
        if name in "ef":
            fields["given"] = [{"test": t, "result": "up", "ratios": {"up": 1.5}} for t in "ab"]
        api.put_test(name, **fields)
    api.put_policy(
        groups=[{"name": "g", "tests": list("bcd"), "overlap": random.random(), "reason": "r"}],
        tests={name: {"if_absent": "down"} for name in random.sample(TESTS, 2)},
        independent_sources=random.sample("xyz", 1),
        on_conflict="hold",
    )


def test_mixed_histories_verify_under_any_hash_seed(api, stress, monkeypatch):
    monkeypatch.setattr(snapshots, "EVERY", 7)
    random, sent = Random(3), []
    publish(api, random)

    def report():
        findings = {
            t: random.choice(["up", "high", "down", 1, 2, 7])
            for t in random.sample(TESTS, random.randint(1, 3))
        }
        who = {"source": random.choice("xyz"), "origin": random.choice("xyz")}
        who |= random.choice([{}, {"sample": "1"}, {"sample": "2"}])
        sent.append((f"c{random.randrange(8)}", f"r{random.getrandbits(48)}"))
        when = api.time(-random.randrange(60))
        return {
            "case": sent[-1][0],
            "id": sent[-1][1],
            "policy": "fraud",
            "findings": findings,
            "observed_at": when,
            **who,
        }

    for _ in range(5000 if stress else 250):
        api.wait(random.expovariate(0.2))
        roll = random.random()
        if roll < 0.7 or not sent:
            api.post(
                "/v1/evidence/batch",
                {"items": [report() for _ in range(random.choice([1, 1, 2, 30]))]},
            )
        elif roll < 0.9:
            api.retract(*random.choice(sent[-40:]), with_copies=random.random() < 0.5)
        elif roll < 0.94:
            api.evidence(sent[-1][0], limit=1000)
            then = random.choice(api.history(sent[-1][0], limit=1000))
            assert (
                api.explanation(sent[-1][0], as_of=then["seq"])["log_odds"]
                == then["log_odds_after"]
            )
        elif roll < 0.96:
            publish(api, random)
            api.post("/v1/reweighings", {"reason": "revised"})
        elif roll < 0.98:
            api.post(
                "/v1/retractions", {"source": random.choice("xyz"), "test": "a", "reason": "r"}
            )
        else:
            erased = sent[-1][0]
            api.post(case_path(erased, "erasure"), {"reason": "asked"})
            api.delete(case_path(erased, "erasure"))
            sent[:] = [one for one in sent if one[0] != erased]
    api.seal()
    settings = api.service.settings
    variables = {
        "DECIBAN_DATA_DIR": str(settings.data_dir),
        "DECIBAN_DATABASE_URL": settings.database_url or "",
    }
    for seed in "12":
        done = subprocess.run(
            [DECIBAN, "audit", "check"],
            env=os.environ | variables | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
        )
        assert "Verified" in done.stdout, done.stderr
