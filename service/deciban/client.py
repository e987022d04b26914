"""A client for the Deciban API. It needs only requests, so it can be copied into any pipeline.

    with Client() as deciban:
        reply = deciban.report("order-1042", "velocity", "positive", policy="card-fraud")
        if reply["case"]["decision"]["action"] == "block": ...

Keyword arguments are the API's own fields and filters, and those given as None are left out.
"""

from __future__ import annotations

import ipaddress
import json
import os
import random
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast, final
from urllib.parse import quote, urlsplit

import requests

# Replies have the types that the service builds them from. Nothing here is needed at run time.
if TYPE_CHECKING:
    from typing import NotRequired, TypedDict

    from deciban.actions.access.keys import CreatedKey, KeyView
    from deciban.actions.cases.evaluation import EvaluationReply
    from deciban.actions.cases.evidence import EvidenceReply
    from deciban.actions.cases.explanations import CaseExplanation
    from deciban.actions.cases.history import StepView
    from deciban.actions.cases.lifecycle import DecisionReply, OutcomeReply
    from deciban.actions.cases.replies import CaseView
    from deciban.actions.cases.report_lists import ListedReport
    from deciban.actions.cases.retractions import RetractionReply
    from deciban.actions.catalog.configuration import Configuration, ConfigurationReply
    from deciban.actions.catalog.drafts import DryRun
    from deciban.actions.catalog.rollback import Rollback
    from deciban.actions.catalog.versions import PublishedPolicy, PublishedTest
    from deciban.actions.learning.proposals import ProposalSummary
    from deciban.actions.learning.reviews import Review
    from deciban.api.batches import BulkReply
    from deciban.schemas.problems import ProblemDocument
    from deciban.weighing.assessment import Assessment

    class _BatchItem(TypedDict):
        status: int

    # Being final lets a type checker tell these from a problem by `"detail" in item`.
    @final
    class EvidenceItem(EvidenceReply, _BatchItem): ...

    @final
    class OutcomeItem(OutcomeReply, _BatchItem): ...

    @final
    class EvaluationItem(Assessment, _BatchItem): ...

    class Refusal(ProblemDocument):
        done: NotRequired[BulkReply]
        """What a bulk change did before it stopped."""


DEFAULT_URL = "http://127.0.0.1:8000"
REPORTS_A_BATCH = 2000
FIRST_WAIT, LONGEST_WAIT = 0.25, 30.0
# The first two were turned away unread. After the others, the work may have been done.
NOT_STARTED, MAYBE_DONE = (429, 503), (502, 504)

Item = TypeVar("Item")


class DecibanError(Exception):
    """Whatever the client raises."""


class Unreachable(DecibanError):
    """No reply came, even after retries. A write may or may not have been made."""


class Problem(DecibanError):
    """The service refused. `problem` is its RFC 9457 document."""

    def __init__(self, problem: Refusal) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.get("status", 500)
        self.errors = problem.get("errors", [])

    def __str__(self) -> str:
        summary = self.problem.get("detail") or self.problem.get("title") or f"HTTP {self.status}"
        causes = [f"  {error['pointer']}: {error['detail']}" for error in self.errors]
        return "\n".join([summary, *causes[1:]])  # The summary already gives the first.


