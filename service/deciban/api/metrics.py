"""Prometheus metrics. Each worker of `deciban serve` counts in a file, and a scrape sums them."""

import collections
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from deciban.actions.cases.evidence import EvidenceReply
from deciban.actions.service import Service, Written
from deciban.actions.trail import reading as trail
from deciban.actions.trail import sealing
from deciban.actions.webhooks import receivers
from deciban.storage.database import UNAVAILABLE

Series = tuple[Counter, *tuple[str, ...]]
"""A counter and its labels."""

_own = CollectorRegistry()
_REQUESTS = Counter(
    "deciban_requests", "Requests answered.", ["method", "route", "status"], registry=_own
)
_SECONDS = Histogram(
    "deciban_request_seconds", "Time to the first byte of a reply.", ["route"], registry=_own
)
_REPORTS = Counter("deciban_reports", "Reports recorded.", ["policy"], registry=_own)
_FLAGS = Counter("deciban_flags", "Flags raised on arrival.", ["kind"], registry=_own)
_ACTIONS = Counter(
    "deciban_actions", "Actions advised in reply to evidence.", ["policy", "action"], registry=_own
)


@cache
def _counter(metric: Counter, *labels: str) -> Counter:
    return metric.labels(*labels)


@cache
def _timer(route: str) -> Histogram:
    return _SECONDS.labels(route)


def count_request(method: str, route: str, status: str, seconds: float) -> None:
    _counter(_REQUESTS, method, route, status).inc()
    _timer(route).observe(seconds)


def series_of(written: Written[EvidenceReply]) -> list[Series]:
    """What a reply to evidence counts for. A retry counts for nothing."""
    if not written.new:
        return []
    reply = written.reply
    policy = reply["case"]["policy"]
    series: list[Series] = [(_ACTIONS, policy, reply["case"]["decision"]["action"])]
    for report in reply["reports"]:
        series.append((_REPORTS, policy))
        series += [(_FLAGS, flag["kind"]) for flag in report["flags"]]
    return series


def count_evidence(series: Iterable[Series]) -> None:
    """Each counter is touched once, however large the batch."""
    for one, times in collections.Counter(series).items():
        _counter(*one).inc(times)


class _FromDatabase(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(*UNAVAILABLE):  # the counters matter most when the database is down
            pending, failed = receivers.backlog(self._service)
            lag, size = sealing.sealing_lag(self._service), trail.head(self._service).size
            yield GaugeMetricFamily("deciban_sealing_lag_seconds", "Oldest unsealed entry.", lag)
            yield GaugeMetricFamily("deciban_sealed_entries", "Size of the signed tree.", size)
            yield GaugeMetricFamily("deciban_webhook_backlog", "Events being tried.", pending)
            yield GaugeMetricFamily("deciban_webhook_failed", "Events given up.", failed)


def scrape(service: Service) -> bytes:
    counted = _own
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(counted := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(counted) + generate_latest(_FromDatabase(service))
