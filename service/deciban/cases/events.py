"""What webhooks are told about a case."""

from typing import Literal, TypedDict

import orjson

from deciban.cases.case_entries import AnyCaseEntry
from deciban.cases.times import Timestamp
from deciban.weighing.assessment import Decision


class DecisionChange(TypedDict):
    case: str
    seq: int
    policy: str
    policy_version: int
    previous_action: str
    action: str
    probability: float
    decision: Decision


class DecisionChanged(TypedDict):
    type: Literal["decision.changed"]
    timestamp: Timestamp
    data: DecisionChange


def event_body(case_id: str, entry: AnyCaseEntry, previous_action: str) -> str:
    after, assessment = entry.after, entry.after["assessment"]
    event: DecisionChanged = {
        "type": "decision.changed",
        "timestamp": entry.header["recorded_at"],
        "data": {
            "case": case_id,
            "seq": entry.seq,
            "policy": after["policy"],
            "policy_version": after["policy_version"],
            "previous_action": previous_action,
            "action": assessment["decision"]["action"],
            "probability": assessment["probability"],
            "decision": assessment["decision"],
        },
    }
    return orjson.dumps(event).decode()
