"""The routes behind the review page. They are its own, and no part of the HTTP API."""

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Path, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from triradius.batch.prints import Job
from triradius.patterns import PATTERNS
from triradius.reading.files import RECORD_SUFFIXES, suffix_of
from triradius.tables.text import printable
from triradius.web import tasks
from triradius.web.limits import uploads
from triradius.web.review.cards import describe_card
from triradius.web.review.export import Rows
from triradius.web.review.scanning import findings, identity_of
from triradius.web.review.session import Review
from triradius.web.review.store import UNUSABLE
from triradius.web.workers import Workers

_ID: dict[str, Any] = {"ge": 0, "lt": 2**63}
_GONE = "This print is no longer under review."
#: Seconds that an export waits for a scan to end.
_EXPORT_PATIENCE = 5


def review_routes(review: Review, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/review", include_in_schema=False)
    store = review.store

    def changing(change: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """With the versions before and after, a page can tell its own change from another page's."""
        with store.held():
            before = store.version()
            return change() | {"versions": [before, store.version()]}

    @router.get("/prints")
    def prints(version: str = "", after: Annotated[int, Query(**_ID)] = 0) -> Response:
        return Response(json.dumps(review.news(version, after)), media_type="application/json")

    @router.get("/prints/{id}/{view}")
    async def picture(id: Annotated[int, Path(**_ID)], view: tasks.View) -> Response:
        entries = await run_in_threadpool(store.named, [id])
        if not entries:
            raise HTTPException(404, _GONE)
        path = await run_in_threadpool(review.unchanged_path, entries[0])
        if path is None:
            raise HTTPException(
                409, "The file has changed or gone. Choose 'Look for changed files' in the gallery."
            )
        job = Job(partial(tasks.picture, view), review.options, infers=False)
        [drawn] = await workers.run(job, path, indices=[entries[0].row["index"]])
        if not isinstance(drawn, bytes):
            raise HTTPException(422, drawn.message)
        return Response(drawn, media_type="image/jpeg" if view == "thumbnail" else "image/png")

    @router.post("/decisions")
    def decide(id: Annotated[int, Body(**_ID)], verdict: Annotated[str, Body()]) -> dict[str, Any]:
        def save() -> dict[str, Any]:
            if not store.decide(id, verdict):
                raise HTTPException(404, _GONE)
            return {}

        if verdict not in (*PATTERNS, UNUSABLE):
            raise HTTPException(422, f"The verdict must be one of {', '.join(PATTERNS)} or {UNUSABLE}.")
        return changing(save)

    @router.post("/undo")
    def undo() -> dict[str, Any]:
        def take_back() -> dict[str, Any]:
            if entry := store.undo():
                return {"id": entry.id, "verdict": entry.verdict}
            raise HTTPException(409, "There is nothing to undo.")

        # Until a scan ends, the last decision's print may be missing, and an earlier one would be undone.
        if review.scanner.progress and store.last_decision_is_hidden():
            raise HTTPException(409, "The last decision's file is still to be read. Try again in a moment.")
        return changing(take_back)

    @router.post("/files")
    async def add_files(
        request: Request, name: Annotated[str, Query(max_length=1000)] = ""
    ) -> dict[str, int]:
        added = 0
        async with uploads(request, name) as files:
            for upload in files:
                shown = printable(upload.name or "unnamed")
                place = await run_in_threadpool(review.places.keep, shown, upload.file)
                path = review.places.path(place)
                identity = await run_in_threadpool(identity_of, path)
                found = findings(identity, await workers.run(Job(tasks.answer, review.options), path))
                added += await run_in_threadpool(store.record, [(place, shown, found)])
        return {"added": added}

    @router.post("/scan")
    async def scan() -> dict[str, Any]:
        review.scanner.start()
        return {}

    @router.post("/card")
    async def card(ids: Annotated[list[int], Body(embed=True)]) -> dict[str, Any]:
        entries = await run_in_threadpool(store.named, ids)
        if not entries:
            raise HTTPException(404, _GONE)
        amputated: set[int] = set()
        for entry in {
            each.place: each for each in entries if suffix_of(each.name) in RECORD_SUFFIXES
        }.values():
            if path := await run_in_threadpool(review.unchanged_path, entry):
                amputated.update(*await workers.run(Job(tasks.amputations, infers=False), path, indices=[0]))
        return describe_card([(entry, review.owner(entry)) for entry in entries], amputated)

    @router.get("/labels.csv")
    def labels(rows: Rows = "reviewed") -> Response:
        review.scanner.wait(_EXPORT_PATIENCE)
        if not review.scanner.complete:
            advice = "Wait for the rest." if review.scanner.progress else " ".join(review.scanner.notes)
            raise HTTPException(409, f"Not every file has been read, so the table would lack rows. {advice}")
        table, changed = review.export(rows)
        headers = {
            "Content-Disposition": 'attachment; filename="labels.csv"',
            "Triradius-Changed-Files": str(changed),
        }
        return Response(table, media_type="text/csv", headers=headers)

    return router
