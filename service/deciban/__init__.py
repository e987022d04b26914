"""Evidence-weighted decisions that an outsider can verify."""

__version__ = "1.0.0"
