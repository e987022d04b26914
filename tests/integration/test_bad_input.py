"""Bad input gets a 4xx that names the field and says what to send, and writes nothing."""

from deciban.schemas import limits
from tests.support.api import POLICY, PROVENANCE, RATES

NAN = float("nan")
REPORT = {"policy": "fraud", "test": "velocity", "result": "positive"}
ROW = {"yes": 0.7, "no": 0.1}

TESTS = [
    (RATES | {"sensitivity": 90}, "/sensitivity", "90% is 0.9"),
    (RATES | {"sensitivity": 1}, "/sensitivity", "counts"),
    (RATES | {"specificity": 0}, "/specificity", "counts"),
    (RATES | {"sensitivity": NAN}, "/sensitivity", "finite"),
    (RATES | {"sensitivity": "0.9"}, "/sensitivity", "without quotes"),
    (RATES | {"sensitivity": True}, "/sensitivity", "number"),
    (RATES | {"sensitivity": 10**400}, "/sensitivity", "finite"),
    ({"sensitivity": 0.9}, "/specificity", "together"),
    (RATES | {"sensitivty": 0.9}, "/sensitivty", "Did you mean 'sensitivity'"),
    (RATES | {"provenance": {"referense": "r"}}, "/provenance/referense", "'reference'"),
    (RATES | {"provenance": None}, "/provenance", "null"),
    (RATES | {"ratios": {"a": 2}}, "", "exactly one form"),
    (RATES | {"repeat_overlap": 2}, "/repeat_overlap", "0 (independent) to 1"),
    (RATES | {"bins": [{"result": "positive", "below": 1}]}, "/bins/0/below", "but the last"),
    (RATES | {"bins": [{"result": "high"}]}, "/bins/0/result", "'positive', 'negative'"),
    (RATES | {"hypotheses": ["a", "b", "c"]}, "/sensitivity", "likelihoods"),
    (RATES | {"hypotheses": list(map(str, range(65)))}, "/hypotheses", "to 64"),
    ({"ratios": {"a": 0}}, "/ratios/a", "counts"),
    ({"ratios": {"a": 2, "A ": 3}}, "/ratios", "same name"),
    ({"ratios": {"a": 2}, "intervals": {"a": [3, 4]}}, "/intervals/a", "between"),
    ({"counts": {"a": {"yes": -1, "no": 1}, "b": {"yes": 1, "no": 1}}}, "/counts/a/yes", "whole"),
    (
        {"counts": {"a": {"yes": 0, "no": 1}, "b": {"yes": 0, "no": 1}}},
        "/counts",
        "No case of 'yes'",
    ),
    ({"likelihoods": {"a": {"x": 0.1, "y": 0.2}}}, "/likelihoods/a", "`hypotheses`"),
    ({"likelihoods": {"a": ROW, "b": ROW}}, "/likelihoods", "add up to 1.4"),
]
POLICIES = [
    ({"prior": {"probability": 0.1}}, "/prior/basis", "required"),
    ({"prior": {"probability": 0.1, "low": 0.2, "basis": "b"}}, "/prior/low", "no higher"),
    ({"prior": {"probabilities": ROW, "basis": "b"}}, "/prior/probabilities", "add up to 0.8"),
    ({"hypotheses": ["a", "b", "c"]}, "/prior/probability", "`probabilities`"),
    ({"thresholds": [{"action": "a", "probability": 70}]}, "/thresholds/0/probability", "0.7"),
    (
        {"thresholds": [{"action": "a", "probability": 0.5}] * 2},
        "/thresholds/1/probability",
        "same",
    ),
    ({"thresholds": [{"action": "a", "probabilty": 0.5}]}, "/thresholds/0/probabilty", "Did you"),
    ({"costs": {"a": ROW, "b": ROW}}, "/costs", "not both"),
    ({"tests": {"velocity": {"if_absent": "no"}}}, "/tests/velocity/if_absent", "'negative'"),
]
REPORTS = [
    ({"test": "velocty"}, "/test", "'velocity'"),
    ({"result": "yes"}, "/result", "'positive', 'negative', 'inconclusive'"),
    ({"policy": "frod"}, "/policy", "'fraud'"),
    ({"sorce": "x"}, "/sorce", "Did you mean 'source'"),
    ({"\ud800": "x"}, "/\\ud800", "Unknown field"),
    ({"source": "a\x00b"}, "/source", "U+0000"),
    ({"origin": "a\udc00"}, "/origin", "U+DC00"),
    ({"source": "  "}, "/source", "empty"),
    ({"source": "x" * 201}, "/source", "200 characters"),
    ({"id": 7}, "/id", "string"),
    ({"observed_at": "2026-01-01T10:00:00"}, "/observed_at", "time zone"),
    ({"observed_at": "yesterday"}, "/observed_at", "2026-11-05T14:30:00Z"),
    ({"observed_at": {}}, "/observed_at", "date and time"),
    ({"observed_at": "0001-01-01T00:00:00+05:00"}, "/observed_at", "1900"),
    ({"value": NAN}, "/value", "finite"),
    ({"value": 1}, "/result", "either"),
    ({"findings": {"velocity": True}}, "/findings/velocity", "name or a number"),
    ({"details": {"a": [NAN]}}, "/details", "finite"),
    ({"details": {"a\x00": 1}}, "/details", "NUL"),
    ({"details": {"a": 2**70}}, "/details", "as a string"),
    ({"details": {"a": "x" * limits.DETAILS_BYTES}}, "/details", "bytes"),
]


