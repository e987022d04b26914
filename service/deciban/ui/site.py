"""Puts the pages on an application."""

from importlib import import_module
from pkgutil import iter_modules

from flask import Flask

from deciban.actions.service import Service
from deciban.ui import views
from deciban.ui.pages import pages
from deciban.ui.sessions import Sessions


def install(app: Flask, service: Service) -> None:
    for module in iter_modules(views.__path__):
        import_module(f"{views.__name__}.{module.name}")
    app.extensions["deciban.sessions"] = Sessions(service)
    app.register_blueprint(pages)
