"""Use cases, one a function."""
