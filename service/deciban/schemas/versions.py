"""What tests and policies share as documents: a version that was read can be sent back."""

from typing import Any

from marshmallow import pre_load

from deciban.schemas.fields import Strict

READ_ONLY = ("name", "version", "published_at", "published_by", "proposed_by", "results", "policy")
"""What a reply adds to a document, besides its `reason`."""


class VersionSchema(Strict):
    @pre_load
    def as_it_was_published(self, sent: Any, **_: Any) -> Any:
        if not (isinstance(sent, dict) and "published_at" in sent):
            return sent
        added = [*READ_ONLY]
        if not (sent.get("reason") and "reason" in self.fields):
            added.append("reason")
        if "costs" in sent:
            added.append("thresholds")  # which the costs imply
        document = {field: value for field, value in sent.items() if field not in added}
        # A version is whole, so one without a model does not ask to keep the model in force.
        return {"joint": None, **document} if "joint" in self.fields else document
