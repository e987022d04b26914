"""How names of tests, results, sources and origins are compared."""

from collections.abc import Iterable
from unicodedata import normalize


def fold(name: str) -> str:
    """The key under which a name matches, whatever its case, Unicode form or outer spaces."""
    return normalize("NFKC", normalize("NFKC", name).casefold()).strip()


def listed(names: Iterable[str], most: int = 30) -> str:
    """Names for a message, cut short where there are very many."""
    quoted = [f"'{name}'" for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more if quoted else "none"
