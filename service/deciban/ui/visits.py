"""One request for a page: who asks, what they typed, and the page that answers."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

from flask import Response, request, url_for

from deciban.actions.access.permissions import NOBODY, Permission, authenticate, bearer
from deciban.actions.service import Service
from deciban.schemas.problems import Problem
from deciban.schemas.requests import fields_of, load
from deciban.storage.catalog import Key
from deciban.ui.rendering import templates
from deciban.ui.sessions import Sessions
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold

T = TypeVar("T")

SESSION_COOKIE = "deciban_session"
LOGIN_COOKIE = "deciban_login"


@dataclass
class Visit:
    service: Service
    sessions: Sessions
    key: Key = NOBODY
    holder: str = ""
    """The secret to which this visitor's forms are tied."""
    typed: dict[str, str] = field(default_factory=dict)
    """The query string or the form, without the fields that were left blank."""
    problem: Problem | None = None

    def identify(self) -> None:
        self.sessions.require_secret()
        if (secret := bearer(request.headers.get("Authorization", ""))) is not None:
            self.key = authenticate(self.service, secret)
            self.holder = self.key.digest
        elif login := self.sessions.find(cookie := request.cookies.get(SESSION_COOKIE, "")):
            self.key, self.holder = login.key, cookie

    def may(self, permission: str) -> bool:
        return self.key.role in Permission[permission].roles

    def is_retired(self, kind: Kind, name: str) -> bool:
        catalog, key = self.service.catalog(), fold(name)
        return key not in catalog.current(kind) and bool(catalog.latest(kind, key))

    @property
    def form_token(self) -> str:
        return self.sessions.form_token(self.holder)

    def require_own_form(self) -> None:
        # Another port or subdomain can plant cookies here, but the browser says who is posting.
        own = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        sent = self.typed.get("token", "").encode(errors="replace")
        if not (own and self.holder and hmac.compare_digest(sent, self.form_token.encode())):
            raise Problem(
                403,
                "This form is out of date, or came from another site, so nothing was done. "
                "Load its page again, with cookies allowed.",
            )

    def load(self, kind: type[T], **more: object) -> T:
        """What was typed, as one of the API's requests. `more` overrides; None removes."""
        known = {name: value for name, value in self.typed.items() if name in fields_of(kind)}
        return load(kind, {k: v for k, v in (known | more).items() if v is not None})

    @contextmanager
    def keeping_refusal(self) -> Iterator[None]:
        """Lets the view go on to show its form again, as it was typed, with the reason."""
        try:
            yield
        except Problem as problem:
            self.problem = problem

    def faults(self) -> list[tuple[str, str]]:
        """Why the form was refused, each reason with the name of its field."""
        if not self.problem:
            return []
        errors = self.problem.errors or [{"pointer": "", "detail": self.problem.detail}]
        return [(error["pointer"].rpartition("/")[2], error["detail"]) for error in errors]

    def here(self, **changes: object) -> str:
        """This page's first screenful with some parameters changed. None removes one."""
        kept = {**self.typed, "cursor": None, **changes}
        return "?" + urlencode({name: value for name, value in kept.items() if value is not None})

    def page(self, template: str, **context: object) -> Response:
        html = templates.get_template(template).render(visit=self, **context)
        return Response(html, self.problem.status if self.problem else 200, mimetype="text/html")


def see_other(location: str) -> Response:
    return Response(status=303, headers={"Location": location})


def set_cookie(response: Response, name: str, value: str, seconds: int | None = None) -> Response:
    # Behind a proxy that ends TLS, the browser's own word is the surest sign of HTTPS.
    secure = request.is_secure or (request.origin or "").startswith("https:")
    path = url_for("ui.queue")
    response.set_cookie(
        name, value, seconds, path=path, secure=secure, httponly=True, samesite="Lax"
    )
    return response
