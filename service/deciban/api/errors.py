"""Every failure, as a problem document."""

import structlog
from flask import Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from deciban.api.routing import as_json
from deciban.schemas.problems import Problem
from deciban.storage.database import UNAVAILABLE, Unavailable, error_code

log = structlog.get_logger()


def as_problem(error: Exception) -> Problem:
    """Call it while handling the error, so that a fault of ours is logged with its stack."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        return Problem(405, f"This path takes {allowed}. See /docs.")
    if isinstance(error, HTTPException):
        missing = "There is no such path. See /docs." if error.code == 404 else None
        return Problem(error.code or 500, missing or error.description or error.name)
    request_id = request.environ.get("deciban.request_id")
    if isinstance(error, UNAVAILABLE):
        code = error_code(error)
        log.warning("database_unavailable", request_id=request_id, error=code)
        why = error if isinstance(error, Unavailable) else f"The database is unavailable ({code})."
        return Problem(503, f"{why} Try again; a report with an `id` is safe to resend.")
    log.exception("request_failed", request_id=request_id)
    return Problem(500, f"A fault in the service, logged under request {request_id}.")


def problem_response(error: Exception) -> Response:
    problem = as_problem(error)
    response = as_json(problem.status, problem.document(), "application/problem+json")
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif problem.status == 503:
        response.headers["Retry-After"] = "1"
    elif isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response
