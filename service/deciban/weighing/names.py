"""How names of tests, results, sources and origins are compared."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize

from deciban.weighing.odds import Vector


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The key under which a name matches, whatever its case, Unicode form or outer spaces."""
    return normalize("NFKC", normalize("NFKC", name).casefold()).strip()


def listed(names: Iterable[str], most: int = 30) -> str:
    """Names for a message, cut short where there are very many."""
    quoted = [f"'{name}'" for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more if quoted else "none"


def in_order(row: Mapping[str, float], names: Sequence[str]) -> Vector:
    by_key = {fold(name): number for name, number in row.items()}
    return tuple(by_key[fold(name)] for name in names)


def index_of(name: str, names: Sequence[str]) -> int | None:
    keys = [fold(known) for known in names]
    return keys.index(fold(name)) if fold(name) in keys else None
