"""Cases drawn from a fixed seed, so that running the demo again sends the very same reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

ORDERS, UNITS, WELDS = 400, 120, 240
SHARE_RESOLVED = 0.8
INSPECTORS = "ana", "ben", "chen", "dee", "eli"
CARELESS, COPIED, COPIER = "dee", "ben", "finn"


class SimulatedReport(NamedTuple):
    test: str
    fired: bool
    source: str
    origin: str | None = None


@dataclass
class Simulated:
    case: str
    policy: str
    outcome: str | None
    reports: list[SimulatedReport]

    def items(self) -> Iterator[dict[str, str | None]]:
        for number, report in enumerate(self.reports, 1):
            yield {
                "case": self.case,
                "policy": self.policy,
                "id": f"r{number}",
                "test": report.test,
                "result": "positive" if report.fired else "negative",
                "source": report.source,
                "origin": report.origin,
            }


def simulate() -> list[Simulated]:
    chance = Random(1042)
    orders = [_order(chance, f"demo-order-{2001 + number}") for number in range(ORDERS)]
    units = [_unit(chance, f"demo-unit-{101 + number}") for number in range(UNITS)]
    welds = [_weld(chance, f"demo-weld-{501 + number}") for number in range(WELDS)]
    return orders + units + welds


def _order(chance: Random, case: str) -> Simulated:
    fraud = chance.random() < 0.01
    privacy_browser = chance.random() < 0.03
    velocity = chance.random() < (0.9 if fraud else 0.05)
    new_device = privacy_browser or chance.random() < (0.7 if fraud else 0.07)
    proxy = privacy_browser or chance.random() < (0.55 if fraud else 0.02)
    order = Simulated(case, "demo-fraud", _known(chance, "yes" if fraud else "no"), [])
    order.reports += [
        SimulatedReport("demo-velocity", velocity, "gateway"),
        SimulatedReport("demo-new-device", new_device, "device-sdk"),
        SimulatedReport("demo-proxy", proxy, "ip-lookup"),
    ]
    if velocity and chance.random() < 0.4:
        order.reports.append(SimulatedReport("demo-velocity", True, "alert-bus", "gateway"))
    return order


def _unit(chance: Random, case: str) -> Simulated:
    defective = chance.random() < 0.04
    unit = Simulated(case, "demo-qc", _known(chance, "defective" if defective else "good"), [])
    unit.reports.append(
        SimulatedReport("demo-camera", chance.random() < (0.85 if defective else 0.07), "camera")
    )
    for run in "run-1", "run-2":  # Only a unit that leaks is tested again.
        leaks = chance.random() < (0.95 if defective else 0.03)
        unit.reports.append(SimulatedReport("demo-leak", leaks, "leak-rig", run))
        if not leaks:
            break
    return unit


def _weld(chance: Random, case: str) -> Simulated:
    defective = chance.random() < 0.2
    failed = {}
    for name in INSPECTORS:
        sensitivity = 0.3 if name == CARELESS else 0.85
        failed[name] = chance.random() < (sensitivity if defective else 0.1)
    # The copier names no origin, and slips now and then, so only the numbers can give it away.
    failed[COPIER] = failed[COPIED] != (chance.random() < 0.02)
    reports = [SimulatedReport("demo-visual", fired, name) for name, fired in failed.items()]
    outcome = _known(chance, "defective" if defective else "good")
    return Simulated(case, "demo-welds", outcome, reports)


def _known(chance: Random, outcome: str) -> str | None:
    return outcome if chance.random() < SHARE_RESOLVED else None
