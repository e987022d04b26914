"""Text, frequencies and next tests, with no I/O."""
