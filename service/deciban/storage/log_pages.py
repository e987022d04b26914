"""Reading the log chain by chain, at any pace, with no connection held between pages."""

from collections.abc import Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile

import orjson

from deciban.storage import log
from deciban.storage.database import Database

_IN_MEMORY = 8 << 20


def by_chain(database: Database, size: int, first: int, last: int) -> Iterator[list[log.Sealed]]:
    """The entries at positions below `size`, of the chains with keys from `first` to `last`.

    An erasure changes a whole chain at once, and half of one cannot be replayed. So each chain is
    read in one snapshot, and a very long one waits in a file that has no name.
    """
    while first <= last:
        with SpooledTemporaryFile(_IN_MEMORY) as spool:
            with database.snapshot() as connection:
                pages = log.whole_chains(connection, first, last)
                if not (opening := next(pages, None)):
                    return
                for page in pages:
                    spool.write(orjson.dumps(page, default=tuple, option=orjson.OPT_APPEND_NEWLINE))
            spool.seek(0)
            rest = (list(map(log.Sealed._make, orjson.loads(line))) for line in spool)
            for page in chain([opening], rest):
                # Not a condition of the query, which might then take the index of positions.
                yield [row for row in page if row.position < size]
        first = opening[-1].case_key + 1
