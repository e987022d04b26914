"""Trading a key for a cookie."""

import re
from secrets import token_urlsafe

from flask import Response, request, url_for

from deciban.actions.access import logins
from deciban.actions.access.permissions import Permission, authenticate
from deciban.schemas.problems import Problem
from deciban.ui.pages import page
from deciban.ui.visits import LOGIN_COOKIE, SESSION_COOKIE, Visit, see_other, set_cookie


@page("GET", "/ui/login", None)
def login(visit: Visit) -> Response:
    visit.holder = request.cookies.get(LOGIN_COOKIE) or token_urlsafe(16)
    shown = visit.page("login.html", next=_destination(visit))
    return set_cookie(shown, LOGIN_COOKIE, visit.holder)


@page("POST", "/ui/login", None)
def log_in(visit: Visit) -> Response:
    visit.holder = request.cookies.get(LOGIN_COOKIE, "")
    with visit.keeping_refusal():
        visit.require_own_form()
        if "key" not in visit.typed:
            raise Problem(401, "Paste your key.")
        cookie = visit.sessions.begin(authenticate(visit.service, visit.typed["key"].strip()))
        return set_cookie(see_other(_destination(visit)), SESSION_COOKIE, cookie, logins.LIFETIME)
    return login(visit)


@page("POST", "/ui/logout", Permission.READ_CASES)
def log_out(visit: Visit) -> Response:
    if found := visit.sessions.find(request.cookies.get(SESSION_COOKIE, "")):
        logins.end(visit.service, found.id)
    return set_cookie(see_other(url_for("ui.login")), SESSION_COOKIE, "", 0)


def _destination(visit: Visit) -> str:
    """Only ever one of these pages."""
    home, asked = url_for("ui.queue"), visit.typed.get("next", "")
    own = re.fullmatch(rf"{re.escape(home)}[\w/%?=&+~.-]*", asked, re.ASCII)
    return asked if own and not re.search(r"/(\.|%2e){2}(/|\?|$)", asked, re.I) else home
