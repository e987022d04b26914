"""The weighing rules, with no Flask, SQL, clock or I/O. Start at `weigh`."""
