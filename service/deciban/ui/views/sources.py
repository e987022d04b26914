"""The scoreboard of a policy's sources, and suspending one from it."""

from hashlib import sha256

from flask import Response, request, url_for

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import suspensions, versions
from deciban.actions.learning.sources import sources
from deciban.schemas.suspensions import SuspensionName, SuspensionRequest
from deciban.ui.forms import CalibrationQuery
from deciban.ui.pages import page
from deciban.ui.visits import Visit, see_other
from deciban.weighing.names import fold

_SCOREBOARD = "/ui/health/<name>/sources"
_NOTICES = {
    "suspended": "The suspension is in force. Reports that were already stored still count.",
    "lifted": "The suspension is lifted. The reports that came during it stay retracted.",
}


@page("GET", _SCOREBOARD, Permission.READ_ALL)
def scoreboard(visit: Visit, name: str) -> Response:
    policy, board = versions.get_policy(visit.service, name), None
    with visit.keeping_refusal():
        board = sources(visit.service, name, visit.load(CalibrationQuery))
    notice = _NOTICES.get(request.args.get("done", ""))
    return visit.page("sources/scoreboard.html", policy=policy, board=board, notice=notice)


@page("GET", f"{_SCOREBOARD}/suspension", Permission.RETRACT_ANY)
def suspension(visit: Visit, name: str) -> Response:
    return visit.page("sources/suspension.html", policy=versions.get_policy(visit.service, name))


@page("POST", f"{_SCOREBOARD}/suspension", Permission.RETRACT_ANY)
def suspend(visit: Visit, name: str) -> Response:
    versions.get_policy(visit.service, name)  # so that success cannot end on a missing page
    with visit.keeping_refusal():
        form = visit.load(SuspensionRequest)
        suspensions.suspend(visit.service, visit.key, _name_for(form), form)
        return _done(name, "suspended")
    return suspension(visit, name)


@page("POST", f"{_SCOREBOARD}/lifting", Permission.RETRACT_ANY)
def lift(visit: Visit, name: str) -> Response:
    versions.get_policy(visit.service, name)
    with visit.keeping_refusal():
        suspensions.lift(visit.service, visit.key, visit.load(SuspensionName).name)
        return _done(name, "lifted")
    return scoreboard(visit, name)


def _name_for(form: SuspensionRequest) -> str:
    """By what it covers, so a form sent twice makes one suspension, and replaces no other."""
    scope = "\n".join(fold(part or "") for part in (form.source, form.origin, form.test))
    return f"page-{sha256(scope.encode()).hexdigest()[:12]}"


def _done(policy: str, notice: str) -> Response:
    return see_other(url_for("ui.scoreboard", name=policy, done=notice, _anchor="top"))
