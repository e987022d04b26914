"""The application factory, and the server that runs it."""

from collections.abc import Callable
from typing import Any

from flask import Flask, redirect
from gunicorn.app.base import BaseApplication

from deciban.actions.operating.logs import configure_logs
from deciban.actions.service import Service
from deciban.api import documentation, routing
from deciban.api.errors import problem_response
from deciban.api.observing import observed
from deciban.api.resources import all_routes
from deciban.settings import Settings
from deciban.ui import site
from deciban.workers import serving
from deciban.workers.supervisor import supervise


def create_app(service: Service) -> Flask:
    app = Flask("deciban", static_folder=None)
    app.url_map.converters["id"] = routing.IdConverter
    app.url_map.merge_slashes = False  # a case's id may hold any slashes
    for route in all_routes():
        routing.install(app, service, route)
    documentation.install(app)
    site.install(app, service)
    app.add_url_rule("/", "home", lambda: redirect("/ui/"))
    app.register_error_handler(Exception, problem_response)
    app.wsgi_app = observed(app.wsgi_app)  # type: ignore[assignment]
    return app


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, settings: Settings, bind: str, workers: int, on_ready: Callable[[str], None]
    ):
        self._settings = settings
        self._options = {
            "bind": bind,
            "workers": workers,
            "worker_class": serving.Worker,
            "on_starting": serving.on_starting,
            "pre_fork": serving.pre_fork,
            "post_fork": serving.post_fork,
            "post_worker_init": serving.post_worker_init,
            "child_exit": serving.child_exit,
            "threads": serving.CONNECTIONS,
            "worker_connections": 2 * serving.CONNECTIONS,  # idle ones need no thread
            "keepalive": 75,
            "limit_request_line": 8190,
            "control_socket_disable": True,
            "loglevel": "warning",
            "when_ready": lambda arbiter: on_ready(str(arbiter.LISTENERS[0])),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        """Runs in each worker, after the fork."""
        configure_logs(self._settings)
        supervise(self._settings.data_dir)
        service = Service(self._settings)
        service.warm()
        return create_app(service)
