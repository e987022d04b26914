"""The modules that declare routes, in the order in which the documentation lists them."""

from importlib import import_module

from deciban.api.routing import ROUTES, Route

RESOURCES = (
    "versions",
    "configuration",
    "evidence",
    "cases",
    "evaluation",
    "learning",
    "proposals",
    "sources",
    "audit",
    "keys",
    "webhooks",
    "health",
)


def all_routes() -> list[Route]:
    modules = [import_module(f"deciban.api.{name}").__name__ for name in RESOURCES]
    return sorted(ROUTES, key=lambda route: modules.index(route.view.__module__))
