"""Fitting and calibration, with no I/O."""
