"""Documents to and from domain objects."""
