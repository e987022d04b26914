"""`deciban demo`: a simulated fraud desk, production line and weld shop, to look around in."""

from deciban.cli.demo.command import demo

__all__ = ["demo"]
