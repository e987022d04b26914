"""The `deciban` command, and reading users' tables."""
