"""The application: its routes, its pages, and the guards around them."""

import sqlite3
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from triradius.errors import TriradiusError, UsageError
from triradius.model.model import Model, Options
from triradius.web.access import Access
from triradius.web.api import api_routes
from triradius.web.limits import Limits
from triradius.web.review.routes import review_routes
from triradius.web.review.session import Review
from triradius.web.samples import SAMPLES
from triradius.web.workers import Workers

_STATIC = Path(__file__).with_name("static")
_INVALID = (RequestValidationError, ValidationError)
_FAILURES = (*_INVALID, HTTPException, TriradiusError, ClientDisconnect, OSError, sqlite3.Error)

# FastAPI would otherwise send requests' details to any OpenTelemetry collector that the environment names.
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(
    model: Model,
    options: Options,
    workers: Workers,
    review: Review | None,
    search: APIRouter | None,
    *,
    token: str | None,
    max_upload: int,
    max_requests: int,
) -> ASGIApp:
    """The API, with its `search` if there is one, and the review app if there is a `review`."""
    app = FastAPI(
        title="Triradius",
        version=version("triradius"),
        summary="Sort fingerprint images into the Henry classes.",
        # FastAPI's own pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry=_NO_TELEMETRY,
    )
    api = api_routes(model, options, workers)
    app.include_router(api)
    if search:
        app.include_router(search)
    if review:
        app.include_router(review_routes(review))
    app.mount("/static", _Static(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def home() -> Response:
        return FileResponse(_STATIC / ("index.html" if review else "docs.html"))

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return FileResponse(_STATIC / "docs.html")

    for kind in _FAILURES:
        app.add_exception_handler(kind, _explain_failure)
    app.openapi = cache(partial(_described, app.openapi, token))  # type: ignore[method-assign]
    return Access(Limits(_shortcut(app, api), max_upload, max_requests), token)


def _shortcut(app: ASGIApp, api: APIRouter) -> ASGIApp:
    """Hands uploads straight to their routes, which read their own requests. FastAPI's layers cost time."""
    routes = [route for route in api.routes if isinstance(route, APIRoute) and route.methods == {"POST"}]
    endpoints = {route.path: route.endpoint for route in routes}

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        reply = app
        if scope.get("method") == "POST" and scope["path"] in endpoints:
            request = Request(scope, receive)
            try:
                reply = await endpoints[scope["path"]](request)
            except _FAILURES as error:
                reply = await _explain_failure(request, error)
        await reply(scope, receive, send)

    return dispatch


def _described(describe: Callable[[], dict[str, Any]], token: str | None) -> dict[str, Any]:
    """FastAPI's description, with the token and the samples, whose nulls FastAPI itself would drop."""
    described = describe()
    for methods in described["paths"].values():
        for route in methods.values():
            route["responses"]["200"]["content"]["application/json"]["example"] = SAMPLES[
                route["operationId"]
            ]
    if token:
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
    return described


class _Static(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        # Windows takes types from its registry, which often calls a script plain text. Browsers refuse that.
        if str(full_path).endswith(".js"):
            response.headers["content-type"] = "text/javascript; charset=utf-8"
        return response


async def _explain_failure(_: Request, error: Exception) -> Response:
    """One sentence for the client, and nothing for the log: an error's text may hold a file's name."""
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, _INVALID):
        status, detail = 422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    elif isinstance(error, UsageError):
        status, detail = 422, str(error)
    elif isinstance(error, ClientDisconnect):
        status, detail = 400, "The upload was cut off."
    elif isinstance(error, TriradiusError):
        status, detail = 503, str(error)
    else:
        status, detail = (
            503,
            f"The server could not use its disk: {getattr(error, 'strerror', None) or error}.",
        )
    return JSONResponse({"detail": detail}, status, {"Retry-After": "1"} if status == 503 else None)
