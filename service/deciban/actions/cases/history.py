"""A case's entries and reports, in order."""

from collections.abc import Iterator
from itertools import islice

from deciban.actions.cases.reading import current, reading
from deciban.actions.cases.replies import flag_view, report_views, threshold_views
from deciban.actions.cases.transactions import no_such_case
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Entry
from deciban.schemas.problems import Document
from deciban.schemas.queries import page, unpack
from deciban.storage import cases, reports
from deciban.storage.catalog import Catalog
from deciban.storage.reports import StoredReport
from deciban.weighing.names import fold
from deciban.weighing.observations import Observation
from deciban.weighing.odds import as_ratio

_FACTS = ("segment", "prior", "tests", "action", "advice", "seen_seq", "hypothesis")
_PRIVATE = {"ids": "report_ids"} | {name: name for name in ("reason", "by", "details", "action")}


def history(service: Service, case_id: str, query: Document) -> Document:
    catalog, limit = service.catalog(), query["limit"]
    (after,) = unpack(query.get("cursor"), int) or [0]
    with current(service, case_id, service.database.read) as (connection, row):
        after = max(0, min(after, row.seq))
        # From one entry earlier, which has the probability before.
        found = cases.entries_from(connection, row.key, after, limit + 1 + bool(after))
    if any(entry.private is None for entry, _ in found):
        raise no_such_case(case_id)  # erased a moment ago
    steps = list(zip([None, *(entry for entry, _ in found)], found, strict=False))[bool(after) :]
    return page(
        steps,
        limit,
        lambda step: _step_view(catalog, step[0], *step[1]),
        lambda step: [step[1][0].body["seq"]],
    )


def _step_view(
    catalog: Catalog, previous: Entry | None, entry: Entry, position: int | None
) -> Document:
    body, private = entry.body, entry.private or {}
    after = body["assessment"]
    before = previous.body["assessment"] if previous else None
    policy = catalog.versions.policy_at(fold(body["policy"]), body["policy_version"])
    view = {
        **{name: body[name] for name in ("seq", "kind", "recorded_at", "actor")},
        "hash": entry.hash,
        "previous": body["previous"],
        "position": position,
        "probability_before": before and before["probability"],
        "probability_after": after["probability"],
        "log_odds_after": after["log_odds"],
        "applied_ratio": before and as_ratio(after["log_odds"] - before["log_odds"]),
        "action_before": before and before["decision"]["action"],
        "decision": after["decision"],
        **{name: body[name] for name in ("status", "rules", "policy", "policy_version")},
        "default_action": policy.default_action,
        "thresholds": list(threshold_views(policy)),
        **{name: body[name] for name in _FACTS if name in body},
        **{shown: private[name] for name, shown in _PRIVATE.items() if name in private},
    }
    if "reports" in body:
        view["reports"] = report_views(entry)
    return view


def list_evidence(service: Service, case_id: str, query: Document) -> Document:
    """`status` and `flags` are as they are now. `applied_ratio` is as it was on arrival."""
    seq, number = unpack(query.get("cursor"), int, int) or (1, 0)
    with reading(service, case_id) as now:

        def arrivals() -> Iterator[Document]:
            for entry in cases.each_entry(now.connection, now.key, max(1, min(seq, 2**31 - 1))):
                body = entry.body
                if "reports" in body:
                    arrival = {name: body[name] for name in ("seq", "recorded_at", "actor")}
                    for public, view in zip(body["reports"], report_views(entry), strict=True):
                        if public["number"] > number:
                            yield view | arrival | {"number": public["number"]}

        views = list(islice(arrivals(), query["limit"] + 1))
        found = reports.by_id(now.connection, [(now.key, view["id"]) for view in views])
    stored = {row.id: row for row in found}
    return page(
        views,
        query["limit"],
        lambda view: as_it_stands(now.case, view, stored[view["id"]]),
        lambda view: [view["seq"], view["number"]],
    )


def observation_of(case: Case, report: StoredReport) -> Observation | None:
    for observation in case.evidence.observations.get(report.test, ()):
        if (observation.result, observation.origin) == (report.result, report.origin_number):
            return observation
    return None


def status_of(case: Case, report: StoredReport) -> str:
    if report.ended:
        return report.ended
    observation, test = observation_of(case, report), case.evidence.tests[report.test]
    assert observation, "a live report has one"
    outdated = test.latest_wins and report.observed_at != observation.observed_at
    return "standing" if case.evidence.stands(observation) and not outdated else "superseded"


def as_it_stands(case: Case, view: Document, report: StoredReport) -> Document:
    view["status"], observation = status_of(case, report), observation_of(case, report)
    if view["status"] == "standing" and observation:
        flags = case.evidence.flags(observation, report.number)
        view["flags"] = [flag_view(flag.kind, flag.related.id, view["test"]) for flag in flags]
    return view
