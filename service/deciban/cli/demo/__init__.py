"""`deciban demo`: a simulated fraud desk and production line, to look around in."""

from deciban.cli.demo.command import demo

__all__ = ["demo"]
