"""Changing and reading cases. Start at `evidence.record`."""
