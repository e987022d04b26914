"""Prometheus metrics. Each worker of `deciban serve` counts in a file, and a scrape sums them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Self

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from deciban.actions import sealing, trail, webhooks
from deciban.actions.service import Service
from deciban.schemas.problems import Document
from deciban.storage.database import UNAVAILABLE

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


class EvidenceCounts:
    """Adds up a request's replies, so that a batch touches each counter once."""

    def __init__(self) -> None:
        self._counts: dict[tuple[Counter, *tuple[str, ...]], int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for series, count in self._counts.items():
            _counter(*series).inc(count)

    def add(self, reply: Document) -> None:
        counts, policy = self._counts, reply["case"]["policy"]
        series: list[tuple[Counter, *tuple[str, ...]]]
        series = [(_ACTIONS, policy, reply["case"]["decision"]["action"])]
        for report in reply["reports"]:
            series.append((_REPORTS, policy))
            series += [(_FLAGS, flag["kind"]) for flag in report["flags"]]
        for one in series:
            counts[one] = counts.get(one, 0) + 1


class _FromDatabase(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(*UNAVAILABLE):  # the counters matter most when the database is down
            pending, failed = webhooks.backlog(self._service)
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
