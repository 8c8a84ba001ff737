"""The `triradius` command. Each verb is a module of this package with a Typer function `command`.

A `command` returns its exit code, or None for 0. Only the verb that was asked for is imported.
"""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from triradius.batch.worker import start_early
from triradius.cli.console import say
from triradius.errors import TriradiusError

VERBS = {
    "classify": "Give each print a class, a confidence and the classes to search.",
    "explain": "Draw the ridge flow, cores and deltas behind a class.",
    "tenprint": "Give each person's ten fingers their Henry codes and indices.",
    "index": "Describe a gallery's prints, so that search can shortlist them.",
    "search": "Shortlist a gallery for each print or person, before a matcher.",
    "serve": "Run the review app and the HTTP API.",
    "evaluate": "Score a model, or cross-validate a recipe, on labelled prints.",
    "calibrate": "Refit a model's confidence and candidates to your own prints.",
    "train": "Train a model from labelled prints.",
    "cluster": "Group prints by pattern, without labels.",
    "synth": "Make synthetic prints with known classes.",
    "info": "Describe a model file.",
}
_TRAINING_VERBS = ("train", "evaluate", "cluster")

WRONG_CALL = 2
# What a shell reports for a program ended by SIGINT and by SIGPIPE.
INTERRUPTED = 130
READER_GONE = 141

_OVERVIEW = """Sort fingerprint images into the Henry classes.

Rows go to stdout, and progress and messages to stderr. The exit code is 0 when every file was read,
1 when some were not, and 2 when the call was wrong or could not be finished.
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    if hasattr(sys.stdout, "reconfigure"):
        # A file's name need not be text that the terminal's encoding can hold.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _exit_code(_dispatch, arguments)
    except SystemExit as stop:
        return int(stop.code or 0)


def _dispatch(arguments: Sequence[str] | None) -> None:
    asked = (sys.argv[1:] if arguments is None else arguments)[:1]
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        # Typer's tracebacks can show local variables, and those hold prints.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(help=_OVERVIEW)(_root)
    for verb, summary in VERBS.items():
        if verb in asked:
            app.command(verb)(_exiting(_load(verb, own_process=arguments is None)))
        elif not set(asked) & set(VERBS):
            app.command(verb, short_help=summary)(_misplaced)
    app(None if arguments is None else list(arguments), prog_name="triradius")


def _load(verb: str, own_process: bool) -> Callable[..., int | None]:
    """Import a verb. Most of the time for one print goes here, so a process of our own is tuned for it."""
    if own_process:
        if verb not in _TRAINING_VERBS:
            # NumPy and OpenCV each start BLAS threads that spin, though the work is shared by process.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if verb == "classify":
            start_early()
        # Imports make no garbage, yet the collector would search them again and again, and at exit.
        gc.disable()
    command: Callable[..., int | None] = import_module(f"{__name__}.{verb}").command
    if own_process:
        gc.freeze()
        gc.enable()
    return command


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"triradius {version('triradius')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


def _misplaced() -> None:
    raise typer.BadParameter("the verb must come first.")


def _exiting(command: Callable[..., int | None]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: Any) -> None:
        raise typer.Exit(_exit_code(command, **options))

    return run


def _exit_code(step: Callable[..., int | None], *arguments: Any, **options: Any) -> int:
    """Run `step`, and turn whatever a user can put right into one line."""
    try:
        code = step(*arguments, **options)
        sys.stdout.flush()
        return code or 0
    except BrokenPipeError:
        _drop_stdout()
        return READER_GONE
    except KeyboardInterrupt as stop:
        say(" ".join(["Interrupted.", *getattr(stop, "__notes__", ())]))
        return INTERRUPTED
    except (TriradiusError, OSError, MemoryError) as error:
        say(" ".join(["Error:", _describe(error), *getattr(error, "__notes__", ())]))
        try:
            sys.stdout.flush()
        except OSError:
            _drop_stdout()
        return WRONG_CALL


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def _drop_stdout() -> None:
    """Python flushes stdout as it exits, which would fail again, loudly."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
