"""Puts the pages on the application, behind their login, permission and form token."""

from functools import partial
from http import HTTPStatus
from urllib.parse import quote

from flask import Blueprint, Flask, Response, g, request, url_for

from deciban.actions.access.permissions import NOBODY
from deciban.actions.service import Service
from deciban.schemas import limits
from deciban.schemas.problems import Problem, load
from deciban.ui.forms import PathParts
from deciban.ui.sessions import Sessions
from deciban.ui.table import PAGES, Page
from deciban.ui.visits import Visit, see_other

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",  # addresses hold the ids of cases
    "Cache-Control": "no-store",
}
_ANY_METHOD = ["GET", "POST", "PUT", "PATCH", "DELETE"]
_PATH_PARTS = PathParts()


def install(app: Flask, service: Service) -> None:
    ui = Blueprint("ui", __name__, static_folder="static", static_url_path="/ui/static")
    sessions = Sessions(service)

    @ui.before_request
    def begin() -> None:
        g.visit = Visit(service, sessions)

    for page in PAGES:
        ui.add_url_rule(page.path, page.view.__name__, partial(_serve, page), methods=[page.method])
    ui.add_url_rule("/ui/<id:rest>", "missing", _missing, methods=_ANY_METHOD)
    ui.after_request(_finish)
    app.register_blueprint(ui)


def _serve(page: Page, **parts: str) -> Response:
    visit: Visit = g.visit
    request.max_content_length = limits.BODY_BYTES
    sent = request.form if page.method == "POST" else request.args
    visit.typed = {k: v.replace("\r\n", "\n") for k, v in sent.items() if v.strip()}
    if page.permission:
        visit.identify()
        if visit.key is NOBODY and page.method == "GET":
            query = quote(request.query_string, safe="=&%+")
            asked = quote(request.root_path + request.path) + (query and f"?{query}")
            return see_other(url_for("ui.login", next=asked))
        if visit.key is NOBODY:
            raise Problem(401, "Your login has ended, so nothing was done. Log in and try again.")
        page.permission.require(visit.key)
        if page.method == "POST":
            visit.require_own_form()
    load(_PATH_PARTS, parts)
    return page.view(visit, **parts)


def _missing(rest: str) -> Response:
    g.visit.identify()
    raise Problem(404, "There is no such page.")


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
