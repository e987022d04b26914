"""Each way of tampering with an export is caught."""

import json
from contextlib import closing
from hashlib import sha256
from random import Random

import pytest

from deciban.audit.checkpoints import SigningKey
from deciban.audit.tree import Frontier, leaf_hash
from deciban.audit.verifier import VerificationError, verify
from deciban.settings import Settings
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi

FIRST_REPORT, COPY = 5, 6  # lines of the export, after the header, three settings and `opened`


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    local = LocalApi(Settings(tmp_path_factory.mktemp("data"), admin_key=ADMIN_KEY))
    with closing(local.service.database):
        local.put_test(repeat_overlap=0)
        local.put_policy()
        local.report("a", id="1")
        local.early = json.loads(local.export()[0])["checkpoint"]
        local.report("b", id="1", result="negative")
        local.report("a", id="2")
        local.retract("b", "1")
        local.post("/v1/cases/a/decision", {"action": "review", "seq": 3})
        yield local


@pytest.fixture
def records(api):
    return [json.loads(line) for line in api.export()]


def as_lines(records):
    return [json.dumps(record).encode() for record in records]


def refusal(api, records, since=None):
    with pytest.raises(VerificationError) as caught:
        api.verify(as_lines(records), since)
    return str(caught.value)


def forge(api, records, line, field, old, new):
    """Change one entry as the operator could: mend every hash, and sign with the real key."""
    assert old in records[line][field]
    records[line][field] = records[line][field].replace(old, new)
    heads, frontier = {}, Frontier()
    for record in records[1:-1]:
        body = json.loads(record["entry"])
        body["previous"] = heads.get(body["case"])
        body["commitment"] = sha256(record["private"].encode()).hexdigest()
        record["entry"] = json.dumps(body, separators=(",", ":"))
        record["hash"] = heads[body["case"]] = sha256(record["entry"].encode()).hexdigest()
    for record in sorted(records[1:-1], key=lambda record: record["position"]):
        frontier.append(leaf_hash(record["entry"].encode()))
    records[0]["checkpoint"] = api.signing_key.sign(frontier.size, frontier.root())
    return records


def test_an_honest_export_verifies_and_says_what_it_does_not_prove(api):
    verdict = api.verify()
    assert (verdict.entries, verdict.cases) == (10, 2)
    assert "--since" in verdict.not_proved[0]
    assert "from position 5" in api.verify(since=api.early).not_proved[0]


def test_a_changed_entry_is_named(api, records):
    record = records[FIRST_REPORT]
    record["entry"] = record["entry"].replace('"admin"', '"deciban"')
    assert "line 6 (position 4)" in refusal(api, records)
    record["hash"] = sha256(record["entry"].encode()).hexdigest()
    assert "at position 4" in refusal(api, records)


def test_every_dropped_repeated_or_reordered_entry_is_caught(api, records):
    for line in range(1, len(records) - 1):
        before, this, after = records[:line], records[line], records[line + 1 : -1]
        assert refusal(api, [*before, *after, {"end": 9}])
        assert refusal(api, [*before, this, this, *after, {"end": 11}])
        if after:
            assert refusal(api, [*before, after[0], this, *after[1:], {"end": 10}])


def test_swapped_positions_are_caught(api, records):
    one, other = (record for record in records if record.get("position") in (6, 7))
    one["position"], other["position"] = other["position"], one["position"]
    assert "signed root" in refusal(api, records)


def test_a_cut_off_or_empty_export_is_caught(api, records):
    for length in range(len(records)):
        assert ("cut off" if length else "empty") in refusal(api, records[:length])
    with pytest.raises(VerificationError, match="cut off"):
        api.verify([*api.export()[:3], api.export()[3][:40]])


def test_a_changed_source_is_caught(api, records):
    records[COPY]["private"] = records[COPY]["private"].replace("gateway", "bank")
    assert "commitment" in refusal(api, records)


