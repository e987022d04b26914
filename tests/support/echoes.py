"""Planting echoes among ratings, to see whether they are found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from deciban.learning.origins.ratings import Coded, Ratings


@dataclass(frozen=True)
class Planted:
    ratings: Ratings
    originals: Mapping[str, str]
    """Whom each echo repeats."""

    def found(self, groups: Sequence[Sequence[str]], least_cases: int = 30) -> list[bool]:
        """For each echo with enough cases, whether it is in one group with its original."""
        origin = self.ratings.origin
        rated = np.unique([origin.codes, self.ratings.case.codes], axis=1)[0]
        cases = dict(
            zip(origin.names, np.bincount(rated, minlength=len(origin.names)), strict=True)
        )
        return [
            any(echo in group and original in group for group in groups)
            for echo, original in self.originals.items()
            if cases[echo] >= least_cases
        ]


def plant_echoes(
    ratings: Ratings,
    random: np.random.Generator,
    share: float = 0.2,
    each: int = 4,
    repeated: float = 0.9,
    slips: float = 0.03,
) -> Planted:
    """A share of the origins get echoes. A slip is any other of the table's results."""
    names, kinds = list(ratings.origin.names), len(ratings.result.names)
    rows, origins = [np.arange(len(ratings.case.codes))], [ratings.origin.codes]
    results, originals = [ratings.result.codes], {}
    for original in random.choice(len(names), max(round(share * len(names)), 1), replace=False):
        own = np.flatnonzero(ratings.origin.codes == original)
        for _ in range(each):
            copied = own[random.random(len(own)) < repeated]
            shift = (random.random(len(copied)) < slips) * random.integers(1, kinds, len(copied))
            rows.append(copied)
            origins.append(np.full(len(copied), len(names)))
            results.append((ratings.result.codes[copied] + shift) % kinds)
            names.append(f"echo-{len(originals)}")
            originals[names[-1]] = names[original]
    taken = np.concatenate(rows)
    with_echoes = replace(
        ratings,
        case=Coded(ratings.case.codes[taken], ratings.case.names),
        test=Coded(ratings.test.codes[taken], ratings.test.names),
        origin=Coded(np.concatenate(origins), names),
        result=Coded(np.concatenate(results), ratings.result.names),
    )
    return Planted(with_echoes, originals)
