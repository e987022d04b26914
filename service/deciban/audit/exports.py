"""The lines of an export: a header, a line an entry, and an end."""

from typing import Literal, NotRequired, TypedDict

Scope = Literal["all", "case"]


class Consistency(TypedDict):
    size: int
    proof: list[str]


class HeaderLine(TypedDict):
    export: Literal["deciban"]
    format: int
    scope: Scope
    size: int
    checkpoint: str
    consistency: NotRequired[Consistency]


class LaterErasure(TypedDict):
    """Shows that a case was erased after the export's checkpoint, and before it was read."""

    position: int
    entry: str
    private: str | None
    checkpoint: str
    proof: list[str]
    """That the entry is under this later checkpoint."""
    consistency: list[str]
    """That this checkpoint extends the export's."""


class EntryLine(TypedDict):
    position: int
    hash: str
    entry: str
    private: str | None
    proof: NotRequired[list[str]]
    erasure: NotRequired[LaterErasure]


class EndLine(TypedDict):
    end: int
