"""A policy's `joint` field. `Joint` checks the numbers, whose shapes depend on one another."""

from typing import Any

from marshmallow import ValidationError, fields

from deciban.learning.limits import FINDINGS, TESTS
from deciban.schemas import limits
from deciban.schemas.fields import Many, Name, Number, Strict, about, loads, names
from deciban.weighing.documents import JointDocument, JointFindingDocument, JointLayerDocument


class Numbers(fields.Field[list[Any]]):
    """Nested lists of numbers, too many to load one field at a time."""

    def __init__(self, depth: int, description: str) -> None:
        shape: dict[str, object] = {"type": "number"}
        for _ in range(depth):
            shape = {"type": "array", "items": shape}
        super().__init__(required=True, metadata=shape | about(description))
        self.depth = depth

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> Any:
        level = [value]
        for _depth in range(self.depth):
            if set(map(type, level)) - {list}:
                raise ValidationError(f"Send lists of numbers, nested {self.depth} deep.")
            level = [member for members in level for member in members]
        if set(map(type, level)) - {int, float}:
            raise ValidationError("Send only numbers, without quotes.")
        return value


@loads(JointFindingDocument)
class JointFindingSchema(Strict):
    test = Name(required=True)
    result = Name(required=True)
    alone = Numbers(1, "Its log-likelihood under each hypothesis.")


@loads(JointLayerDocument)
class JointLayerSchema(Strict):
    weights = Numbers(3, "Whole numbers, by network, input and output.")
    scale = Number(required=True, metadata=about("Multiplies the weights."))
    biases = Numbers(2, "By network and output.")


@loads(JointDocument)
class JointSchema(Strict):
    """The learned model of how tests depend on one another. A proposal writes it."""

    hypotheses = names(limits.HYPOTHESES, 2, required=True)
    findings = Many(fields.Nested(JointFindingSchema), FINDINGS, 1, required=True)
    shares = Numbers(1, f"What 1, 2, … (up to {TESTS}) findings keep of their plain sum.")
    layers = Many(fields.Nested(JointLayerSchema), 3, required=True)
    base_rates = Numbers(1, "Each hypothesis's share of the cases learned from.")
    tail = Number(required=True, metadata=about("What is kept of the log-odds beyond 98%."))
