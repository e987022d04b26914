"""What each flag means, and what to do about it."""

from typing import Annotated, TypedDict

from deciban.weighing.flags import FlagKind


class FlagView(TypedDict):
    kind: FlagKind
    related: Annotated[str, "The id of an earlier report."]
    message: str


_MESSAGES: dict[FlagKind, str] = {
    "duplicate": (
        "A copy of report {related}: the same test, result, origin and sample, so it adds nothing. "
        "If it is a retest, send it with its own `sample`."
    ),
    "conditional": (
        "This finding and report {related} depend on each other, so the ratio in `given` replaces "
        "the plain one. If they do not, remove that `given` from the test."
    ),
    "repeat": (
        "It repeats report {related} of '{test}', so the weaker of the two counts less or not at "
        "all. If retests are independent, give each its own `sample` and lower `repeat_overlap`. "
        "Between origins, a test's `damping` takes the place of that."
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
    "echo": (
        "Its origin and that of report {related} are `echoes` of one another in '{test}', so they "
        "count as one. If they measure separately, take them out of that group."
    ),
    "suspended": (
        "Report {related} came while its source, origin or test was suspended, so it is recorded "
        "as retracted. The trail's `suspended` entry says why."
    ),
    "withdrawn": (
        "A copy of report {related}, whose observation was withdrawn, so it is recorded as "
        "retracted. If it is a new measurement, send its own `sample` or a later `observed_at`."
    ),
}
# Split once, since a batch fills in thousands of these.
_PARTS = {kind: message.split("{related}") for kind, message in _MESSAGES.items()}


def flag_view(kind: FlagKind, related: str, test: str) -> FlagView:
    before, after = _PARTS[kind]
    message = f"{before}'{related}'{after.replace('{test}', test)}"
    return {"kind": kind, "related": related, "message": message}