def test_private_data_that_is_missing_without_an_erasure_is_caught(api, records):
    for record in records[4:8]:
        record["private"] = None
    assert "no erasure" in refusal(api, records)


def test_a_wrong_key_is_caught(api):
    with pytest.raises(VerificationError, match="not signed by the key"):
        verify(api.export(), SigningKey.generate().verifier)


def test_a_fork_is_caught_by_an_older_checkpoint_and_only_so(api, records):
    forged = forge(api, records, FIRST_REPORT, "entry", '"admin"', '"deciban"')
    assert api.verify(as_lines(forged)).entries == 10
    assert "forked" in refusal(api, forged, since=api.early)


@pytest.mark.parametrize(
    ("line", "field", "old", "new", "named"),
    [
        (COPY, "entry", '"probability":0.1538', '"probability":0.1539', "/assessment/probability"),
        (COPY, "entry", '"action":"review"', '"action":"allow"', "/assessment/decision/action"),
        (COPY, "entry", '[{"kind":"duplicate","related":1}]', "[]", "/reports/0/flags"),
        (COPY, "private", "gateway", "bank", "/reports/0/origin"),
        (7, "entry", '"admin"', '"nobody"', "no key had"),
        (7, "entry", '"advice":"review"', '"advice":"allow"', "/advice"),
        (2, "entry", '"sensitivity":0.9', '"sensitivity":0.8', "likelihood_ratio"),
    ],
)
def test_wrong_arithmetic_is_caught_even_when_signed_with_the_real_key(
    api, records, line, field, old, new, named
):
    assert named in refusal(api, forge(api, records, line, field, old, new))


def test_a_version_published_after_its_use_is_caught(api, records):
    policy, opened = records[3], records[4]
    policy["position"], opened["position"] = opened["position"], policy["position"]
    assert "not published by then" in refusal(api, forge(api, records, 3, "entry", "", ""))


def test_rounding_that_differs_between_machines_is_allowed(api, records):
    forged = forge(
        api, records, COPY, "entry", '"applied_ratio":1.0', '"applied_ratio":1.0000000000000002'
    )
    assert api.verify(as_lines(forged)).entries == 10


def test_a_one_case_export_proves_inclusion_and_says_that_it_is_no_more(api):
    lines = api.export(case="b", old_size=5)
    verdict = api.verify(lines, since=api.early)
    assert (verdict.entries, verdict.cases) == (5, 1)
    assert verdict.not_proved[0].startswith("Completeness")
    records = [json.loads(line) for line in lines]
    assert "forked" in refusal(api, records, since=api.signing_key.sign(5, bytes(32)))
    del records[0]["consistency"]
    assert "same --since" in refusal(api, records, since=api.early)
    records[3]["proof"][0] = "00" * 32
    assert "proof" in refusal(api, records)


def test_damage_of_any_kind_gives_a_verdict_and_never_a_crash(api, stress):
    random, odd = Random(9), [None, True, -1, 2**62, 1e308, "", "x", [], {}, [[]], {"a": None}]

    def damage(value):
        if isinstance(value, dict | list) and value and random.random() < 0.85:
            place = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value[place] = damage(value[place])
            return value
        return random.choice(odd)

    exports, refused = [api.export(), api.export(case="a")], 0
    for _ in range(trials := 50_000 if stress else 1500):
        records = [json.loads(line) for line in random.choice(exports)]
        line, field = random.randrange(len(records)), random.choice(["entry", "private", None])
        if field in records[line]:
            record = records[line]
            record[field] = json.dumps(damage(json.loads(record[field])))
            record["hash"] = sha256(record["entry"].encode()).hexdigest()
        else:
            records[line] = damage(records[line])
        try:
            api.verify(as_lines(records))
        except VerificationError:
            refused += 1
    assert refused > 0.95 * trials  # the rest changed only the header's size, which is a hint
