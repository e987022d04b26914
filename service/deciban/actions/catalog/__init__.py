"""Publishing and reading tests and policies."""
