"""How much can be learned from at once. Each is listed in docs/learning.md."""

CASES = 200_000
CELLS = 10_000_000
"""Cases times tests."""
TESTS = 500
FINDINGS = 4_000
"""All the results of all the tests."""
REPORTS = 2_000_000
"""Where origins are told apart."""
ORIGINS = 100_000
