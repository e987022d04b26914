"""How a worker shares Python's lock, and when it stops."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from selectors import DefaultSelector
from unittest.mock import Mock

import pytest

from deciban.actions.operating import switching
from deciban.workers import serving


@pytest.fixture(autouse=True)
def usual_interval():
    yield
    sys.setswitchinterval(switching.USUAL)


@pytest.fixture
def old():
    """A worker in the first slot, beside one that has just been forked."""
    worker = object.__new__(serving.Worker)
    worker.slot, worker.alive, worker.nr_conns, worker.keepalived_conns = 0, True, 0, []
    worker.method_queue, worker.poller = Mock(), DefaultSelector()
    serving.pre_fork(Mock(WORKERS={1: worker}), new := Mock())
    with closing(worker.poller):
        yield worker, new
    serving.child_exit(None, new)


def test_threads_switch_often_only_while_a_request_computes_at_length(monkeypatch):
    def is_short():
        requests.adjust()
        return sys.getswitchinterval() < switching.USUAL / 10

    requests, spent = switching.Switching(), 100.0
    monkeypatch.setattr(time, "clock_gettime", lambda _: spent)
    with requests:
        spent += switching.LONG / 2
        assert not is_short()
        spent += switching.LONG
        assert is_short()
    assert not is_short()


def test_an_old_worker_serves_until_the_new_one_is_ready(old):
    worker, new = old
    worker.handle_exit()
    worker.wait_for_and_dispatch_events(0)
    assert worker.alive
    serving._busy[new.slot] = 0
    worker.wait_for_and_dispatch_events(0)
    assert not worker.alive


def test_an_old_worker_does_not_wait_for_ever(old, monkeypatch):
    worker, _ = old
    monkeypatch.setattr(serving, "_HANDOVER", -1)
    worker.handle_exit()
    worker.wait_for_and_dispatch_events(0)
    assert not worker.alive


def test_work_that_is_known_to_be_long_takes_turns_but_never_waits_for_ever():
    requests = switching.Switching()
    with requests.computing():
        requests.adjust()
        assert sys.getswitchinterval() < switching.USUAL / 10
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(requests.computing()(lambda: "done")).result(30) == "done"
    assert sys.getswitchinterval() == switching.USUAL
