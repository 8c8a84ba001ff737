import csv
import io
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import nistitl
import pytest
from PIL import Image

from triradius import load_model
from triradius.patterns import PATTERNS

# Stands in for a native decoder that crashes on one file and hangs on another, in every process.
_FAULTY_DECODER = """
import os, signal, time
from triradius.reading import formats
from triradius.batch import worker
from triradius.web import limits

def records(data, *rest, real=formats.records, **options):
    if data.endswith(b"CRASH"):
        os.kill(os.getpid(), signal.SIGSEGV)
    if data.endswith(b"HANG"):
        time.sleep(60)
    return real(data, *rest, **options)

formats.records, limits.STALL = records, 1.0
worker.PATIENCE = float(os.environ.get("PATIENCE", worker.PATIENCE))
"""


class Server(httpx.Client):
    """`triradius serve` on loopback, as a process, and a client for it."""

    def __init__(self, home, *arguments, port=0, **environment):
        self.log = home / f"serve-{time.monotonic_ns()}.log"
        own = {"XDG_DATA_HOME": str(home), "LOCALAPPDATA": str(home), "TRIRADIUS_TOKEN": ""}
        command = ["serve", "--host", "127.0.0.1", "--port", port, "--jobs", 1, *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "triradius", *map(str, command)],
                stdout=log,
                stderr=log,
                env=os.environ | own | environment,
            )
        while not (address := re.search(r"http://127.0.0.1:(\d+)/", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.02)
        self.url, self.port = address[0], int(address[1])
        super().__init__(base_url=self.url, timeout=60, trust_env=False)

    def kill(self):
        self.close()
        self.process.kill()
        self.process.wait()

    def prints(self):
        """The page's row for every print, once the scan has ended."""
        while (news := self.get("/review/prints").json())["about"]["progress"]:
            time.sleep(0.02)
        return news["prints"]

    def verdicts(self):
        return {row["name"]: row["verdict"] for row in self.prints()}

    def id_of(self, name):
        return next(row["id"] for row in self.prints() if row["name"] == name)

    def decide(self, name, verdict=None, **details):
        change = {"id": self.id_of(name), **({"verdict": verdict} if verdict else {}), **details}
        return self.post("/review/decisions", json=change).raise_for_status().json()

    def decided(self):
        return {name: verdict for name, verdict in self.verdicts().items() if verdict}

    def export(self, rows="reviewed"):
        text = self.get("/review/labels.csv", params={"rows": rows}).raise_for_status().text
        return list(csv.DictReader(io.StringIO(text)))

    def drop(self, name, data):
        return self.post("/review/files", params={"name": name}, content=data).raise_for_status().json()

    def rescan(self):
        self.post("/review/scan").raise_for_status()
        self.prints()


def _starter(home):
    with ExitStack() as stack:

        def start(*arguments, **options):
            server = Server(home, *arguments, **options)
            stack.callback(server.kill)
            return server

        start.home = home
        yield start


@pytest.fixture
def serve(tmp_path_factory):
    """Starts servers that share a home folder of their own, and end with the test."""
    yield from _starter(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def serve_for_module(tmp_path_factory):
    yield from _starter(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def _shared(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared") / "intake"
    folder.mkdir()
    server = serve_for_module(folder)
    server.folder = folder
    return server


@pytest.fixture
def reviewing(_shared):
    """Gives a server whose folder holds just these files, all undecided. It is quicker than a new one."""

    def fill(files):
        while _shared.post("/review/undo").is_success:
            pass
        files_here = _shared.prints() + _shared.get("/review/prints").json()["about"]["dropped_tables"]
        for dropped in {each["dropped"] for each in files_here} - {None}:
            _shared.post("/review/remove", json={"dropped": dropped}).raise_for_status()
        shutil.rmtree(_shared.folder)
        _shared.folder.mkdir()
        for name, data in files.items():
            (_shared.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (_shared.folder / name).write_bytes(data)
        _shared.rescan()
        return _shared

    return fill


@pytest.fixture(scope="session")
def faulty_decoder(tmp_path_factory):
    """The environment of a server whose decoder crashes on files that end in CRASH, and hangs on HANG."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(_FAULTY_DECODER)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}


@pytest.fixture(scope="session")
def pngs(examples):
    return {pattern: (examples / f"{pattern}.png").read_bytes() for pattern in PATTERNS}


@pytest.fixture(scope="session")
def blank():
    """A PNG that is refused."""
    file = io.BytesIO()
    Image.new("L", (300, 300), 255).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def folder(tmp_path, examples, blank):
    """A print of each class, a blank image and an empty file."""
    folder = tmp_path / "prints"
    folder.mkdir()
    for pattern in PATTERNS:
        shutil.copy(examples / f"{pattern}.png", folder)
    (folder / "blank.png").write_bytes(blank)
    (folder / "empty.wsq").touch()
    return folder


@pytest.fixture(scope="session")
def other_model(tmp_path_factory):
    """The bundled network under another id: the added bytes are an ONNX doc string."""
    path = tmp_path_factory.mktemp("model") / "other.onnx"
    path.write_bytes(load_model().data + b"\x32\x01x")
    return path


@pytest.fixture(scope="session")
def card(pngs):
    """An ANSI/NIST card of ten whorls."""
    message = nistitl.Message()
    message.TOT = "TEST"
    for finger in range(1, 11):
        record = nistitl.AsciiRecord(14)
        for tag, value in {3: 1, 6: 512, 7: 512, 8: 1, 9: 500, 10: 500, 11: "PNG", 12: 8, 13: finger}.items():
            record += nistitl.Field(14, tag, value)
        record += nistitl.BinaryField(14, 999, pngs["whorl"])
        record.IDC = finger
        message += record
    return message.NIST


@pytest.fixture(scope="session")
def slap(pngs):
    """A PNG of four fingers side by side."""
    page, file = Image.new("L", (2000, 1000), 255), io.BytesIO()
    for left, top, pattern in zip((0, 490, 980, 1470), (250, 60, 150, 400), PATTERNS[1:], strict=True):
        finger = Image.open(io.BytesIO(pngs[pattern])).convert("L").point(lambda grey: min(255, grey * 1.3))
        page.paste(finger, (left, top))
    page.save(file, "PNG", compress_level=1, dpi=(500, 500))
    return file.getvalue()
