"""Puts the pages on the application."""

from flask import Flask

from deciban.actions.service import Service


def install(app: Flask, service: Service) -> None:
    """Registers every page under /ui/."""
