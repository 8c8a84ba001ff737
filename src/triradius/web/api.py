"""The HTTP API for other systems. It stores nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from triradius.batch.prints import Job
from triradius.decision.prediction import Prediction
from triradius.model.model import Model, Options
from triradius.patterns import WHORL
from triradius.reading import absent_fingers, check_ppi
from triradius.tenprint.card import Tenprint
from triradius.tenprint.gathering import cards_of, examine
from triradius.web import schemas, tasks
from triradius.web.access import HEALTH
from triradius.web.limits import Upload, uploads
from triradius.web.naming import UploadOwner, as_uploaded, neighbours
from triradius.web.workers import Workers


def upload_route(
    router: APIRouter, name: str, query: type[schemas.Asked], row: Any, also: Any = None
) -> Callable[..., Any]:
    """The decorator of a route that takes files and gives a list of `row`."""
    return router.post(
        f"/api/{name}",
        response_model=list[row],
        responses=({200: also} if also else {}) | schemas.PROBLEMS,
        openapi_extra=schemas.upload_with(query),
    )


def owners_of(files: Sequence[Upload], unnamed: str | None = None) -> list[UploadOwner]:
    """Files of one name, or of none, are told apart by their places in the form."""
    names = [upload.name or unnamed for upload in files]
    others = neighbours(names) if len(names) > 1 else ()
    return [
        UploadOwner(name, others, apart=f"{at + 1}" * (names.count(name) > 1))
        for at, name in enumerate(names)
    ]


def api_routes(model: Model, defaults: Options, workers: Workers) -> APIRouter:
    router = APIRouter()

    def checked(asked: schemas.Asked) -> Options:
        options = asked.options(defaults)
        model.decider(**options)
        check_ppi(options.get("ppi"))
        return options

    plainly = Job(tasks.classified, defaults)

    async def rows_of(files: list[Upload], job: Job[dict[str, Any]]) -> Response:
        if len(files) == 1 and files[0].name is None:
            # With no name there is nobody to look for, and this is the request that must be quickest.
            return JSONResponse(await workers.run_upload(job, files[0].file))
        rows = []
        for upload, owner in zip(files, owners_of(files), strict=True):
            found = await workers.run_upload(job, upload.file, identify=owner)
            rows += [row | {"source": upload.name} for row in found]
        return JSONResponse(rows)

    @upload_route(router, "classify", schemas.AskedToClassify, Prediction)
    async def classify(request: Request) -> Response:
        """One row for each print, and for each finger of a slap or a card, as `triradius classify` gives.
        An unreadable file is a row with the status `error`."""
        job, name = plainly, None
        if request.scope["query_string"]:
            asked = schemas.AskedToClassify.model_validate(dict(request.query_params))
            job, name = Job(tasks.classified, checked(asked)), asked.name
        async with uploads(request, name) as files:
            return await rows_of(files, job)

    @upload_route(router, "explain", schemas.AskedToExplain, schemas.Explanation, schemas.PNG)
    async def explain(request: Request) -> Response:
        """Each print's row with its cores, deltas, counts, subtype and tracing; or a picture of one print."""
        asked = schemas.AskedToExplain.model_validate(dict(request.query_params))
        options = checked(asked)
        async with uploads(request, asked.name) as files:
            if asked.format == "json":
                return await rows_of(files, Job(tasks.explained, options))
            if len(files) > 1:
                raise HTTPException(422, "A picture shows one print: send one file.")
            about = {"identify": owners_of(files)[0], "indices": [asked.index], "part": asked.part}
            drawn, *_ = await workers.run_upload(Job(tasks.draw, options), files[0].file, **about)
        if not isinstance(drawn, bytes):
            raise HTTPException(422, drawn.message)
        return Response(drawn, media_type="image/png")

    @upload_route(router, "tenprint", schemas.AskedToClassify, Tenprint)
    async def tenprint(request: Request) -> Response:
        """One row for each person, as `triradius tenprint` gives: from a card's scan or record, or from
        files named like `ann_right_slap.png` or `017_03.png`. `message` names any file that was left out."""
        asked = schemas.AskedToClassify.model_validate(dict(request.query_params))
        job, examined = Job(examine, checked(asked)), []
        if WHORL not in model.classes:
            raise HTTPException(422, "Ten-print codes need a model of patterns, and this server has another.")
        async with uploads(request, asked.name) as files:
            for upload, owner in zip(files, owners_of(files, "card"), strict=True):
                prints = await workers.run_upload(job, upload.file, identify=owner)
                upload.file.seek(0)
                examined.append((owner, prints, await run_in_threadpool(absent_fingers, upload.file.read())))
        cards = await run_in_threadpool(cards_of, examined)
        if not cards.people:
            raise HTTPException(422, " ".join(cards.problems))
        said = " ".join(person.message or "" for person in cards.people)
        left_out = [problem for problem in cards.problems if problem.split(": ", 1)[-1] not in said]
        return JSONResponse([_noting(person, left_out).to_dict() for person in cards.people])

    @router.get(HEALTH)
    async def health() -> schemas.Health:
        """Says that the server is up, and which model it runs. It needs no token."""
        return schemas.Health(status="ok", model=model.id, classes=model.decider(**defaults).classes)

    return router


def _noting(person: Tenprint, problems: list[str]) -> Tenprint:
    message = " ".join(filter(None, [person.message, *problems]))
    return replace(person, person=as_uploaded(person.person), message=as_uploaded(message) or None)
