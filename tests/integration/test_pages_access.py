"""Who may see and do what on the pages, and how a login begins and ends."""

import re
import time
from contextlib import closing

import pytest
import sqlalchemy as sa
from itsdangerous import URLSafeTimedSerializer

from deciban.actions.access.logins import LIFETIME
from deciban.actions.access.permissions import digest_of
from deciban.storage import tables
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi
from tests.support.pages import Visitor

ROLES = {"auditor", "reporter", "reviewer", "admin"}
READERS, WRITERS = ROLES - {"reporter"}, ROLES - {"auditor"}
RETRACTION = "/ui/cases/<id:case_id>/evidence/<id:report_id>/retraction"
PUBLIC = {"GET /ui/login", "POST /ui/login", "GET /ui/static/<path:filename>"}
ALLOWED = {
    "GET /ui/": ROLES,
    "GET /ui/cases/<id:case_id>": ROLES,
    "GET /ui/cases/<id:case_id>/evidence": ROLES,
    "POST /ui/cases/<id:case_id>/decision": WRITERS,
    "POST /ui/cases/<id:case_id>/outcome": WRITERS,
    f"GET {RETRACTION}": WRITERS,
    f"POST {RETRACTION}": WRITERS,
    "GET /ui/tests": READERS,
    "GET /ui/tests/<id:name>": READERS,
    "GET /ui/policies": READERS,
    "GET /ui/policies/<name>": READERS,
    "POST /ui/policies/<name>": READERS,
    "GET /ui/health": READERS,
    "GET /ui/health/<name>": READERS,
    "POST /ui/health/<name>/proposals": {"admin"},
    "GET /ui/health/<name>/sources": READERS,
    "GET /ui/health/<name>/sources/suspension": {"reviewer", "admin"},
    "POST /ui/health/<name>/sources/suspension": {"reviewer", "admin"},
    "POST /ui/health/<name>/sources/lifting": {"reviewer", "admin"},
    "GET /ui/proposals": READERS,
    "GET /ui/proposals/<proposal_id>": READERS,
    "POST /ui/proposals/<proposal_id>/activation": {"admin"},
    "GET /ui/audit": READERS,
    "GET /ui/audit/checkpoint": READERS,
    "GET /ui/audit/export": READERS,
    "POST /ui/logout": ROLES,  # last, since it ends the walk's login
}


@pytest.fixture
def database_url():
    """Access is decided before any query, so one database is enough."""


@pytest.fixture
def site(ready):
    ready.report(id="r1")
    ready.put_test("fraud")
    return ready


def walk(site, visitor, token):
    """The status of each page, with every form left blank."""
    parts = {"case_id": "c1", "report_id": "r1", "name": "fraud", "proposal_id": "none"}
    for rule in ALLOWED:
        method, path = re.sub(r"<(?:id:)?(\w+)>", lambda part: parts[part[1]], rule).split()
        site.seal()
        yield rule, visitor.open(method, path, data={"token": token})


def rows_written(site):
    with site.service.database.read() as connection:
        names = "entries", "proposals"
        counts = (sa.select(sa.func.count()).select_from(tables.metadata.tables[n]) for n in names)
        return [connection.scalar(count) for count in counts]


