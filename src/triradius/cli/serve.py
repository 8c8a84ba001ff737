"""`triradius serve`: the review app and the HTTP API."""

from pathlib import Path
from typing import Annotated

import typer

from triradius.cli import options as shared
from triradius.cli.console import say
from triradius.errors import needs_extra
from triradius.model.model import Options, load_model


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Prints to review. It is only read.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="0 takes any.  [default: the first free from 8000]"),
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(
            metavar="SECRET",
            envvar="TRIRADIUS_TOKEN",
            help="What every request must carry. Prefer the variable: other users can see a command line.",
        ),
    ] = None,
    store: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Where decisions and dropped files are kept.  [default: in your own data folder]",
        ),
    ] = None,
    index: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An index from `triradius index`, for POST /api/search."),
    ] = None,
    api_only: Annotated[
        bool, typer.Option("--api-only", help="Leave out the review app, and store nothing.")
    ] = False,
    model: shared.ModelFile = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    raw: shared.Raw = None,
    error_rate: shared.ErrorRate = None,
    jobs: shared.Jobs = None,
    max_upload: Annotated[int, typer.Option(metavar="MB", min=1, help="A larger upload gets 413.")] = 100,
    max_requests: Annotated[
        int, typer.Option(metavar="N", min=1, help="Uploads in hand at once; any more get 503.")
    ] = 64,
) -> None:
    """Review doubtful prints in a browser, and classify prints over HTTP."""
    with needs_extra("web"):
        import python_multipart  # noqa: F401  Starlette would miss it only at the first form.

        from triradius.web.server import Settings, serve

    settings = Settings(
        folder=folder,
        host=host,
        port=port,
        token=token,
        store=store,
        index=index,
        api_only=api_only,
        jobs=jobs,
        max_upload=max_upload,
        max_requests=max_requests,
    )
    options = Options(ppi=ppi, mirrored=mirrored, raw=raw, error_rate=error_rate)
    serve(load_model(model), options, settings, say)
