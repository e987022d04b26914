"""A case and the entries that it writes, with no marshmallow, SQL or Flask. Start at `Case`."""
