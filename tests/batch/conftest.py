import os
import subprocess
import sys

import pytest
from PIL import Image

from triradius.cli import main

# Stands in for a native decoder that crashes on any file with "crash" in its name, in every process.
_CRASHING_DECODER = """
import os, sys

def hook(event, arguments):
    if event == "open" and "crash" in os.path.basename(str(arguments[0])):
        os._exit(139)

sys.addaudithook(hook)
"""


@pytest.fixture
def gallery(tmp_path, monkeypatch, examples):
    """The working folder holds `prints`: four one-print files, an empty one, and a file of three prints."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "prints"
    folder.mkdir()
    images = [Image.open(path).reduce(2) for path in sorted(examples.glob("*.png"))[:4]]
    images[0].save(folder / "c.tif", save_all=True, append_images=images[1:3])
    for name, image in zip("abdf", images, strict=True):
        image.save(folder / f"{name}.png", compress_level=1)
    (folder / "e.png").touch()
    return folder


@pytest.fixture
def classify(capsys):
    """Runs the verb in this process, and gives its exit code, stdout and stderr."""

    def run(*arguments):
        code = main(["classify", *map(str, arguments)])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def crashing_env(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(_CRASHING_DECODER)
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}


@pytest.fixture
def start():
    """Starts the verb as a process, with pipes, which ends with the test."""
    started = []

    def run(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "triradius", "classify", *map(str, arguments)]
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()
