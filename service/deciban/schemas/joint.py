"""A policy's `joint` field."""

from marshmallow import Schema, fields


class JointSchema(Schema):
    """The learned model of how a policy's tests depend on one another."""

    hypotheses = fields.List(fields.String(), required=True)
    alone = fields.Dict(
        fields.String(), fields.Dict(fields.String(), fields.List(fields.Float())), required=True
    )
