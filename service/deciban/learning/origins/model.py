"""What is learned: plain numbers, ready to publish. A vector has a number for each hypothesis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deciban.weighing.odds import Vector
from deciban.weighing.tests import Damping

Likelihoods = Mapping[str, Vector]
"""The chance of each result under each hypothesis."""


@dataclass(frozen=True)
class EchoEvidence:
    """Why two origins are taken for one. It cannot tell which of them copies."""

    origin: str
    other: str
    cases: int
    """The shared cases that were checked, against an outcome or else the other origins."""
    agreed: int
    wrong_together: int
    expected: float
    """How often they would be wrong together if they were independent."""


@dataclass(frozen=True)
class EchoGroup:
    origins: Sequence[str]
    evidence: Sequence[EchoEvidence]
    """The pairs that join them, the surest first."""


@dataclass(frozen=True)
class LearnedTest:
    pooled: Likelihoods
    """Of a typical origin, and so of one not yet seen."""
    origins: Mapping[str, Likelihoods]
    damping: Damping
    echoes: Sequence[EchoGroup] = ()


@dataclass(frozen=True)
class Model:
    hypotheses: Sequence[str]
    prior: Vector
    segment_priors: Mapping[str, Vector]
    tests: Mapping[str, LearnedTest]
