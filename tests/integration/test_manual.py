"""The manual and `openapi.yaml` keep up with the code."""

import json
import re
from decimal import Decimal

import click
import pytest

from deciban.api import openapi
from deciban.api.resources import all_routes
from deciban.cli.main import main
from deciban.client import Client
from deciban.schemas import limits
from deciban.schemas.requests import schema_of
from tests.support.manual import PAGES, ROOT, assert_shows, blocks

MANUAL = "\n".join(page.read_text() for page in PAGES)
SOURCE = "\n".join(file.read_text() for file in (ROOT / "service").rglob("*.py"))


def test_the_openapi_file_is_what_the_code_generates():
    assert (ROOT / "openapi.yaml").read_text() == openapi.as_yaml(), "run `make openapi`"


def test_every_example_in_the_openapi_document_is_valid():
    for route in all_routes():
        assert not route.body or schema_of(route.body).validate(route.example) == {}, route.path


def test_the_api_reference_loads_only_from_this_server(api):
    page = api.with_key(None).send("GET", "/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) > 2 and "//" not in "".join(assets)
    for path in [*assets, "/openapi.json", "/openapi.yaml"]:
        assert api.with_key(None).send("GET", path).status == 200, path


@pytest.mark.parametrize("page", ["weighing.md", "sources.md", "api.md"])
def test_the_worked_examples_give_what_they_show(api, page):
    examples = "\n".join(blocks(ROOT / "docs" / page, "http")).strip().split("\n\n")
    for example in examples:
        method, url, body, shown = re.fullmatch(
            r"(\w+) (\S+)\n([^→]*)→?(.*)", example, re.DOTALL
        ).groups()
        shown = json.loads(shown or "{}", parse_float=Decimal)
        reply = api.call(method, url, json.loads(body or "null"), status=shown.get("status"))
        assert_shows(reply, shown, url)


def test_every_setting_and_metric_is_documented():
    names = {
        *re.findall(r"DECIBAN_[A-Z_]+", SOURCE),
        *re.findall(r'"(deciban_[a-z_]+)",\s+"[A-Z]', SOURCE),
    }
    page = (ROOT / "docs/operating.md").read_text()
    assert len(names) > 15 and [name for name in names if name not in page] == []


def test_every_command_and_option_is_documented():
    def walk(name, command):
        if not isinstance(command, click.Group):
            yield name
            yield from (p.opts[0] for p in command.params if isinstance(p, click.Option))
            return
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from walk(f"{name} {inner}", command.get_command(context, inner))

    assert [words for words in walk("deciban", main) if words not in MANUAL] == []


def test_every_call_of_the_client_is_documented():
    assert [name for name in vars(Client) if name[0] != "_" and f"`{name}(" not in MANUAL] == []


def test_every_limit_is_documented():
    table = (ROOT / "docs/api.md").read_text().partition("## Limits")[2]
    stated = set(re.findall(r"\d[\d,]*\d", table))
    assert [n for n, v in vars(limits).items() if n.isupper() and f"{v:,}" not in stated] == []


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
