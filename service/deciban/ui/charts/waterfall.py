"""The waterfall from prior to posterior: a row a step, on an axis of log-odds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import copysign, fsum

from deciban.explaining import narrative
from deciban.explaining.steps import Step, steps
from deciban.explaining.wording import percent
from deciban.schemas.problems import Problem
from deciban.ui.charts.axes import Axis
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import index_of, listed
from deciban.weighing.odds import log_odds_of, logit

_ROWS = 10
_UNSEEN = 0.005
"""A change in log-odds too small to show in a ratio of three digits."""
_LETTER = 1.8
"""The width of a letter, in percent of a phone's axis."""


@dataclass(frozen=True)
class Bar:
    """In log-odds. It stands for one step, or for all the smallest."""

    steps: Sequence[Step]
    before: float
    after: float
    in_full: float

    @property
    def direction(self) -> int:
        moved = self.after - self.before
        return int(copysign(1, moved)) if abs(moved) > _UNSEEN else 0

    @property
    def ghost(self) -> tuple[float, float] | None:
        """The stretch that counting in full would have added."""
        way = copysign(1, self.in_full - self.before)
        start = self.after if self.direction == way else self.before
        return (start, self.in_full) if (self.in_full - start) * way > _UNSEEN else None


@dataclass(frozen=True)
class Line:
    """A threshold. Its label sits in the first lane that has room."""

    x: float
    label: str
    leftward: bool
    lane: int


@dataclass(frozen=True)
class Waterfall:
    axis: Axis
    prior: float
    bars: Sequence[Bar]
    posterior: float
    range: Sequence[float]
    lines: Sequence[Line]


def subject_of(evidence: Evidence, name: str | None = None) -> int:
    """The hypothesis to draw: the one named, or else the one that the explanation speaks of."""
    hypotheses = evidence.policy.hypotheses
    if name is None:
        return narrative.subject_of(evidence.assess())
    if (index := index_of(name, hypotheses)) is None:
        raise Problem.at(["about"], f"This case's hypotheses are {listed(hypotheses)}.")
    return index


def waterfall(evidence: Evidence, subject: int, whole: bool = False) -> Waterfall:
    taken = steps(evidence, subject)
    apart = len(taken) if whole or len(taken) <= _ROWS + 2 else _ROWS
    bars = [_bar([step]) for step in taken[:apart]]
    if taken[apart:]:
        bars.append(_bar(taken[apart:]))
    prior = log_odds_of(evidence.prior.vector, subject)
    posterior = log_odds_of(evidence.weighing.posterior, subject)
    stated = (evidence.assess()["range"] or ()) if not subject else ()
    # An end that rounds to 0 or 1 has no log-odds left to draw.
    span = [logit(end) for end in stated] if all(0 < end < 1 for end in stated) else []
    thresholds = sorted(_thresholds(evidence, subject))
    solid = [prior, *(bar.after for bar in bars), *span, *(at for at, _ in thresholds)]
    # A ghost may widen the axis by half. Thousands of copies run off its end.
    reach = max((max(solid) - min(solid)) / 2, 2)
    low, high = min(solid) - reach, max(solid) + reach
    axis = Axis.around([*solid, *(min(max(b.in_full, low), high) for b in bars if b.ghost)])
    return Waterfall(axis, prior, bars, posterior, span, list(_lines(axis, thresholds)))


def _bar(taken: Sequence[Step]) -> Bar:
    in_full = taken[0].before + fsum(step.in_full - step.before for step in taken)
    return Bar(taken, taken[0].before, taken[-1].after, in_full)


def _thresholds(evidence: Evidence, subject: int) -> Iterator[tuple[float, str]]:
    policy = evidence.policy
    two = len(policy.hypotheses) == 2
    for one in policy.thresholds if two or not policy.costs else ():
        action = one.action if len(one.action) <= 16 else f"{one.action[:15]}…"
        if one.hypothesis == subject:
            yield one.log_odds, f"{action} from {percent(one.probability)}"
        elif two:
            yield -one.log_odds, f"{action} up to {percent(1 - one.probability)}"


def _lines(axis: Axis, thresholds: Sequence[tuple[float, str]]) -> Iterator[Line]:
    taken_to: list[float] = []
    for log_odds, label in thresholds:
        x, width = axis.x(log_odds), _LETTER * (len(label) + 1)
        leftward = x + width > 100 and x > 50
        start = x - width if leftward else x
        lane = next((n for n, end in enumerate(taken_to) if end < start), len(taken_to))
        taken_to[lane : lane + 1] = [start + width]
        yield Line(x, label, leftward, lane)
