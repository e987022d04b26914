"""Which observations a full case lets go, so that it never has to refuse a new one."""

from collections import Counter

from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Observation

MOST_OBSERVATIONS = 1_000
_SPARE = 50
"""More go than must, so that a busy case does not make room for every report."""


def crowded_out(evidence: Evidence, room_for: int) -> list[Observation]:
    """The oldest of whichever test has the most, but never the last that has its result.

    Empty if there is room already, or if no more can be made.
    """
    left = {key: len(known) for key, known in evidence.observations.items()}
    excess = sum(left.values()) + room_for - MOST_OBSERVATIONS
    if excess <= 0:
        return []
    spare: dict[str, list[Observation]] = {}
    for key, known in evidence.observations.items():
        newer: Counter[str] = Counter()
        for observation in reversed(known):
            if newer[observation.result]:
                spare.setdefault(key, []).append(observation)
            newer[observation.result] += 1
    going: list[Observation] = []
    while spare and len(going) < excess + _SPARE:
        key = max(spare, key=lambda key: (left[key], key))
        going.append(spare[key].pop())
        left[key] -= 1
        if not spare[key]:
            del spare[key]
    return going if len(going) >= excess else []
