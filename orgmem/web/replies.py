"""JSON replies, and the one place where errors become statuses."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match

from orgmem.errors import (
    AmbiguousIdError,
    ConflictError,
    InvalidQueryError,
    InvalidRecordError,
    ModelUnavailableError,
    NotFoundError,
    OrgmemError,
    Problem,
    StoreError,
    StoreNotFoundError,
)

_STATUSES = (
    (NotFoundError, 404),
    (ConflictError | AmbiguousIdError, 409),
    (StoreError | StoreNotFoundError | ModelUnavailableError, 503),
)
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_MOST_PROBLEMS = 50
# `InvalidQueryError` names an argument in its message, as the command line spells it.
_NAMES_ARGUMENT = re.compile(r"([a-z][a-z -]*): (.+)", re.DOTALL)
_PARAMETERS = {"sort-by": "sort", "session name": "name"}


class Reply(JSONResponse):
    """The library's own JSON, as it is. A route's `response_model` only documents it."""

    def render(self, content: Any) -> bytes:
        try:
            text = json.dumps(content, ensure_ascii=False, allow_nan=False)
        except ValueError:  # YAML has .nan and .inf, which JSON lacks
            text = json.dumps(json.loads(json.dumps(content), parse_constant=lambda _: None), ensure_ascii=False)
        return text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def versioned(content: Any, version: str) -> Reply:
    return Reply(content, headers={"ETag": f'"{version}"'})


class RefusedError(OrgmemError):
    """A request that the server itself turns down."""

    def __init__(self, status: int, message: str, field: str = "", headers: Mapping[str, str] | None = None) -> None:
        self.status, self.problem, self.headers = status, Problem(message, field=field), headers
        super().__init__(str(self.problem))


def refusal(error: Exception) -> Reply:
    match error:
        case RefusedError():
            return _failure(error.status, str(error), [error.problem] if error.problem.field else [], error.headers)
        case RequestValidationError():
            return refusal(InvalidRecordError(map(_problem, error.errors()[:_MOST_PROBLEMS])))
        case InvalidRecordError():
            problems = error.problems[:_MOST_PROBLEMS]
            return _failure(422, "\n".join(map(str, problems)), problems)
        case InvalidQueryError():
            return _failure(422, str(error), _named_argument(str(error)))
        case HTTPException(status_code=400):
            return refusal(RefusedError(400, "is not JSON in UTF-8, or is nested too deeply.", "body"))
        case HTTPException():
            return _failure(error.status_code, f"{error.detail}. /openapi.json lists the routes.", (), error.headers)
        case OrgmemError():
            return _failure(next((status for kind, status in _STATUSES if isinstance(error, kind)), 422), str(error))
        case OSError():
            return _failure(503, f"The server cannot use its files: {error.strerror}.")
    return _failure(500, "This is a bug in orgmem. The server's output has the details.")


def handle_errors(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Reply:
        if isinstance(error, HTTPException) and error.status_code == 405 and request.url.path.startswith("/api/"):
            return refusal(_wrong_method(request))
        return refusal(error)

    for kind in (OrgmemError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, handle)


def _wrong_method(request: Request) -> RefusedError:
    """Return the reply to a wrong method.

    Each method is a route of its own, and Starlette's `Allow` names only the first.
    """
    allowed = ", ".join(
        method
        for method in _METHODS
        if any(route.matches({**request.scope, "method": method})[0] is Match.FULL for route in request.app.routes)
    )
    return RefusedError(405, f"This route takes {allowed}, not {request.method}.", headers={"Allow": allowed})


def _failure(
    status: int, message: str, problems: Iterable[Problem] = (), headers: Mapping[str, str] | None = None
) -> Reply:
    listed = [
        {"field": problem.field or None, "message": problem.message, "line": problem.line} for problem in problems
    ]
    return Reply({"error": message, "problems": listed}, status, headers)


def _problem(error: Mapping[str, Any]) -> Problem:
    if error["type"] == "json_invalid":
        fault = error["ctx"]["error"].removesuffix(" at")
        return Problem(f"is not JSON: {fault} at character {error['loc'][1] + 1}", field="body")
    if isinstance(error.get("input"), bytes):
        return Problem("must be application/json", field="Content-Type")
    place, *path = error["loc"]
    return Problem(error["msg"], field=".".join(map(str, path))[:200] or place)


def _named_argument(message: str) -> list[Problem]:
    match = _NAMES_ARGUMENT.fullmatch(message)
    if not match:
        return []
    name, fault = match.groups()
    field = _PARAMETERS.get(name) or re.sub("-(.)", lambda letter: letter[1].upper(), name)
    return [Problem(fault, field=field)]
