"""Any verb through the API, the command and HTTP, on any input and number of files, on one core."""

import http.client
import shutil
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
from bench import COMMAND, Bench, against, on_cores, per_item, run, running, span, table, timed
from galleries import KINDS, decode

from triradius import Gallery
from triradius.model.model import Model
from triradius.reading.files import find_files

#: These take any prints. The others need distinct, labelled ones, which `synth` makes.
_OF_FILES = ("classify", "explain", "tenprint", "index", "search")
VERBS = (*_OF_FILES, "info", "synth", "evaluate", "calibrate", "cluster", "train")
_ROUTES = {
    "classify": "classify",
    "explain": "explain?format=png",
    "tenprint": "tenprint?name=ann",
    "search": "search",
}
_INTERFACES = ("API", "Command", "HTTP")

Call = Callable[[Path, int], object]


def inputs(bench: Bench) -> None:
    """What each further file costs `classify`, without start-up."""
    with _interfaces(bench) as calls:

        def row(kind: str) -> list[str]:
            bare = bench.decoding(kind, 0.2)
            return [kind, span(bare), *(_marginal(bench, call, kind, bare) for call in calls("classify"))]

        table(["Each further file", "Bare decode", *_INTERFACES], map(row, KINDS))


def counts(bench: Bench) -> None:
    _whole_calls(bench, [("classify", "png-512", count) for count in (1, bench.scaled(1000))])


def verbs(bench: Bench) -> None:
    """Every other verb but `train`, which takes minutes."""
    cases = [(verb, "png-512", bench.scaled(64)) for verb in ("explain", "index", "search")]
    cases += [("tenprint", kind, bench.scaled(4)) for kind in ("an2k", "card-jpeg")] + [("info", "", 1)]
    _whole_calls(bench, cases + [(verb, "", bench.scaled(50)) for verb in VERBS[6:-1]])


def chosen(bench: Bench) -> None:
    """The grid of --verbs, --inputs and --counts."""
    asked = bench.arguments
    _whole_calls(
        bench,
        [
            (verb, kind, count)
            for verb in asked.verbs
            for kind in (asked.inputs if verb in _OF_FILES else [""])
            for count in asked.counts
        ],
    )


def _marginal(bench: Bench, call: Call, kind: str, bare: float) -> str:
    count = bench.scaled(0.8 / (bare + 0.001))
    one, many = bench.galleries.folder(kind, 1), bench.galleries.folder(kind, count + 1)
    start_up = min(timed(call, one, 1) for _ in range(2))
    return against((timed(call, many, count + 1) - start_up) / count, bare)


def _whole_calls(bench: Bench, cases: list[tuple[str, str, int]]) -> None:
    """The command's time includes its start-up; the API and the server have been called once before."""
    with _interfaces(bench) as calls:

        def row(verb: str, kind: str, count: int) -> list[str]:
            if verb == "info":
                return [
                    verb,
                    "-",
                    "-",
                    *(span(timed(call, Path(), 1)) if call else "-" for call in calls(verb)),
                ]
            folder = bench.galleries.folder(kind, count) if kind else bench.scratch / f"synthetic-{count}"
            api, *others = calls(verb)
            if kind:
                api(bench.galleries.folder(kind, 1), 1)
            elif verb != "synth" and not folder.exists():
                calls("synth")[1](folder, count)
            times = [call and timed(call, folder, count) for call in (api, *others)]
            bare = count * per_item(decode, [Path(file) for file in find_files([folder])][:16], 0.2)
            cells = (against(seconds, bare) if seconds else "-" for seconds in times)
            return [verb, f"{kind or 'synthetic'} × {count:,}", span(bare), *cells]

        table(["Verb", "Files", "Bare decode", *_INTERFACES], (row(*case) for case in cases))


@contextmanager
def _interfaces(bench: Bench) -> Iterator[Callable[[str], list[Call | None]]]:
    with on_cores(1), _server(bench) as port:
        for verb, route in _ROUTES.items():
            _post(port, route, bench.galleries.folder("an2k" if verb == "tenprint" else "png-512", 1), 1)
        yield lambda verb: [
            _api(bench, verb),
            partial(_command, bench, verb),
            partial(_post, port, _ROUTES[verb]) if verb in _ROUTES else None,
        ]


def _api(bench: Bench, verb: str) -> Call:
    """Imports happen here, outside the timing."""
    model = bench.model
    if verb == "classify":
        return lambda folder, _: deque(model.classify_many(find_files([folder])), 0)
    if verb == "explain":
        from triradius.render.overlay_picture import explain

        picture = bench.scratch / "picture.png"
        return lambda folder, _: [
            explain(file, model, index=0).save(picture) for file in find_files([folder])
        ]
    if verb == "tenprint":
        from triradius.tenprint.gathering import tenprints

        return lambda folder, _: tenprints(folder, model, jobs=1)
    if verb == "index":
        return lambda folder, _: Gallery.build(
            folder, bench.scratch / "made.index", model, overwrite=True, jobs=1
        )
    if verb == "search":
        gallery = Gallery.open(bench.index)
        return lambda folder, _: gallery.search(folder)
    if verb == "info":
        return lambda *_: Model(model.data).manifest.to_json()
    if verb == "synth":
        from triradius.patterns import PATTERNS
        from triradius.synthesis import synthesize

        return lambda _, count: deque(
            (synthesize(PATTERNS[n % 5], np.random.default_rng(n)) for n in range(count)), 0
        )
    if verb == "evaluate":
        from triradius.evaluation.scoring import evaluate

        return lambda folder, _: evaluate(folder, model, jobs=1)
    if verb == "calibrate":
        from triradius.training.calibrating import calibrate

        return lambda folder, _: calibrate(folder, model, jobs=1)
    if verb == "cluster":
        from triradius.clustering.grouping import cluster_prints

        return lambda folder, _: cluster_prints(folder, jobs=1)
    from triradius.training.corpus import gather
    from triradius.training.pipeline import train
    from triradius.training.recipes import load_recipe

    recipe = load_recipe("default")
    return lambda folder, _: train(recipe, gather(recipe, [folder], jobs=1), jobs=1)


def _command(bench: Bench, verb: str, folder: Path, count: int) -> None:
    output = bench.scratch / "output"
    shutil.rmtree(folder if verb == "synth" else output, ignore_errors=True)
    saved = ["--output", bench.scratch / "made.onnx", "--overwrite"]
    arguments = {
        "info": bench.model_option[1:],
        "synth": ["--output", folder, "--count", count],
        "train": [folder, "--recipe=default", *saved],
        "classify": [folder, "--format=csv", *bench.model_option],
        "explain": [folder, "--output", output, *bench.model_option],
        "index": [folder, *saved, *bench.model_option],
        "search": [bench.index, folder, "--format=csv"],
        "calibrate": [folder, *saved, *bench.model_option],
    }
    run([*COMMAND, verb, *arguments.get(verb, [folder, *bench.model_option])])


@contextmanager
def _server(bench: Bench) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with running(
        *COMMAND, "serve", "--api-only", "--index", bench.index, "--port", port, *bench.model_option
    ) as server:
        while True:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            if server.poll() is not None:
                raise SystemExit("triradius serve did not start.")
            time.sleep(0.1)
        yield port


def _post(port: int, route: str, folder: Path, _count: int) -> None:
    """One client, one request after another, on a kept connection."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for file in find_files([folder]):
        connection.request("POST", f"/api/{route}", Path(file).read_bytes())
        response = connection.getresponse()
        assert response.read() and response.status == 200, response.status
    connection.close()
