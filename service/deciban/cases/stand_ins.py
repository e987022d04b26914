"""Numbers that stand in for a case's names and values, so that entries hold none of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from deciban.weighing.observations import Observation

_RELAYS = 100
"""Past this many sources, one that only passes on a known origin gets no number. That keeps a
case's state small however many outlets quote one bulletin, and it changes no weight."""


@dataclass(slots=True, kw_only=True)
class StandIns:
    """A name's number is that of the first report that used it."""

    origins: dict[str, int] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)
    samples: dict[str, int] = field(default_factory=dict)
    values: dict[str, int] = field(default_factory=dict)

    def number(self, report: int, origin: str, source: str) -> tuple[int, int | None]:
        if origin in self.origins and len(self.sources) >= _RELAYS:
            return self.origins[origin], self.sources.get(source)
        return self.origins.setdefault(origin, report), self.sources.setdefault(source, report)

    def keep_only(self, observations: Sequence[Observation], has_samples: bool) -> None:
        """Where observations have no samples, all are kept for when the case is re-weighed."""
        self.origins = _among(self.origins, {one.origin for one in observations})
        self.values = _among(self.values, {one.value for one in observations})
        if has_samples:
            self.samples = _among(self.samples, {one.sample for one in observations})
        if len(self.sources) > _RELAYS:  # else kept, for a superseded report that comes back
            self.sources = _among(self.sources, {s for one in observations for s in one.sources})


def value_name(value: float) -> str:
    return repr(value + 0.0)  # so that -0.0 is 0.0


def _among(numbers: dict[str, int], used: Collection[object]) -> dict[str, int]:
    return {name: number for name, number in numbers.items() if number in used}