def test_a_bad_field_is_named_with_what_to_send(ready):
    attempts = [
        ("PUT", "/v1/tests/new", {"provenance": PROVENANCE}, TESTS),
        ("PUT", "/v1/policies/new", POLICY, POLICIES),
        ("POST", "/v1/cases/new/evidence", REPORT, REPORTS),
    ]
    entries = ready.sql("SELECT count(*) FROM entries")
    for method, path, good, faults in attempts:
        for fault, pointer, advice in faults:
            problem = ready.call(method, path, good | fault, status=422)
            details = {error["pointer"]: error["detail"] for error in problem["errors"]}
            assert advice in details.get(pointer, ""), (fault, details)
    assert ready.sql("SELECT count(*) FROM entries") == entries


def test_a_bad_body_is_refused(ready):
    deep = b'{"details":' + b'{"a":' * 17 + b"1" + b"}" * 18
    for data, status, words in [
        (b"", 400, "JSON"),
        (b"{'a': 1}", 400, "line 1"),
        (b'{"source": "caf\xe9"}', 400, "UTF-8"),
        (b"[]", 422, "JSON object"),
        (b"[" * 100_000, 400, "nested"),
        (deep, 422, "16 levels"),
        (b"[" + b"[]," * 300_000 + b"[]]", 413, "too many"),
        (b" " * (limits.BODY_BYTES + 1), 413, "1,048,576 bytes"),
    ]:
        assert words in ready.post("/v1/cases/c1/evidence", data=data, status=status)["detail"]


def test_a_bad_path_or_query_is_refused(ready):
    for url, status in [
        ("/v1/nothing", 404),
        ("/v1/cases/a%00b", 422),
        ("/v1/cases/caf%E9", 422),
        ("/v1/cases?limit=0", 422),
        ("/v1/cases?limit=1&limit=2", 422),
        ("/v1/cases?polcy=a", 422),
        ("/v1/cases?policy=%00", 422),
        ("/v1/cases?min_probability=nan", 422),
        ("/v1/cases?cursor=nonsense", 422),
        ("/v1/cases?cursor=WyJhIl0", 422),
        ("/v1/tests/velocity/versions/" + "9" * 30, 404),
    ]:
        reply = ready.send("GET", url)
        assert (reply.status, reply.headers["Content-Type"]) == (
            status,
            "application/problem+json",
        ), url
    reply = ready.send("DELETE", "/v1/cases")
    assert (reply.json()["status"], set(reply.headers["Allow"].split(", "))) == (
        405,
        {"GET", "HEAD", "POST"},
    )
