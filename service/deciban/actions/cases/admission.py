"""What a case asks of a report before it takes it: that its sender may say it, and that it fits."""

from collections.abc import Sequence

from deciban.cases.case import Case
from deciban.cases.reports import Submission
from deciban.cases.room import MOST_OBSERVATIONS, crowded_out
from deciban.cases.stand_ins import value_name
from deciban.cases.withdrawals import covering
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Key
from deciban.storage.drafts import Draft
from deciban.weighing.observations import Observation


def check_not_superseding(key: Key, case: Case, sent: Sequence[Submission]) -> None:
    """A key that is limited to some sources may copy what another origin says of a state."""
    for one in sent:
        if not one.test.latest_wins:
            continue
        _check_not_superseding_echoes(key, case, one)
        if key.may_report_as(one.origin):
            continue
        known = _of_origin(case, one)
        latest = max((observation.observed_at or 0 for observation in known), default=0)
        is_copy = any((o.result, o.observed_at) == (one.result, one.observed_at) for o in known)
        if not is_copy and (one.observed_at or 0) >= latest:
            detail = (
                f"The test '{one.test.name}' has `latest_wins`, so this key may only copy what "
                f"'{one.origin}' has reported. To speak for it, use a key that has it in `sources`."
            )
            raise Problem.at(["origin"], detail, 403)


def _check_not_superseding_echoes(key: Key, case: Case, sent: Submission) -> None:
    test, names = sent.test, case.evidence.named.origins.names
    for known in case.evidence.observations.get(test.key, ()) if sent.origin in test.echoes else ():
        name = names.get(known.origin, "")
        if (
            test.echoes.get(name) == test.echoes[sent.origin]
            and name != sent.origin
            and not key.may_report_as(name)
            and case.evidence.stands(known)
            and known.result != sent.result
            and (sent.observed_at or 0) >= (known.observed_at or 0)
        ):
            detail = (
                f"The test '{test.name}' has `latest_wins`, and '{name}' is among this origin's "
                "`echoes`. This key may not speak for it, so it may not report another state."
            )
            raise Problem.at(["result"], detail, 403)


def make_room(draft: Draft, case: Case, sent: Sequence[Submission]) -> None:
    """It changes nothing if it refuses."""
    held = sum(map(len, case.evidence.observations.values()))
    if held + len(sent) <= MOST_OBSERVATIONS:
        return
    new = sum(not _adds_no_observation(case, one) for one in sent)
    if not new or held + new <= MOST_OBSERVATIONS:
        return
    if not (going := crowded_out(case.evidence, new)):
        raise Problem(
            422,
            f"A case holds at most {MOST_OBSERVATIONS:,} different findings, each a test with a "
            "result. Retract some, give their tests an `expires_after`, or open another case.",
        )
    case.make_room(new, draft.live_of(going), draft.round.now)


def _adds_no_observation(case: Case, sent: Submission) -> bool:
    alike = [one for one in _of_origin(case, sent) if one.result == sent.result]
    if sent.suspension or covering(case.withdrawals, sent):
        return True
    if sent.test.latest_wins or not case.evidence.rules.has_levels:
        return bool(alike)
    sample = sent.sample and case.stand_ins.samples.get(sent.sample, 0)
    value = None if sent.value is None else case.stand_ins.values.get(value_name(sent.value), 0)
    return any((one.sample, one.value) == (sample, value) for one in alike)


def _of_origin(case: Case, sent: Submission) -> list[Observation]:
    origin = case.stand_ins.origins.get(sent.origin)
    return [
        one for one in case.evidence.observations.get(sent.test.key, ()) if one.origin == origin
    ]
