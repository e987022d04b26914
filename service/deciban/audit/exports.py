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


class EntryLine(TypedDict):
    position: int
    hash: str
    entry: str
    private: str | None
    proof: NotRequired[list[str]]


class EndLine(TypedDict):
    end: int
