"""Replies, made from entries: a retry's reply is the first one because it has the same source."""

from collections.abc import Iterable, Mapping
from typing import Any

from deciban.cases.entries import Entry
from deciban.cases.times import format_time
from deciban.schemas.problems import Document
from deciban.storage.case_rows import flags_in, from_json
from deciban.weighing.policies import Policy

_FLAG_MESSAGES = {
    "duplicate": (
        "A copy of report {related}: the same test, result and origin, so it adds nothing. "
        "If it is a new measurement, send it with its own `origin`."
    ),
    "conditional": (
        "This finding and report {related} depend on each other, so the ratio in `given` replaces "
        "the plain one. If they do not, remove that `given` from the test."
    ),
    "repeat": (
        "It repeats report {related} of '{test}', so the weaker of the two counts less or not at "
        "all. If retests are independent, give each its own `origin` and lower `repeat_overlap`."
    ),
    "shared_cause": (
        "Its test can fail for the same reason as that of report {related}, so the weaker counts "
        "less. If it cannot, lower the `overlap` of their group in the policy."
    ),
    "conflict": (
        "It contradicts report {related} of '{test}'. Both count. If one is wrong, retract it; "
        "if the test describes a changing state, set `latest_wins`."
    ),
    "shared_source": (
        "It has the same source as report {related}. Both count in full. If they can fail "
        "together, put their tests in `groups` (for one test, raise its `repeat_overlap`); if not, "
        "list the source in `independent_sources`."
    ),
    "learned": (
        "It is weighed together with report {related} by the policy's learned model, so its "
        "applied ratio may differ from its own. To undo that, publish the policy without `joint`."
    ),
}
# Split once, since a batch fills in thousands of these.
_FLAG_PARTS = {kind: message.split("{related}") for kind, message in _FLAG_MESSAGES.items()}


def flag_view(kind: str, related: str, test: str) -> Document:
    before, after = _FLAG_PARTS[kind]
    message = f"{before}'{related}'{after.replace('{test}', test)}"
    return {"kind": kind, "related": related, "message": message}


def report_views(entry: Entry) -> list[Document]:
    assert entry.private
    views = []
    for public, private in zip(entry.body["reports"], entry.private["reports"], strict=True):
        test, source = public["test"], private["source"]
        view = {
            "id": private["id"],
            "test": test,
            "test_version": public["test_version"],
            "result": public["result"],
            "source": source,
            "origin": private.get("origin", source),
            "status": public["status"],
            "likelihood_ratio": public["likelihood_ratio"],
            "applied_ratio": public["applied_ratio"],
            "flags": [
                flag_view(flag["kind"], related, test)
                for flag, related in zip(public["flags"], private["related"], strict=True)
            ]
            if public["flags"]
            else [],
        }
        if "observed_at" in public:
            view["observed_at"] = public["observed_at"]
        for name in "value", "details":
            if name in private:
                view[name] = private[name]
        views.append(view)
    return views


def summary(case_id: str, body: Document) -> Document:
    """A case as an entry left it."""
    return {
        "id": case_id,
        "policy": body["policy"],
        "policy_version": body["policy_version"],
        "status": body["status"],
        "seq": body["seq"],
        **body["assessment"],
    }


def change_view(case_id: str, entry: Entry) -> Document:
    receipt = {"seq": entry.body["seq"], "hash": entry.hash}
    return {"case": summary(case_id, entry.body), "receipt": receipt}


def case_view(row: Mapping[Any, Any], body: Document) -> Document:
    """From a row of `cases` and its last entry."""
    return summary(row["id"], body) | {
        "flags": flags_in(row["flags"]),
        "report_count": row["reports"],
        "segment": row["segment"],
        "prior": from_json(row["prior"]),
        "details": from_json(row["details"]),
        "decided": from_json(row["decided"]),
        "outcome": row["outcome"],
        "token": body["case"],
        "opened_at": format_time(row["opened_at"]),
        "updated_at": body["recorded_at"],
    }


def threshold_views(policy: Policy) -> Iterable[Document]:
    """Lowest first. With costs, the ones that they imply."""
    for threshold in reversed(policy.thresholds):
        view: Document = {"action": threshold.action, "probability": threshold.probability}
        if threshold.hypothesis or len(policy.hypotheses) > 2:
            view["hypothesis"] = policy.hypotheses[threshold.hypothesis]
        yield view
