"""The route that shortlists a gallery, for a server that was given an index."""

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from triradius.batch.prints import Job
from triradius.model.model import Options
from triradius.pipeline import Input
from triradius.reading import check_ppi
from triradius.search.describing import Description, describe, placed
from triradius.search.gallery import Gallery
from triradius.search.matches import Match, PersonMatch
from triradius.web import schemas
from triradius.web.api import owners_of, upload_route
from triradius.web.limits import uploads
from triradius.web.naming import as_uploaded
from triradius.web.workers import Workers


def search_routes(gallery: Gallery, defaults: Options, workers: Workers) -> APIRouter:
    """`workers` hold the index's own model."""
    router = APIRouter()
    headers = {"Triradius-Undescribed": str(len(gallery.undescribed))}
    if gallery.caution:
        headers["Triradius-Unfinished-Index"] = "true"

    @upload_route(router, "search", schemas.AskedToSearch, Match | PersonMatch)
    async def search(request: Request) -> Response:
        """A row for each probe and candidate, as `triradius search` gives. This is a shortlist, not an
        identification. A refused probe has one row, with its `reason`. The header `Triradius-Undescribed`
        counts the gallery's prints that no shortlist can hold."""
        asked = schemas.AskedToSearch.model_validate(dict(request.query_params))
        options = asked.options(defaults) | {"error_rate": None}
        check_ppi(options.get("ppi"))
        job, probes = Job(partial(describe, probe=True), options), list[Description]()
        async with uploads(request, asked.name) as files:
            for upload, owner in zip(files, owners_of(files), strict=True):
                found = placed(Input(b"", owner), await workers.run_upload(job, upload.file, identify=owner))
                probes += [own._replace(listing=own.listing._replace(source=upload.name)) for own in found]
        matches = await run_in_threadpool(gallery.rank, probes, asked.top, by_person=asked.by_person)
        rows = [match.to_dict() for match in matches]
        for row in rows if asked.by_person else ():
            row["person"] = row["person"] and as_uploaded(row["person"])
        return JSONResponse(rows, headers=headers)

    return router
