import errno
import io
import json
import re
import sys
from importlib.metadata import version

import pytest

from triradius.cli import VERBS, console, info, main
from triradius.model.model import load_model


def test_help_lists_the_ten_verbs(capsys):
    assert main(["--help"]) == 0
    assert re.findall(r"^  (\w+)  ", capsys.readouterr().out, re.MULTILINE) == list(VERBS)
    assert len(VERBS) == 12


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(verb, capsys):
    assert main([verb, "--help"]) == 0
    assert f"triradius {verb}" in capsys.readouterr().out


def test_version(capsys):
    assert (main(["--version"]), capsys.readouterr().out) == (0, f"triradius {version('triradius')}\n")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("clasify", "Did you mean 'classify'"),
        ("classify", "PATH"),
        ("classify x --ppi nan", "resolution"),
        ("classify x --classes 2", "5 or 4 or 3"),
        ("classify x --error-rate 2", "error rate"),
        ("classify x --fuzzy 1,2,3", "thresholds"),
        ("classify x --fuzzy 0.5 --error-rate 0.1", "not both"),
        ("classify x --jobs 0", "--jobs"),
        ("classify x --resume", "--output"),
        ("classify x --by-person", "sex model"),
        ("classify x -o no/such.csv", "does not exist"),
        ("info \x1b[31m[red].onnx", "\\x1b[31m[red].onnx"),
    ],
)
def test_a_wrong_call_names_its_cause_and_exits_2(call, cause, capsys):
    assert main(call.split()) == 2
    out, err = capsys.readouterr()
    assert (out, cause in err) == ("", True)


def test_a_system_error_is_one_line(monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device", "a\nb")

    monkeypatch.setattr(info, "load_model", full)
    assert (main(["info"]), capsys.readouterr().err) == (2, "Error: a\\nb: No space left on device.\n")


def test_info_gives_the_manifest_for_people_and_for_programs(capsys):
    model = load_model()
    assert main(["info"]) == 0
    table = capsys.readouterr().out
    assert model.sha256 in table and " ".join(model.classes) in table and len(table) < 10_000
    assert main(["info", "--format", "jsonl"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= json.loads(model.manifest.to_json()).items()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal_and_never_on_stdout(terminal, monkeypatch, capsys):
    class Screen(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr(console, "_PATIENCE", 0)
    with console.progress() as report:
        report("Reading", 1, None)
        report("[/bold] fold", 3, 7)
        print("a row")
    assert capsys.readouterr().out == "a row\n"
    assert ("[/bold] fold" in sys.stderr.getvalue()) == terminal
