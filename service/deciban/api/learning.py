"""Learning from outcomes, and checking a policy against them."""

from deciban.actions.access.permissions import Permission
from deciban.actions.learning import backtest, calibration
from deciban.actions.learning.backtest import Backtest
from deciban.actions.learning.calibration import Calibration
from deciban.api.routing import Call, route
from deciban.schemas.learning import BacktestRequest, CalibrationQuery

_POLICY = "/v1/policies/<name>"


@route("GET", f"{_POLICY}/calibration", Permission.READ_ALL)
def get_calibration(call: Call, name: str, query: CalibrationQuery) -> Calibration:
    """Check a policy against what happened.

    With outcomes: a reliability table, each test's declared against its observed accuracy, and the
    pairs of tests that agree more than the policy allows for. Without: each test's result rates by
    source, predicted against observed.
    """
    return calibration.calibration(call.service, name, query)


@route(
    "POST",
    f"{_POLICY}/backtest",
    Permission.READ_ALL,
    example={
        "tests": {
            "velocity": {
                "sensitivity": 0.8,
                "specificity": 0.9,
                "provenance": {"reference": "2026 Q4 chargeback study"},
            }
        }
    },
    errors=[409],
    large=True,
)
def run_backtest(call: Call, name: str, body: BacktestRequest) -> Backtest:
    """Run a draft policy or draft tests over stored cases, changing nothing.

    `before` is what each case was advised, and `after` what the drafts would advise. Evidence that
    came after a case's outcome counts in neither.
    """
    return backtest.backtest(call.service, name, body)
