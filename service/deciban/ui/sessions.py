"""Logins that hold on every node, and the tokens that forms carry."""

import hmac
from functools import cached_property
from hashlib import sha256
from secrets import token_urlsafe
from typing import NamedTuple

from itsdangerous import BadData, URLSafeTimedSerializer

from deciban.actions.access import logins
from deciban.actions.service import Service
from deciban.actions.trail.signing import KEY_FAULT, trail_key
from deciban.schemas.problems import Problem
from deciban.settings import SetupError
from deciban.storage.catalog import Key


class Login(NamedTuple):
    id: str
    key: Key


class Sessions:
    def __init__(self, service: Service) -> None:
        self.service = service

    def begin(self, key: Key) -> str:
        """The cookie's value. It holds neither the key nor a hash to test guesses against."""
        return self._cookies.dumps([key.name, self._mac("key", key.digest), token_urlsafe(12)])

    def find(self, cookie: str) -> Login | None:
        """None once it has lapsed or ended, or its key is revoked, even if another has its name."""
        try:
            name, seal, id_ = self._cookies.loads(cookie, max_age=logins.LIFETIME)
        except BadData:
            return None
        named = (key for key in self.service.catalog().keys.values() if key.name == name)
        key = next((key for key in named if seal == self._mac("key", key.digest)), None)
        return Login(id_, key) if key and not logins.has_ended(self.service, id_) else None

    def require_secret(self) -> None:
        """Before a visitor is known, since even an error page then carries a form."""
        self._secret  # noqa: B018

    def form_token(self, holder: str) -> str:
        """`holder` is a secret that only this visitor's browser sends."""
        return self._mac("form", holder)

    def _mac(self, purpose: str, text: str) -> str:
        message = f"deciban pages/{purpose}/{text}".encode(errors="replace")
        return hmac.new(self._secret, message, sha256).hexdigest()

    @cached_property
    def _secret(self) -> bytes:
        try:
            return trail_key(self.service).secret().encode()
        except SetupError:
            raise Problem(503, f"The pages cannot sign logins or forms. {KEY_FAULT}") from None

    @cached_property
    def _cookies(self) -> URLSafeTimedSerializer:
        secret = self._mac("cookie", "")
        return URLSafeTimedSerializer(secret, signer_kwargs={"digest_method": sha256})
