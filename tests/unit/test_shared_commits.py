from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from deciban.storage.shared_commits import SharedCommits
from tests.support.server import eventually


def test_waiting_requests_share_a_commit_and_a_faulty_one_fails_alone():
    commits, groups, release = SharedCommits(), [], Event()

    def write(items):
        groups.append(items)
        release.wait()
        return [100 // item for item in items]

    with ThreadPoolExecutor(4) as pool:
        replies = {}
        for queued, item in enumerate([1, 2, 0, 4], start=1):
            replies[item] = pool.submit(commits.submit, item, write)
            eventually(lambda queued=queued: groups and len(commits._queue) == queued)
        release.set()
    assert groups[:2] == [[1], [2, 0, 4]]
    assert [replies[item].result() for item in (1, 2, 4)] == [100, 50, 25]
    with pytest.raises(ZeroDivisionError):
        replies[0].result()
