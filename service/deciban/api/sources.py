"""How good each source is, and suspending one."""

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import suspensions
from deciban.actions.catalog.suspensions import Suspension
from deciban.actions.learning import sources
from deciban.actions.learning.sources import Sources
from deciban.actions.service import Written
from deciban.api.routing import Call, route
from deciban.schemas.learning import CalibrationQuery
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.suspensions import SuspensionRequest

_SUSPENSION = "/v1/suspensions/<name>"


@route("GET", "/v1/policies/<name>/sources", Permission.READ_ALL)
def get_sources(call: Call, name: str, query: CalibrationQuery) -> Sources:
    """Read the scoreboard of a policy's sources.

    It has each origin's volume, accuracy and agreement with the others, and who echoes whom. Cases
    with no outcome are judged by what the other origins said.
    """
    return sources.sources(call.service, name, query)


@route(
    "PUT",
    _SUSPENSION,
    Permission.RETRACT_ANY,
    errors=[409],
    example={"origin": "bench-3", "reason": "Its gauge is stuck"},
)
def suspend(call: Call, name: str, body: SuspensionRequest) -> Written[Suspension]:
    """Suspend a source, an origin or a test.

    Matching reports are recorded as retracted until this is deleted. Those that are already stored
    stay as they are: `POST /v1/retractions` withdraws them.
    """
    return suspensions.suspend(call.service, call.key, name, body)


@route("GET", "/v1/suspensions", Permission.READ_ALL)
def list_suspensions(call: Call, query: PageQuery) -> Page[Suspension]:
    """List the suspensions in force."""
    return suspensions.list_suspensions(call.service, query)


@route("GET", _SUSPENSION, Permission.READ_ALL)
def get_suspension(call: Call, name: str) -> Suspension:
    """Read a suspension."""
    return suspensions.get_suspension(call.service, name)


@route("DELETE", _SUSPENSION, Permission.RETRACT_ANY)
def lift_suspension(call: Call, name: str) -> None:
    """Lift a suspension. The reports that came during it stay retracted."""
    suspensions.lift(call.service, call.key, name)