class Client:
    """One pool of connections. Use one client a thread."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float | tuple[float, float] = (5, 60),
        retries: int = 4,
    ) -> None:
        url = url or os.environ.get("DECIBAN_URL") or _local_file("url") or DEFAULT_URL
        self.url, self.timeout, self.retries = url.strip().rstrip("/"), timeout, retries
        local = _is_loopback(self.url)
        key = key or os.environ.get("DECIBAN_API_KEY")
        if not key and local:
            key = os.environ.get("DECIBAN_ADMIN_KEY") or _local_file("admin.key")
        self._key = (key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise DecibanError("The API key holds characters that no key has. Copy it again.")
        self._session = requests.Session()
        self._session.auth = self._authorize  # As a plain header, ~/.netrc would replace it.
        self._session.trust_env = not local  # A proxy must not be handed this machine's admin key.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    def put_test(
        self,
        name: str,
        test: Mapping[str, object],
        *,
        dry_run: bool = False,
        base: int | None = None,
    ) -> PublishedTest | DryRun:
        """Refused with 412 if the version in force is no longer `base`, or the one at this call."""
        return cast("PublishedTest | DryRun", self._put(route("tests", name), test, dry_run, base))

    def put_policy(
        self,
        name: str,
        policy: Mapping[str, object],
        *,
        dry_run: bool = False,
        base: int | None = None,
    ) -> PublishedPolicy | DryRun:
        reply = self._put(route("policies", name), policy, dry_run, base)
        return cast("PublishedPolicy | DryRun", reply)

    def apply(
        self, configuration: Mapping[str, object], *, dry_run: bool = False, etag: str | None = None
    ) -> ConfigurationReply:
        """Publish `tests` and `policies`, each by name, all or none.

        Refused with 412 if one has changed since the dry run that gave `etag`, or since this call.
        """
        if not (dry_run or etag):
            etag = self.apply(configuration, dry_run=True)["etag"]
        response = self.send(
            "POST",
            route("configuration"),
            configuration,
            query={"dry_run": dry_run},
            headers={"If-Match": etag} if etag else None,
            safe=True,
        )
        return cast("ConfigurationReply", _json(response))

    def configuration(self) -> Configuration:
        """All that is in force, as `apply` takes it."""
        return cast("Configuration", self.call("GET", route("configuration")))

    def rollback(
        self,
        policy: str,
        to: int,
        *,
        dry_run: bool = False,
        base: int | None = None,
        **fields: object,
    ) -> Rollback:
        """Publish version `to` again. `base` is as for `put_test`."""
        response = self.send(
            "POST",
            route("policies", policy, "rollback"),
            _given({"to": to, **fields}),
            query={"dry_run": dry_run},
            headers=self._conditions(route("policies", policy), dry_run, base),
            safe=True,
        )
        return cast("Rollback", _json(response))

    def retire_test(self, name: str, reason: str | None = None) -> None:
        self.call("DELETE", route("tests", name), reason=reason)

    def retire_policy(self, name: str, reason: str | None = None) -> None:
        self.call("DELETE", route("policies", name), reason=reason)

    def propose(self, configuration: Mapping[str, object], reason: str) -> Review:
        """What `apply` would publish, kept until someone activates it."""
        return cast("Review", self._post(route("proposals"), {**configuration, "reason": reason}))

    def proposals(self) -> Iterator[ProposalSummary]:
        return self.pages(route("proposals"))

    def proposal(self, proposal: str, **period: object) -> Review:
        return cast("Review", self.call("GET", route("proposals", proposal), **period))

    def activate(self, proposal: str) -> ProposalSummary:
        response = self.send("POST", route("proposals", proposal, "activation"), safe=True)
        return cast("ProposalSummary", _json(response))

    def test(self, name: str, policy: str | None = None) -> PublishedTest:
        """The shared test, or the one that a policy sees."""
        return cast("PublishedTest", self.call("GET", route("tests", name), policy=policy))

    def policy(self, name: str) -> PublishedPolicy:
        return cast("PublishedPolicy", self.call("GET", route("policies", name)))

    def tests(self, policy: str | None = None) -> Iterator[PublishedTest]:
        """The shared tests, or those that a policy sees."""
        return self.pages(route("tests"), policy=policy)

    def policies(self) -> Iterator[PublishedPolicy]:
        return self.pages(route("policies"))

    def open_case(self, case: str, policy: str, **fields: object) -> CaseView:
        body = {"id": case, "policy": policy, **fields}
        return cast("CaseView", self._post(route("cases"), body, safe=True))

    def case(self, case: str, *, as_of: datetime | int | str | None = None) -> CaseView:
        return cast("CaseView", self.call("GET", route("cases", case), as_of=as_of))

    def cases(self, **filters: object) -> Iterator[CaseView]:
        return self.pages(route("cases"), **filters)

    def evidence(self, case: str) -> Iterator[ListedReport]:
        return self.pages(route("cases", case, "evidence"))

    def history(self, case: str) -> Iterator[StepView]:
        return self.pages(route("cases", case, "history"))

    def explanation(self, case: str, **options: object) -> CaseExplanation:
        reply = self.call("GET", route("cases", case, "explanation"), **options)
        return cast("CaseExplanation", reply)

    def report(
        self, case: str, test: str, result: str | None = None, **fields: object
    ) -> EvidenceReply:
        """Send one report, with a `result` or a `value`. It gets an `id` if it has none."""
        return self._send_evidence(case, {"test": test, "result": result, **fields})

    def report_findings(
        self, case: str, findings: Mapping[str, str | float], **fields: object
    ) -> EvidenceReply:
        """Send one source's results by test, all or nothing."""
        return self._send_evidence(case, {"findings": dict(findings), **fields})

    def report_batch(
        self, items: Iterable[Mapping[str, object]]
    ) -> list[EvidenceItem | ProblemDocument]:
        """Send reports that each name their `case`. A bad item fails alone: check each `status`."""
        return self._batch(route("evidence", "batch"), map(_with_id, items))

    def retract(self, case: str, report: str, reason: str, **fields: object) -> RetractionReply:
        path = route("cases", case, "evidence", report, "retraction")
        return cast("RetractionReply", self._post(path, {"reason": reason, **fields}))

    def decide(self, case: str, action: str, seq: int, **fields: object) -> DecisionReply:
        body = {"action": action, "seq": seq, **fields}
        return cast("DecisionReply", self._post(route("cases", case, "decision"), body, safe=True))

    def outcome(self, case: str, hypothesis: str, **fields: object) -> OutcomeReply:
        body = {"hypothesis": hypothesis, **fields}
        return cast("OutcomeReply", self._post(route("cases", case, "outcome"), body, safe=True))

    def outcome_batch(
        self, items: Iterable[Mapping[str, object]]
    ) -> list[OutcomeItem | ProblemDocument]:
        return self._batch(route("outcomes", "batch"), items)

    def evaluate(self, policy: str, **fields: object) -> EvaluationReply:
        """Weigh `findings` or `evidence` and store nothing."""
        body = {"policy": policy, **fields}
        return cast("EvaluationReply", self._post(route("evaluate"), body, safe=True))

    def evaluate_batch(
        self, policy: str, items: Iterable[Mapping[str, object]], policy_version: int | None = None
    ) -> list[EvaluationItem | ProblemDocument]:
        path = route("evaluate", "batch")
        return self._batch(path, items, policy=policy, policy_version=policy_version)

    def retract_matching(self, reason: str, **filters: object) -> BulkReply:
        return self._bulk(route("retractions"), {"reason": reason, **filters})

    def reweigh(self, reason: str, **filters: object) -> BulkReply:
        return self._bulk(route("reweighings"), {"reason": reason, **filters})

    def create_key(self, name: str, role: str, **fields: object) -> CreatedKey:
        return cast("CreatedKey", self._post(route("keys"), {"name": name, "role": role, **fields}))

    def keys(self) -> Iterator[KeyView]:
        return self.pages(route("keys"))

    def revoke_key(self, name: str) -> None:
        self.call("DELETE", route("keys", name))

    def pages(self, path: str, **query: object) -> Iterator[Any]:
        """Every item of a list, fetched a page at a time as it is needed."""
        while True:
            page = self.call("GET", path, **query)
            yield from page["items"]
            if page["next"] is None:
                return
            query["cursor"] = page["next"]

    def call(
        self, method: str, path: str, body: Mapping[str, object] | None = None, /, **query: object
    ) -> Any:
        """Any JSON call, such as `call("GET", route("webhooks"))`."""
        return _json(self.send(method, path, body, query=query))

    def send(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | None = None,
        *,
        query: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
        safe: bool = False,
        stream: bool = False,
    ) -> requests.Response:
        """Any call, with retries. `safe` says that a POST made twice does no more than once."""
        safe = safe or method in ("GET", "PUT")
        try:
            data = None if body is None else json.dumps(body, default=_time, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise DecibanError(f"The request cannot be written as JSON: {error}.") from None
        attempt = 0
        while True:
            last = attempt >= self.retries
            wait = FIRST_WAIT * 2**attempt * random.uniform(0.5, 1)
            try:
                response = self._session.request(
                    method,
                    self.url + path,
                    params={name: _parameter(value) for name, value in (query or {}).items()},
                    data=data,
                    headers={
                        **({"Content-Type": "application/json"} if data else {}),
                        **(headers or {}),
                    },
                    timeout=self.timeout,
                    allow_redirects=False,
                    stream=stream,
                )
            except requests.RequestException as error:
                if last or not safe or isinstance(error, requests.exceptions.SSLError):
                    raise Unreachable(self._no_reply(error)) from error
            else:
                if response.status_code < 300:
                    return response
                problem = self._problem(response)
                if last or response.status_code not in NOT_STARTED + (MAYBE_DONE if safe else ()):
                    raise problem
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait += int(asked)
            time.sleep(min(wait, LONGEST_WAIT))
            attempt += 1

    def _put(
        self, path: str, document: Mapping[str, object], dry_run: bool, base: int | None
    ) -> Any:
        query, headers = {"dry_run": dry_run or None}, self._conditions(path, dry_run, base)
        return _json(self.send("PUT", path, document, query=query, headers=headers))

    def _conditions(self, path: str, dry_run: bool, base: int | None) -> dict[str, str]:
        """So that a slow try or a retry cannot land on top of a newer version."""
        if base is None and not dry_run:
            try:
                base = self.call("GET", path)["version"]
            except Problem as problem:
                if problem.status != 404:
                    raise
                base = 0
        return {} if base is None else {"If-Match": f'"{base}"'} if base else {"If-None-Match": "*"}

    def _post(self, path: str, fields: Mapping[str, object], *, safe: bool = False) -> Any:
        return _json(self.send("POST", path, _given(fields), safe=safe))

    def _send_evidence(self, case: str, fields: Mapping[str, object]) -> EvidenceReply:
        path = route("cases", case, "evidence")
        return cast("EvidenceReply", self._post(path, _with_id(fields), safe=True))

    def _batch(
        self, path: str, items: Iterable[Mapping[str, object]], **shared: object
    ) -> list[Any]:
        replies = []
        for chunk in in_batches(map(_given, items), _reports_in):
            some = self._post(path, {**shared, "items": chunk}, safe=True)["items"]
            # The database failed part of the way. Some items were stored, so this ends.
            if unreached := [at for at, reply in enumerate(some) if reply["status"] == 503]:
                again = self._batch(path, [chunk[at] for at in unreached], **shared)
                for at, reply in zip(unreached, again, strict=True):
                    some[at] = reply
            replies += some
        return replies

    def _bulk(self, path: str, fields: Mapping[str, object]) -> BulkReply:
        """These replies stream, so a failure part of the way comes after the status 200."""
        reply: BulkReply = self._post(path, fields)
        if not reply["complete"]:
            raise Problem({**reply.pop("problem"), "done": reply})
        return reply

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _problem(self, response: requests.Response) -> Problem:
        problem: dict[str, object] = {"status": response.status_code}
        if response.headers.get("Content-Type", "").startswith("application/problem+json"):
            problem |= _json(response)
        else:
            status = f"{response.status_code} {response.reason}"
            problem["detail"] = f"{self.url} replied {status}, and not as Deciban does."
        if response.status_code == 401 and not self._key:
            problem["detail"] = f"No API key was found for {self.url}. Set DECIBAN_API_KEY."
        return Problem(cast("Refusal", problem))

    def _no_reply(self, error: BaseException) -> str:
        while cause := error.__cause__ or error.__context__:
            error = cause
        reason = getattr(error, "strerror", None) or error
        return f"No reply from {self.url} ({reason}). Start `deciban serve`, or set DECIBAN_URL."


def route(*segments: str) -> str:
    """The path of a resource. Any text in a name stays part of that name."""
    for segment in segments:
        if segment in ("", ".", ".."):  # These would address another resource.
            raise DecibanError(f"{segment!r} cannot be a name or an id.")
    quoted = (quote(str(segment), safe="", errors="surrogateescape") for segment in segments)
    return "/".join(["/v1", *quoted])


def in_batches(items: Iterable[Item], reports_in: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Batches that are quick to answer, however many reports an item holds."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += reports_in(item)
        if size >= REPORTS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _json(response: requests.Response) -> Any:
    try:
        return response.json() if response.status_code != 204 else {}
    except requests.RequestException as error:
        raise Unreachable(f"The reply from {response.url} is not whole JSON.") from error


def _given(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _reports_in(item: Mapping[str, object]) -> int:
    reports = item.get("findings") or item.get("evidence")
    return len(reports) if reports and isinstance(reports, Sized) else 1


def _with_id(fields: Mapping[str, object]) -> dict[str, object]:
    """The id is chosen once, before any retry, so that the service can tell a resend."""
    return {"id": secrets.token_hex(8), **_given(fields)}


def _time(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"{value!r} is a {type(value).__name__}")


def _parameter(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return _time(value) if isinstance(value, datetime) else value


def _is_loopback(url: str) -> bool:
    try:
        # Ask requests itself where it would connect: URL parsers disagree on odd input.
        parts = urlsplit(str(requests.Request("GET", url).prepare().url))
        if parts.scheme not in ("http", "https"):
            raise ValueError(url)
    except ValueError:
        raise DecibanError(f"{url!r} is not an address like {DEFAULT_URL}.") from None
    try:
        return (
            parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    except ValueError:
        return False


def _local_file(name: str) -> str | None:
    """What a server on this machine left in its data directory."""
    shared = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    directory = os.environ.get("DECIBAN_DATA_DIR") or Path(shared, "deciban")
    try:
        return Path(directory, name).expanduser().read_text("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise DecibanError(
            f"{Path(directory, name)} is not UTF-8 text ({error.reason}). If a Windows program "
            "saved it as utf-16 or cp1252, save it again as UTF-8."
        ) from None
    except (OSError, RuntimeError):
        return None
