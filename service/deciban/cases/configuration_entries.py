"""The kinds of entry on the one chain that tests, policies, keys and webhooks share."""

from typing import Literal, TypedDict, get_args

from deciban.cases.entries import Entry, Private
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument

Role = Literal["auditor", "reporter", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


class TestFacts(TypedDict):
    test: str
    version: int
    document: TestDocument


class TestPublished(Entry[TestFacts, Private]):
    kind = "test_published"
    of: Kind = "test"

    @property
    def name(self) -> str:
        return self.facts["test"]


class PolicyFacts(TypedDict):
    policy: str
    version: int
    document: PolicyDocument


class PolicyPublished(Entry[PolicyFacts, Private]):
    kind = "policy_published"
    of: Kind = "policy"

    @property
    def name(self) -> str:
        return self.facts["policy"]


class KeyFacts(TypedDict):
    key: str
    role: Role


class KeyPrivate(Private):
    sources: list[str] | None


class KeyCreated(Entry[KeyFacts, KeyPrivate]):
    kind = "key_created"


class KeyRevoked(Entry[KeyFacts, Private]):
    kind = "key_revoked"


class WebhookFacts(TypedDict):
    webhook: str


class WebhookPrivate(Private):
    host: str


class WebhookCreated(Entry[WebhookFacts, WebhookPrivate]):
    kind = "webhook_created"


class WebhookDeleted(Entry[WebhookFacts, WebhookPrivate]):
    kind = "webhook_deleted"


class WebhookDisabled(Entry[WebhookFacts, WebhookPrivate]):
    kind = "webhook_disabled"


class WebhookEnabled(Entry[WebhookFacts, WebhookPrivate]):
    kind = "webhook_enabled"


class RotationFacts(WebhookFacts):
    overlap: int


class WebhookRotated(Entry[RotationFacts, WebhookPrivate]):
    kind = "webhook_rotated"


class ErasureFacts(TypedDict):
    token: str


class ErasureLifted(Entry[ErasureFacts, Private]):
    """The id of the erased case that has this token may be used again."""

    kind = "erasure_lifted"


WebhookEntry = WebhookCreated | WebhookDeleted | WebhookDisabled | WebhookEnabled | WebhookRotated
Published = TestPublished | PolicyPublished
ConfigurationEntry = Published | KeyCreated | KeyRevoked | WebhookEntry | ErasureLifted