def test_every_page_is_classified(site):
    rules = {
        f"{method} {rule.rule}"
        for rule in site.app.url_map.iter_rules()
        if rule.rule.startswith("/ui") and rule.endpoint != "ui.missing"
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert rules == PUBLIC | ALLOWED.keys()


@pytest.mark.parametrize("bearer", [False, True])
@pytest.mark.parametrize("role", sorted(ROLES))
def test_each_role_reaches_its_pages_and_no_others(site, role, bearer):
    visitor = Visitor(site.app, site.with_role(role, "someone").key, bearer)
    for rule, page in walk(site, visitor, visitor.get("/ui/").value("token")):
        expected = (200, 303, 404, 422) if role in ALLOWED[rule] else (403,)
        assert page.status in expected, rule


@pytest.mark.parametrize("holding", ["nothing", "a revoked cookie", "a revoked bearer key"])
def test_without_a_key_in_force_nothing_is_shown_or_done(site, holding):
    visitor, token = Visitor(site.app), ""
    if holding != "nothing":
        visitor = Visitor(site.app, site.with_role("admin", "old").key, "bearer" in holding)
        token = visitor.get("/ui/").value("token")
        site.delete("/v1/keys/old")
        site.with_role("admin", "old")  # a new key of the same name revives nothing
    before = rows_written(site)
    for rule, page in walk(site, visitor, token):
        if rule.startswith("GET") and "bearer" not in holding:
            assert page.status == 303 and page.headers["Location"].startswith("/ui/login?"), rule
        else:
            assert page.status == 401, rule
    assert rows_written(site) == before


def test_no_form_works_without_its_own_visitors_token(site):
    visitor, other = Visitor(site.app, ADMIN_KEY), Visitor(site.app, ADMIN_KEY)
    for token in "", "é", other.get("/ui/").value("token"):
        for rule, page in walk(site, visitor, token):
            assert rule.startswith("GET") or page.status == 403, rule


def test_a_form_posted_from_a_sibling_site_is_refused(site):
    visitor = Visitor(site.app, ADMIN_KEY)
    visitor.post("/ui/cases/c1/outcome", 403, {"Sec-Fetch-Site": "same-site"}, hypothesis="no")
    assert site.case()["outcome"] is None


def test_the_login_form_needs_its_token_too(site):
    visitor, token = Visitor(site.app), Visitor(site.app).get("/ui/login").value("token")
    visitor.post("/ui/login", 403, key=ADMIN_KEY, token=token)
    visitor.get("/ui/", 303)


def test_a_wrong_key_is_named_and_not_shown_again(site):
    page = Visitor(site.app).log_in("not-the-key", 401, next="/ui/tests")
    assert "unknown or has been revoked" in page.text()
    assert "not-the-key" not in page.html and page.value("next") == "/ui/tests"


def test_the_cookie_is_guarded_and_does_not_hold_the_key(site):
    cookie = Visitor(site.app).log_in(f" {ADMIN_KEY}\n", 303).headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Lax", "Path=/ui/"} <= set(cookie.split("; "))
    assert "Secure" not in cookie.split("; ")
    value = cookie.partition(";")[0].partition("=")[2]
    _, content = URLSafeTimedSerializer("any").loads_unsafe(value)
    assert content[0] == "admin"
    assert ADMIN_KEY not in str(content) and digest_of(ADMIN_KEY)[:16] not in str(content)


def test_over_https_the_cookie_is_secure(site):
    page = Visitor(site.app).log_in(ADMIN_KEY, 303, headers={"Origin": "https://localhost"})
    assert "Secure" in page.headers["Set-Cookie"].split("; ")


def test_a_login_holds_on_another_node_unless_it_is_altered(site, settings):
    cookie = Visitor(site.app, ADMIN_KEY).client.get_cookie("deciban_session", path="/ui/").value
    node = LocalApi(settings)
    with closing(node.service.database):
        for value, status in (cookie, 200), (f"x{cookie}", 303), (cookie[:-5], 303):
            visitor = Visitor(node.app)
            visitor.client.set_cookie("deciban_session", value, path="/ui/")
            visitor.get("/ui/", status)


def test_a_login_lapses(site, monkeypatch):
    visitor, later = Visitor(site.app, ADMIN_KEY), time.time() + LIFETIME + 5
    token = visitor.get("/ui/").value("token")
    monkeypatch.setattr(time, "time", lambda: later)
    visitor.get("/ui/", 303)
    page = visitor.post("/ui/cases/c1/decision", 401, token=token, reason="Long thought")
    assert "Long thought" in page.text()


def test_logging_out_ends_that_login_even_for_a_copy_on_another_node(site, settings):
    visitor, other, node = (
        Visitor(site.app, ADMIN_KEY),
        Visitor(site.app, ADMIN_KEY),
        LocalApi(settings),
    )
    with closing(node.service.database):
        copy = Visitor(node.app)
        cookie = visitor.client.get_cookie("deciban_session", path="/ui/").value
        copy.client.set_cookie("deciban_session", cookie, path="/ui/")
        copy.get("/ui/", 200)
        visitor.post("/ui/logout")
        assert visitor.client.get_cookie("deciban_session", path="/ui/") is None
        copy.get("/ui/", 303)
    other.get("/ui/", 200)


def test_a_logout_is_forgotten_once_its_cookie_has_lapsed(api):
    for seconds, kept in (0, 1), (LIFETIME - 60, 2), (120, 2):
        api.wait(seconds)
        Visitor(api.app, ADMIN_KEY).post("/ui/logout")
        assert len(api.sql("SELECT login FROM logouts")) == kept


@pytest.mark.parametrize(
    "elsewhere",
    ["//example.org", "https://example.org/ui/", "/\\example.org", "/ui/../v1/keys", "/ui/\nX: y"],
)
def test_logging_in_leads_only_to_these_pages(site, elsewhere):
    assert Visitor(site.app).log_in(ADMIN_KEY, 303, next=elsewhere).headers["Location"] == "/ui/"


def test_every_page_forbids_scripts_and_caching(site):
    visitor = Visitor(site.app, ADMIN_KEY)
    for rule, page in walk(site, visitor, visitor.get("/ui/").value("token")):
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy, rule
        assert page.headers["Cache-Control"] == "no-store", rule
