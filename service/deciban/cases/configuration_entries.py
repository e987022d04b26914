"""The kinds of entry on the one chain that tests, policies, keys and webhooks share."""

from typing import Literal, TypedDict, TypeVar, get_args

from deciban.cases.entries import Entry, Private
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument
from deciban.weighing.names import fold

Role = Literal["auditor", "reporter", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


class Grounds(TypedDict, total=False):
    """Why a test or policy changed. If it was proposed, the entry's actor approved it."""

    reason: str
    proposal: str
    proposed_by: str
    rollback_to: int


class TestFacts(Grounds):
    test: str
    version: int


class PublishedTestFacts(TestFacts):
    document: TestDocument


class PolicyFacts(Grounds):
    policy: str
    version: int


class PublishedPolicyFacts(PolicyFacts):
    document: PolicyDocument


OfTest = TypeVar("OfTest", bound=TestFacts)
OfPolicy = TypeVar("OfPolicy", bound=PolicyFacts)


class TestEntry(Entry[OfTest, Private]):
    of: Kind = "test"

    @property
    def name(self) -> str:
        return self.facts["test"]


class PolicyEntry(Entry[OfPolicy, Private]):
    of: Kind = "policy"

    @property
    def name(self) -> str:
        return self.facts["policy"]


class TestPublished(TestEntry[PublishedTestFacts]):
    kind = "test_published"


class TestRetired(TestEntry[TestFacts]):
    kind = "test_retired"


class PolicyPublished(PolicyEntry[PublishedPolicyFacts]):
    kind = "policy_published"


class PolicyRetired(PolicyEntry[PolicyFacts]):
    kind = "policy_retired"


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


class SuspensionFacts(TypedDict):
    suspension: str


class Scope(TypedDict):
    """A report must match all that are not None."""

    source: str | None
    origin: str | None
    test: str | None


class SuspensionPrivate(Private, Scope):
    reason: str


class Suspended(Entry[SuspensionFacts, SuspensionPrivate]):
    kind = "suspended"

    def covers(self, test: str, source: str, origin: str) -> bool:
        """These names are folded."""
        scope = self.unerased
        pairs = (scope["origin"], origin), (scope["source"], source), (scope["test"], test)
        return all(wanted is None or fold(wanted) == name for wanted, name in pairs)


class SuspensionLifted(Entry[SuspensionFacts, Private]):
    kind = "suspension_lifted"


WebhookEntry = WebhookCreated | WebhookDeleted | WebhookDisabled | WebhookEnabled | WebhookRotated
Published = TestPublished | PolicyPublished
Retired = TestRetired | PolicyRetired
ConfigurationEntry = (
    Published
    | Retired
    | KeyCreated
    | KeyRevoked
    | WebhookEntry
    | ErasureLifted
    | Suspended
    | SuspensionLifted
)
