"""The routes behind the review page. They are its own, and no part of the HTTP API."""

import json
import threading
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Path, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from triradius.tables.text import printable
from triradius.web import tasks
from triradius.web.limits import uploads
from triradius.web.review.decisions import Change
from triradius.web.review.export import Rows
from triradius.web.review.session import Review
from triradius.web.review.store import Entry

_ID: dict[str, Any] = {"ge": 0, "lt": 2**63}
_GONE = "This print is no longer under review."
_CHANGED = "The file has changed or gone. Choose 'Look for changed files' in the gallery."
#: Seconds that an export waits for a scan to end.
_EXPORT_PATIENCE = 5


def review_routes(review: Review) -> APIRouter:
    router = APIRouter(prefix="/review", include_in_schema=False)
    store, scanner = review.store, review.scanner
    one_change, arriving = threading.Lock(), 0

    def unchanged(id: int) -> Entry:
        entries = store.named([id])
        if not entries:
            raise HTTPException(404, _GONE)
        if not review.is_unchanged(entries[0]):
            raise HTTPException(409, _CHANGED)
        return entries[0]

    @router.get("/prints")
    def prints(version: str = "", after: Annotated[int, Query(**_ID)] = 0) -> Response:
        return _json(review.news(version, after))

    @router.get("/prints/{id}/marks")
    def marks(id: Annotated[int, Path(**_ID)]) -> Response:
        return _json(review.pictures.marks(unchanged(id)))

    @router.get("/prints/{id}/{view}")
    def picture(id: Annotated[int, Path(**_ID)], view: tasks.View) -> Response:
        drawn = review.pictures.picture(unchanged(id), view)
        return Response(drawn, media_type="image/png" if view == "plain" else "image/jpeg")

    def changing(change: Callable[[], tuple[Entry | None, dict[str, Any]]]) -> Response:
        """With the versions before and after, a page can tell its own change from another page's."""
        with store.held():
            before = store.version()
            entry, reply = change()
            reply["versions"] = [before, store.version()]
        return _json(reply | {"print": entry and review.shown([entry])[0]})

    @router.post("/decisions")
    def decide(change: Change) -> Response:
        def save() -> tuple[Entry | None, dict[str, Any]]:
            store.decide(change.id, decision)
            return next(iter(store.named([change.id])), None), {}

        with one_change:
            decision = review.revised(unchanged(change.id), change.given())
            return changing(save)

    @router.post("/files")
    async def add_files(
        request: Request, name: Annotated[str, Query(max_length=1000)] = ""
    ) -> dict[str, int]:
        nonlocal arriving
        added = 0
        arriving += 1
        try:
            async with uploads(request, name) as files:
                for upload in files:
                    shown = printable(upload.name or "unnamed")
                    place = await run_in_threadpool(review.places.keep, shown, upload.file)
                    added += await run_in_threadpool(scanner.add, place, shown)
        finally:
            arriving -= 1
        return {"added": added}

    @router.post("/remove")
    def remove(dropped: Annotated[str, Body(embed=True)]) -> dict[str, Any]:
        if not review.remove(dropped):
            raise HTTPException(404, "Only a dropped file can be removed.")
        return {}

    @router.post("/scan")
    async def scan() -> dict[str, int]:
        return {"scan": scanner.start()}

    @router.post("/card")
    def card(ids: Annotated[list[int], Body(embed=True)]) -> Response:
        if not (entries := store.named(ids)):
            raise HTTPException(404, _GONE)
        return _json(review.card(entries))

    @router.post("/{step}")
    def retrace(step: Literal["undo", "redo"]) -> Response:
        def take() -> tuple[Entry | None, dict[str, Any]]:
            if taken := store.undo() if step == "undo" else store.redo():
                return taken.entry, {"name": taken.name, "change": taken.change}
            raise HTTPException(409, f"There is nothing to {step}.")

        with one_change:
            return changing(take)

    @router.get("/labels.csv")
    def labels(rows: Rows = "reviewed") -> Response:
        scanner.wait(_EXPORT_PATIENCE)
        if arriving or not scanner.complete:
            advice = "Wait for the rest." if arriving or scanner.progress else " ".join(scanner.notes)
            raise HTTPException(409, f"Not every file has been read, so the table would lack rows. {advice}")
        table, changed = review.export(rows)
        headers = {
            "Content-Disposition": f'attachment; filename="labels-{rows}.csv"',
            "Triradius-Changed-Files": str(changed),
        }
        return Response(table, media_type="text/csv", headers=headers)

    return router


def _json(data: object) -> Response:
    """In ASCII, which any file's name survives."""
    return Response(json.dumps(data), media_type="application/json")
