"""Calls the API as a user would, and holds every reply to the OpenAPI document."""

import json
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urlencode

import jsonschema_rs
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule

from deciban.api import openapi
from deciban.api.resources import all_routes
from deciban.api.routing import IdConverter

ADMIN_KEY = "an-admin-key-for-tests"
PROVENANCE = {"reference": "worked example"}
RATES = {"sensitivity": 0.9, "specificity": 0.95}
POLICY = {
    "prior": {"probability": 0.01, "basis": "worked example"},
    "default_action": "allow",
    "thresholds": [
        {"action": "review", "probability": 0.1},
        {"action": "block", "probability": 0.7},
    ],
}


@dataclass
class Reply:
    status: int
    headers: dict
    content: bytes

    @property
    def text(self):
        return self.content.decode()

    def json(self):
        return json.loads(self.content)


def case_path(case, *more):
    return "/".join(["/v1/cases", *(quote(part, safe="") for part in (case, *more))])


def flags(report):
    return [flag["kind"] for flag in report["flags"]]


class Api:
    """`get`, `post`, `put` and `delete` return the JSON, and fail on an unexpected status."""

    def __init__(self, transport, key=ADMIN_KEY):
        self._transport = transport
        self.key = key

    def send(self, method, path, body=None, *, data=None, headers=(), **query):
        headers = dict(headers)
        if self.key:
            headers.setdefault("Authorization", f"Bearer {self.key}")
        if body is not None:
            data = json.dumps(body).encode()
        url = f"{path}?{urlencode(query)}" if query else path
        reply = self._transport(method, url, data, headers)
        _check_against_document(method, path.partition("?")[0], reply)
        return reply

    def call(self, method, path, body=None, status=None, **options):
        reply = self.send(method, path, body, **options)
        assert reply.status == status if status else reply.status < 300, reply.text
        return reply.json() if reply.content else None

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def put(self, path, body, **options):
        return self.call("PUT", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)

    def items(self, path, **query):
        """Every item of a list, through all its pages."""
        found = []
        while True:
            page = self.get(f"{path}?{urlencode(query)}")
            found += page["items"]
            if page["next"] is None:
                return found
            query["cursor"] = page["next"]

    def with_key(self, key):
        return Api(self._transport, key)

    def with_role(self, role, name=None, **fields):
        made = self.post("/v1/keys", {"name": name or role, "role": role, **fields})
        return self.with_key(made["key"])

    def put_test(self, name="velocity", status=None, **fields):
        """Ratio 18 for `positive`, unless another form is given."""
        rates = {} if fields.keys() & {"ratios", "counts", "likelihoods"} else RATES
        document = {"provenance": PROVENANCE, **rates, **fields}
        return self.put(f"/v1/tests/{quote(name, safe='')}", document, status=status)

    def put_policy(self, name="fraud", status=None, **fields):
        """Prior 0.01, review at 0.1 and block at 0.7, unless others are given."""
        base = {"prior": POLICY["prior"]} if "costs" in fields else POLICY
        return self.put(f"/v1/policies/{name}", base | fields, status=status)

    def report(self, case="c1", status=None, **fields):
        """`velocity` is `positive`, under the policy `fraud`, unless the fields say otherwise."""
        body = {"policy": "fraud", "source": "gateway"}
        if "findings" not in fields:
            body |= {"test": "velocity"} | ({} if "value" in fields else {"result": "positive"})
        return self.post(case_path(case, "evidence"), body | fields, status=status)

    def retract(self, case, report, status=None, **fields):
        path = case_path(case, "evidence", report, "retraction")
        return self.post(path, {"reason": "sent in error", **fields}, status=status)

    def case(self, case="c1", **options):
        return self.get(case_path(case), **options)

    def evidence(self, case="c1", **query):
        return self.items(case_path(case, "evidence"), **query)

    def history(self, case="c1", **query):
        return self.items(case_path(case, "history"), **query)

    def explanation(self, case="c1", **options):
        return self.get(case_path(case, "explanation"), **options)


@cache
def _routes():
    rules = [Rule(r.path, methods=[r.method], endpoint=r.view.__name__) for r in all_routes()]
    return Map(rules, converters={"id": IdConverter}, merge_slashes=False).bind("")


@cache
def _validator(operation_id, status, media):
    document = openapi.document()
    operations = (one for path in document["paths"].values() for one in path.values())
    responses = next(o for o in operations if o["operationId"] == operation_id)["responses"]
    assert str(status) in responses, f"{operation_id} does not document {status}"
    response = responses[str(status)]
    if "$ref" in response:
        response = document["components"]["responses"][str(status)]
    schema = response["content"][media].get("schema") if "content" in response else None
    return schema and jsonschema_rs.validator_for({**schema, "components": document["components"]})


def _check_against_document(method, path, reply):
    try:
        operation_id, _ = _routes().match(path, method)
    except HTTPException:
        return
    assert reply.status != 500, reply.text
    media = reply.headers.get("Content-Type", "").partition(";")[0]
    if validator := _validator(operation_id, reply.status, media):
        validator.validate(reply.json())
