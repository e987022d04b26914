"""Keys and roles."""

import re

from deciban.api.resources import all_routes

ROLES = {"auditor", "reporter", "reviewer", "admin"}
READERS, WRITERS = ROLES - {"reporter"}, ROLES - {"auditor"}

# Written out by hand, apart from the routes' own declarations, so that a change must be meant.
WHO_MAY = {
    "is_alive is_ready": None,
    "list_cases get_case get_history list_evidence explain_case": ROLES,
    "evaluate explain_evaluation evaluate_batch": ROLES,
    "open_case post_evidence post_evidence_batch retract_report": WRITERS,
    "decide record_outcome record_outcomes": WRITERS,
    "list_current_test get_current_test list_versions_test get_version_test explain_test": READERS,
    "list_current_policy get_current_policy list_versions_policy get_version_policy": READERS,
    "get_entries get_checkpoint get_verifier_key prove_inclusion prove_consistency": READERS,
    "search_trail export_trail list_keys list_webhooks list_undelivered get_metrics": READERS,
    "get_sources list_suspensions get_suspension": READERS,
    "retract_in_bulk suspend lift_suspension": {"reviewer", "admin"},
    "publish_test publish_policy reweigh erase_case allow_erased_id create_key revoke_key": {
        "admin"
    },
    "get_calibration run_backtest list_proposals get_proposal": READERS,
    "apply_configuration propose activate_proposal delete_proposal": {"admin"},
    "get_configuration list_all_proposals review_proposal": READERS,
    "write_proposal activate_any_proposal delete_any_proposal": {"admin"},
    "roll_back_policy retire_test retire_policy": {"admin"},
    "create_webhook delete_webhook retry_events rotate_secret": {"admin"},
}
OPEN_TO_ALL = {"/", "/docs", "/docs/", "/docs/<path:path>", "/openapi.json", "/openapi.yaml"}


def test_every_route_admits_exactly_the_roles_that_it_should(api):
    allowed = {name: roles for names, roles in WHO_MAY.items() for name in names.split()}
    callers = {role: api.with_role(role, f"an-{role}") for role in ROLES}
    strangers = [api.with_key(None), api.with_key("wrong"), api.with_role("admin", "gone")]
    api.delete("/v1/keys/gone")
    api.seal()
    assert {route.view.__name__ for route in all_routes()} == allowed.keys()
    others = {rule.rule for rule in api.app.url_map.iter_rules()} - {r.path for r in all_routes()}
    assert {rule for rule in others if not rule.startswith("/ui")} <= OPEN_TO_ALL
    for route in all_routes():
        path, roles = re.sub("<[^>]+>", "1", route.path), allowed[route.view.__name__]
        for stranger in strangers:
            assert stranger.send(route.method, path).status == (401 if roles else 200), path
        for role, caller in callers.items() if roles else ():
            status = caller.send(route.method, path).status
            assert status != 401 and (status == 403) == (role not in roles), (path, role)


def test_a_key_is_shown_once_and_stored_hashed(api):
    secret = api.post("/v1/keys", {"name": "till", "role": "reporter"}, status=201)["key"]
    assert [key["name"] for key in api.items("/v1/keys", limit=1)] == ["admin", "till"]
    assert secret not in str([api.sql("SELECT * FROM keys"), api.export(), api.get("/v1/keys")])
    api.post("/v1/keys", {"name": "Till", "role": "admin"}, status=409)


def test_a_name_can_be_used_again_after_revocation_but_the_last_admin_stays(api):
    old = api.with_role("auditor")
    api.delete("/v1/keys/auditor", status=204)
    api.with_role("auditor").get("/v1/cases")
    old.get("/v1/cases", status=401)
    api.delete("/v1/keys/admin", status=409)


def test_a_key_reports_only_as_its_sources(ready):
    till = ready.with_role("reporter", sources=["Till-1"])
    till.report(source="till-1", status=201)
    assert "'Till-1'" in till.report(source="bank", status=403)["detail"]


def test_a_reporter_retracts_only_its_own_reports(ready):
    one, other = ready.with_role("reporter", "one"), ready.with_role("reporter", "other")
    one.report(id="a")
    other.report(id="b")
    one.retract("c1", "b", status=403)
    one.retract("c1", "a", with_copies=True, status=403)
    one.retract("c1", "a", status=201)
    ready.with_role("reviewer").retract("c1", "b", status=201)
