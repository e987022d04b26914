"""Reads pages and posts their forms, in process, with a cookie jar."""

import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import quote


def case_page(case="c1", *more):
    return "/".join(["/ui/cases", *(quote(part, safe="") for part in (case, *more))])


class Page(HTMLParser):
    def __init__(self, reply):
        super().__init__()
        self.status, self.headers, self.html = reply.status_code, reply.headers, reply.text
        self.tags = []
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def text(self, section=None):
        """Of the whole page, or of the section or form with this id."""
        html = self.html
        if section:
            html = re.search(rf'<(section|form|p)[^>]* id="{section}".*?</\1>', html, re.S)[0]
        inline = re.sub(r"</?(a|b|span|time|code)\b[^>]*>", "", html)
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", inline)).split())

    def value(self, name):
        return next(a["value"] for tag, a in self.tags if tag == "input" and a["name"] == name)

    def links(self, part=""):
        return [a["href"] for tag, a in self.tags if tag == "a" and part in a["href"]]


class Visitor:
    def __init__(self, app, key=None, bearer=False):
        self.client = app.test_client()
        if bearer:
            self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"
        elif key:
            self.log_in(key, status=303)

    def log_in(self, key, status, **fields):
        token = self.get("/ui/login").value("token")
        return self.post("/ui/login", status, **{"token": token, "key": key, **fields})

    def get(self, path, status=200, **query):
        return self.open("GET", path, status, query_string=query or None)

    def post(self, path, status=303, headers=None, **fields):
        """With this visitor's form token, unless another is given."""
        if "token" not in fields:
            fields["token"] = self.get("/ui/").value("token")
        return self.open("POST", path, status, data=fields, headers=headers)

    def open(self, method, path, status=None, **options):
        with self.client.open(path, method=method, **options) as reply:
            page = Page(reply)
        assert status in (None, page.status), f"{page.status} for {path}: {page.text()}"
        return page
