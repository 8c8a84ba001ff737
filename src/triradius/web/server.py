"""Starting and stopping the server."""

import logging
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from triradius.batch.parallel import count_cores
from triradius.errors import UsageError
from triradius.model.model import Model, Options
from triradius.patterns import WHORL
from triradius.search.gallery import Gallery
from triradius.web.access import check_exposure, is_loopback
from triradius.web.app import create_app
from triradius.web.review.places import Places
from triradius.web.review.session import Review
from triradius.web.search import search_routes
from triradius.web.workers import Workers

_DEFAULT_PORTS = range(8000, 8020)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The options of `triradius serve`, by their names."""

    folder: Path | None
    host: str
    port: int | None
    token: str | None
    store: Path | None
    index: Path | None
    api_only: bool
    jobs: int | None
    max_upload: int
    max_requests: int


def serve(model: Model, options: Options, settings: Settings, say: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    check_exposure(settings.host, settings.token)
    model.decider(**options)
    reviews = not settings.api_only and WHORL in model.classes
    if not reviews and (settings.folder or settings.store):
        cause = "--api-only leaves out" if settings.api_only else "Only a model of patterns has"
        raise UsageError(f"{cause} the review app, so give neither a FOLDER nor --store.")
    jobs = settings.jobs or count_cores()
    gallery = Gallery.open(settings.index) if settings.index else None

    with ExitStack() as stack:
        workers = stack.enter_context(closing(Workers(model, jobs)))
        search = None
        if gallery is not None:
            own = (
                workers
                if gallery.model.id == model.id
                else stack.enter_context(closing(Workers(gallery.model, jobs)))
            )
            search = search_routes(gallery, options, own)
        listener = stack.enter_context(_listen(settings.host, settings.port))
        review = None
        if reviews:
            places = Places.prepare(settings.folder, settings.store)
            review = stack.enter_context(closing(Review(places, model, options, workers, jobs)))
            review.scanner.start()
        app = create_app(
            model,
            options,
            workers,
            review,
            search,
            token=settings.token,
            max_upload=settings.max_upload,
            max_requests=settings.max_requests,
        )
        config = uvicorn.Config(
            app,
            # No access log: an address can hold a file's name.
            access_log=False,
            log_level="error",
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        # The form parser's complaints can quote an upload.
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
        for line in _greeting(listener, review, gallery, settings):
            say(line)
        # Uvicorn passes the signal on once it has stopped; the database must still be closed after that.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    """Without a port, the first free one from 8000."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in _DEFAULT_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=1024)
        except (OSError, TypeError) as error:
            cause = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        else:
            # Connections inherit this. Without it, a reply's body can wait 40 ms behind its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise UsageError(f"Cannot listen on {host}, port {candidate}: {cause}. Give another --host or --port.")


def _greeting(
    listener: socket.socket, review: Review | None, gallery: Gallery | None, settings: Settings
) -> list[str]:
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    lines = [f"Triradius is at {address} (the API is described at /docs). Ctrl-C stops it."]
    if review is None:
        lines.append("This is the API alone. It stores nothing.")
    else:
        if review.places.folder:
            lines.append(f"Reviewing {review.places.folder}, which is only read.")
        lines.append(
            f"Decisions and copies of dropped files are kept in {review.places.store} until you delete it."
        )
    if gallery is not None:
        lines.append(f"POST /api/search shortlists the {len(gallery):,} prints of {settings.index}.")
        if gallery.caution:
            lines.append(f"Warning: {gallery.caution}")
    if settings.token:
        lines.append("Requests need the token. In a browser, give it as the password, with any user name.")
    if not is_loopback(settings.host):
        lines.append("Traffic is not encrypted. Across a network, use an HTTPS proxy or an SSH tunnel.")
    return lines
