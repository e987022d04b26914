"""`/docs`, which loads nothing from elsewhere, and the OpenAPI document behind it."""

from flask import Flask, Response
from flask_swagger_ui import get_swaggerui_blueprint

from deciban.api import openapi
from deciban.api.routing import as_json


def install(app: Flask) -> None:
    options = {"app_name": "Deciban API", "validatorUrl": None, "layout": "BaseLayout"}
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", options))
    app.add_url_rule("/docs", "docs", app.view_functions["swagger_ui.show"])

    @app.get("/openapi.json")
    def openapi_json() -> Response:
        return as_json(200, openapi.document())

    @app.get("/openapi.yaml")
    def openapi_yaml() -> Response:
        return Response(openapi.as_yaml(), mimetype="application/yaml")
