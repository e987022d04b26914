"""Sealing, reading, exporting and checking the trail."""
