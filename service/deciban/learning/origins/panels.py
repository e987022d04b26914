"""One test's ratings, arranged so that no origin gains a say by repeating itself or another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from deciban.learning.origins.ratings import Ratings
from deciban.weighing.joint import Array


@dataclass(frozen=True)
class Voices:
    """A voice is what one origin, with its echoes, said of one case."""

    of_row: Array
    case: Array


@dataclass(frozen=True)
class Panel:
    """A row for each distinct case, origin and result, sorted in that order."""

    test: str
    origins: Sequence[str]
    results: Sequence[str]
    cases: int
    """Of the whole table, whether this test has rated them or not."""
    case: Array
    origin: Array
    result: Array
    reports: Array
    share: Array
    """Of all that the row's origin said of its case."""
    group: Array
    """For each origin, the first of its echo group, or else itself."""

    def with_echoes(self, groups: Iterable[Sequence[str]]) -> "Panel":
        code = {name: index for index, name in enumerate(self.origins)}
        group = np.arange(len(self.origins))
        for names in groups:
            if members := [code[name] for name in names if name in code]:
                group[members] = min(members)
        return replace(self, group=group)

    @cached_property
    def voices(self) -> Voices:
        width = len(self.origins)
        keys, of_row = np.unique(self.case * width + self.group[self.origin], return_inverse=True)
        return Voices(of_row, keys // width)

    @cached_property
    def heard(self) -> Array:
        """How many voices each case has."""
        return np.bincount(self.voices.case, minlength=self.cases)

    @cached_property
    def say(self) -> Array:
        """Each row's share of its voice."""
        say: Array = self.share / np.bincount(self.voices.of_row, self.share)[self.voices.of_row]
        return say

    def counts(self, truth: Array) -> Array:
        """By origin, result and hypothesis, given each case's weight under each hypothesis."""
        counts: Array = self._shares.T @ truth
        return counts.reshape(len(self.origins), len(self.results), -1)

    def added(self, weights: Array) -> Array:
        """Each case's sum over its voices, of weights by origin, result and hypothesis."""
        total: Array = self._says @ weights.reshape(-1, weights.shape[-1])
        return total

    @cached_property
    def _shares(self) -> csr_array:
        return self._by_case(self.share)

    @cached_property
    def _says(self) -> csr_array:
        return self._by_case(self.say)

    def _by_case(self, values: Array) -> csr_array:
        cell = self.origin * len(self.results) + self.result
        shape = self.cases, len(self.origins) * len(self.results)
        return csr_array((values, (self.case, cell)), shape=shape)


def panels_of(ratings: Ratings) -> list[Panel]:
    panels = []
    for test in np.unique(ratings.test.codes):
        rows = np.flatnonzero(ratings.test.codes == test)
        origins, results = ratings.origin.at(rows), ratings.result.at(rows)
        shape = len(ratings.outcomes), len(origins.names), len(results.names)
        keys = np.ravel_multi_index((ratings.case.codes[rows], origins.codes, results.codes), shape)
        keys, reports = np.unique(keys, return_counts=True)
        case, origin, result = np.unravel_index(keys, shape)
        _, speaker = np.unique(keys // shape[2], return_inverse=True)
        panels.append(
            Panel(
                test=ratings.test.names[test],
                origins=origins.names,
                results=results.names,
                cases=shape[0],
                case=case,
                origin=origin,
                result=result,
                reports=reports,
                share=reports / np.bincount(speaker, reports)[speaker],
                group=np.arange(shape[1]),
            )
        )
    return panels


def sums(index: Array, vectors: Array, size: int) -> Array:
    """The sum of the vectors at each index."""
    return np.column_stack([np.bincount(index, column, size) for column in vectors.T])
