"""Who a caller is, and what each role may do."""

from enum import Enum
from hashlib import sha256
from typing import cast

from deciban.actions.service import Service
from deciban.cases.configuration_entries import Role
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Key

NOBODY = Key("", cast(Role, ""))


class Permission(Enum):
    """Its words finish the sentence "This key may not …"."""

    READ_CASES = "read cases or evaluate", ("auditor", "reporter", "reviewer", "admin")
    READ_ALL = "read the configuration or the trail", ("auditor", "reviewer", "admin")
    REPORT = "change cases", ("reporter", "reviewer", "admin")
    RETRACT_ANY = "retract reports that other keys sent", ("reviewer", "admin")
    ADMINISTER = "administer the service", ("admin",)

    def __init__(self, words: str, roles: tuple[str, ...]) -> None:
        self.words = words
        self.roles = roles

    def require(self, key: Key) -> None:
        if key.role not in self.roles:
            raise Problem(
                403,
                f"This key's role is {key.role}, which may not {self.words}. "
                f"Use a key whose role is {' or '.join(self.roles)}.",
            )


def digest_of(secret: str) -> str:
    """Keys are long and random, so a fast hash hides them as well as a slow one."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def bearer(authorization: str) -> str | None:
    """The key in an Authorization header."""
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def authenticate(service: Service, secret: str | None) -> Key:
    if not secret:
        raise Problem(401, "Send a key in the header `Authorization: Bearer KEY`.")
    if key := service.catalog().keys.get(digest_of(secret)):
        return key
    raise Problem(401, "This key is unknown or has been revoked.")
