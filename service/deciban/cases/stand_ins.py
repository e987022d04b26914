"""Numbers that stand in for a case's origins and sources, so that entries hold no names."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from deciban.weighing.observations import Observation

_RELAYS = 100
"""Past this many sources, one that only passes on a known origin gets no number. That keeps a
case's state small however many outlets quote one bulletin, and it changes no weight."""


@dataclass(slots=True)
class StandIns:
    """A name's number is that of the first report that used it."""

    origins: dict[str, int] = field(default_factory=dict)
    sources: dict[str, int] = field(default_factory=dict)

    def number(self, report: int, origin: str, source: str) -> tuple[int, int | None]:
        if origin in self.origins and len(self.sources) >= _RELAYS:
            return self.origins[origin], self.sources.get(source)
        return self.origins.setdefault(origin, report), self.sources.setdefault(source, report)

    def keep_only(self, observations: Iterable[Observation]) -> None:
        origins, sources = set(), set()
        for observation in observations:
            origins.add(observation.origin)
            sources.update(observation.sources)
        self.origins = {name: n for name, n in self.origins.items() if n in origins}
        if len(self.sources) > _RELAYS:  # else kept, for a superseded report that comes back
            self.sources = {name: n for name, n in self.sources.items() if n in sources}
