"""How far the posterior could be off, given the prior's range and the ratios' intervals."""

from collections.abc import Iterator
from math import hypot

from deciban.weighing.odds import Vector, add, log_odds_of, probabilities_of, scale, with_log_odds
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.weigh import Weighing

Span = tuple[float, float]


def spans(prior: Prior, weighing: Weighing) -> list[Span] | None:
    """Each hypothesis's lowest and highest log-odds. None where no uncertainty was stated."""
    margins = _margins(weighing)
    if not margins and not prior.bounds:
        return None
    posterior = weighing.posterior
    ends = [posterior]
    if prior.bounds:
        shift = weighing.log_odds - log_odds_of(prior.vector)
        ends = [with_log_odds(posterior, 0, bound + shift) for bound in prior.bounds]
    found = []
    # With two hypotheses, the second's span mirrors the first's.
    for hypothesis in range(len(posterior) if len(posterior) > 2 else 1):
        down, up = _widening(posterior, margins, hypothesis) if margins else (0.0, 0.0)
        carried = [log_odds_of(end, hypothesis) for end in ends]
        found.append((min(carried) - down, max(carried) + up))
    return found


def probes(policy: Policy, posterior: Vector, within: list[Span]) -> Iterator[Vector]:
    """The posteriors at which the action could differ: the ends, and any threshold between."""
    for hypothesis, (low, high) in enumerate(within):
        for end in low, high:
            yield with_log_odds(posterior, hypothesis, end)
    for threshold in policy.thresholds:
        mirrored = threshold.hypothesis >= len(within)
        low, high = within[0 if mirrored else threshold.hypothesis]
        if low < (-threshold.log_odds if mirrored else threshold.log_odds) < high:
            for point in threshold.log_odds, threshold.log_odds - 1e-6:
                yield with_log_odds(posterior, threshold.hypothesis, point)


def _margins(weighing: Weighing) -> Vector:
    """One test's observations share its error, so theirs add. Tests' errors add in quadrature."""
    by_test = []
    for key, tally in weighing.tallies.items():
        parts = []
        for total in tally.totals:
            if total.margins:
                share = weighing.group_shares.get((key, total.direction), 1.0)
                parts.append(total.margins if share == 1 else scale(total.margins, share))
        if parts:
            by_test.append(parts[0] if len(parts) == 1 else add(parts))
    return tuple([hypot(*column) for column in zip(*by_test, strict=True)])


def _widening(posterior: Vector, margins: Vector, hypothesis: int) -> Span:
    """The delta method: each rival's error counts by that rival's share among the rivals."""
    count = len(posterior)
    below, above = margins[:count], margins[count:]
    rivals = [other for other in range(count) if other != hypothesis]
    shares = list(zip(rivals, probabilities_of([posterior[r] for r in rivals]), strict=True))
    return (
        hypot(below[hypothesis], *[share * above[rival] for rival, share in shares]),
        hypot(above[hypothesis], *[share * below[rival] for rival, share in shares]),
    )
