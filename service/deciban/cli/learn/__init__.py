"""`deciban learn`: from a table of labelled cases to a working policy."""

from deciban.cli.learn.command import learn

__all__ = ["learn"]
