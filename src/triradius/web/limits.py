"""Bounds on what clients can make the server hold: upload size, uploads at once, and time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MEGABYTE = 1_000_000
MOST_FILES = 100
#: Seconds of silence after which an upload gives up its place.
STALL = 30.0
#: A larger body waits in a temporary file that has no name, and so vanishes with the request.
_IN_MEMORY = 1 << 20


class Limits:
    """Answers 413 to a body past `megabytes`, and 503 to a request for work past `at_once`."""

    def __init__(self, app: ASGIApp, megabytes: int, at_once: int) -> None:
        self._app = app
        self._megabytes = megabytes
        self._places = at_once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A flood of uploads must not keep an examiner's decisions from being saved.
        is_upload = scope.get("method") == "POST" and scope["path"].startswith(("/api/", "/review/files"))
        if is_upload and not self._places:
            busy = JSONResponse(
                {"detail": "The server is busy; try again shortly."}, 503, {"Retry-After": "1"}
            )
            return await busy(scope, receive, send)
        if scope["type"] == "http":
            receive = self._bounded(scope, receive, self._megabytes if is_upload else 1)
        self._places -= is_upload
        try:
            await self._app(scope, receive, send)
        finally:
            self._places += is_upload

    @staticmethod
    def _bounded(scope: Scope, receive: Receive, megabytes: int) -> Receive:
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(size: int) -> None:
            if size > megabytes * MEGABYTE:
                raise HTTPException(413, f"The upload is larger than the limit of {megabytes} MB.")

        async def bounded() -> Message:
            nonlocal received
            check(declared)
            try:
                async with asyncio.timeout(STALL):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The upload stalled.", {"Connection": "close"}) from None
            received += len(message.get("body", b""))
            check(received)
            return message

        return bounded


class Upload(NamedTuple):
    """One file of a request, and the name that its sender gave it."""

    name: str | None
    file: IO[bytes]


class _Form(MultiPartParser):
    """Starlette's parser takes a form that stops early for a whole one, less its last file."""

    whole = False

    def on_end(self) -> None:
        self.whole = True


@asynccontextmanager
async def uploads(request: Request, name: str | None) -> AsyncIterator[list[Upload]]:
    """The files of a multipart form; under any other content type, the body is one file called `name`."""
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        parser = _Form(request.headers, request.stream(), max_files=MOST_FILES, max_fields=MOST_FILES)
        try:
            form = await parser.parse()
        except (MultiPartException, ValueError) as error:
            raise HTTPException(400, getattr(error, "message", "The form is malformed.")) from None
        try:
            parts = form.multi_items()
            files = [
                Upload(part.filename or None, part.file) for _, part in parts if isinstance(part, UploadFile)
            ]
            if not parser.whole:
                raise HTTPException(400, "The form was cut short: its closing boundary never came.")
            if not files or len(files) < len(parts):
                raise HTTPException(
                    400,
                    "A form must hold files alone, as in `curl -F file=@print.png`; options go in the query.",
                )
            yield files
        finally:
            await form.close()
        return
    with SpooledTemporaryFile(_IN_MEMORY) as body:
        async for chunk in request.stream():
            body.write(chunk)
        body.seek(0)
        yield [Upload(name, body)]
