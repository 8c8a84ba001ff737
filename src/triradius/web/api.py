"""The HTTP API for other systems. It stores nothing."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from triradius.batch.prints import Job
from triradius.datasets.owners import FileOwner
from triradius.decision.prediction import Prediction
from triradius.model.model import Model, Options
from triradius.reading import check_ppi
from triradius.web import schemas, tasks
from triradius.web.access import HEALTH
from triradius.web.limits import Upload, uploads
from triradius.web.workers import Workers


def api_routes(model: Model, defaults: Options, workers: Workers) -> APIRouter:
    router = APIRouter()

    def checked(asked: schemas.Asked) -> Options:
        options = asked.options(defaults)
        model.decider(**options)
        check_ppi(options.get("ppi"))
        return options

    @router.post(
        "/api/classify",
        response_model=list[Prediction],
        responses=schemas.PROBLEMS,
        openapi_extra=schemas.upload_with(schemas.Asked),
    )
    async def classify(request: Request) -> Response:
        """One row for each print, as `triradius classify` gives. An unreadable file is a row with the
        status `error`."""
        asked = schemas.Asked.model_validate(dict(request.query_params))
        options, rows = checked(asked), []
        async with uploads(request, asked.name) as files:
            for upload in files:
                identify = FileOwner(upload.name or "", exists=lambda _: False)
                found = await workers.run(Job(tasks.answer, options), upload.file, identify=identify)
                rows += [row.to_dict() | {"source": upload.name} for row, _ in found]
        return JSONResponse(rows)

    @router.post(
        "/api/explain",
        response_model=list[schemas.Explanation],
        responses={200: schemas.PNG, **schemas.PROBLEMS},
        openapi_extra=schemas.upload_with(schemas.AskedToExplain),
    )
    async def explain(request: Request) -> Response:
        """Each print's row with its cores, deltas and ridge counts; or a picture of one print."""
        asked = schemas.AskedToExplain.model_validate(dict(request.query_params))
        options = checked(asked)
        rows: list[dict[str, Any]] = []
        async with uploads(request, asked.name) as files:
            if asked.format == "png":
                return await picture(files, asked.index, options)
            for upload in files:
                found = await workers.run(Job(tasks.explained, options), upload.file)
                rows += [row | {"source": upload.name} for row in found]
        return JSONResponse(rows)

    async def picture(files: list[Upload], index: int, options: Options) -> Response:
        if len(files) > 1:
            raise HTTPException(422, "A picture shows one print: send one file.")
        [drawn] = await workers.run(Job(tasks.draw, options), files[0].file, indices=[index])
        if not isinstance(drawn, bytes):
            raise HTTPException(422, drawn.message)
        return Response(drawn, media_type="image/png")

    @router.get(HEALTH)
    async def health() -> schemas.Health:
        """Says that the server is up, and which model it runs. It needs no token."""
        return schemas.Health(status="ok", model=model.id, classes=model.decider(**defaults).classes)

    return router
