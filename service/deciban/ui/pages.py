"""Declaring a page, behind its login, its permission and its form's token."""

from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote

from flask import Blueprint, Response, current_app, g, request, url_for

from deciban.actions.access.permissions import NOBODY, Permission
from deciban.schemas import limits
from deciban.schemas.fields import checked_part
from deciban.schemas.problems import Problem
from deciban.ui.sessions import Sessions
from deciban.ui.visits import Visit, see_other

View = TypeVar("View", bound=Callable[..., Response])

pages = Blueprint("ui", __name__, static_folder="static", static_url_path="/ui/static")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",  # addresses hold the ids of cases
    "Cache-Control": "no-store",
}


def page(method: str, path: str, permission: Permission | None) -> Callable[[View], View]:
    """`permission` is what the API asks for the same use case, or None if no key is needed."""

    def register(view: View) -> View:
        def serve(**parts: str) -> Response:
            return _admit(g.visit, permission, parts) or view(g.visit, **parts)

        pages.add_url_rule(path, view.__name__, serve, methods=[method])
        return view

    return register


def _admit(visit: Visit, permission: Permission | None, parts: dict[str, str]) -> Response | None:
    """Returns the way to the login, for a visitor who must go there first."""
    request.max_content_length = limits.BODY_BYTES
    posted = request.method == "POST"
    sent = request.form if posted else request.args
    visit.typed = {k: v.replace("\r\n", "\n") for k, v in sent.items() if v.strip()}
    if permission:
        visit.identify()
        if visit.key is NOBODY and not posted:
            query = quote(request.query_string, safe="=&%+")
            asked = quote(request.root_path + request.path) + (query and f"?{query}")
            return see_other(url_for("ui.login", next=asked))
        if visit.key is NOBODY:
            raise Problem(401, "Your login has ended, so nothing was done. Log in and try again.")
        permission.require(visit.key)
        if posted:
            visit.require_own_form()
    for name, part in parts.items():
        checked_part(name, part)
    return None


@pages.before_request
def _begin() -> None:
    sessions: Sessions = current_app.extensions["deciban.sessions"]
    g.visit = Visit(sessions.service, sessions)


@pages.route("/ui/<id:rest>", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def missing(rest: str) -> Response:
    g.visit.identify()
    raise Problem(404, "There is no such page.")


@pages.after_request
def _finish(response: Response) -> Response:
    """The application makes a problem document of every failure. People get it as a page."""
    if response.mimetype == "application/problem+json":
        problem = response.get_json()
        unsaved = g.visit.typed.get("reason") if request.method == "POST" else None
        title = HTTPStatus(response.status_code).phrase
        shown = g.visit.page("error.html", title=title, problem=problem, unsaved=unsaved)
        response.set_data(shown.get_data())
        response.mimetype = "text/html"
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
