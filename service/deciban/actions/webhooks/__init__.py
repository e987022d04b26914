"""Receivers of events, and the addresses that they may have."""
