"""Describing files into an index, through the pool, in flat memory."""

import hashlib
import os
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from triradius.batch.inputs import Inputs
from triradius.batch.locking import sole_writer
from triradius.batch.prints import Job, map_prints
from triradius.batch.rows import holds_anything
from triradius.batch.stamps import state_of
from triradius.datasets.file_index import FileIndex
from triradius.datasets.owners import FileOwner
from triradius.errors import UsageError
from triradius.files import check_writable
from triradius.model.model import Model, Options, load_model
from triradius.pipeline import Input
from triradius.search import store
from triradius.search.describing import Description, describe, placed

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

#: A block is written once it has this many prints, or has waited this many seconds.
_BLOCK, _SECONDS = 1024, 1.0
#: Stands for paths that came as a stream, among those of an unfinished run.
_STREAM = "-"


@dataclass
class Build:
    """One run of indexing. After `run`, it holds what became of the files."""

    paths: Paths
    options: Options
    jobs: int | None = None
    scheduler: str | None = None
    progress: Callable[[str, int, int | None], object] = lambda *_: None
    warn: Callable[[str], object] = warnings.warn

    #: This run's prints by status, with None for the described; and the files that were up to date.
    statuses: Counter[str | None] = field(default_factory=Counter)
    skipped: int = 0

    def run(self, output: Path, model: Model | None, *, add: bool, overwrite: bool) -> Inputs:
        """Make an index, `add` to one or `overwrite` one. An old one is replaced only by a whole new one."""
        if add and overwrite:
            raise UsageError("Give --add or --overwrite, not both.")
        check_writable(output)
        output = output.resolve() if output.is_symlink() else output
        if output.exists() and not output.is_file():
            raise UsageError(f"{output} is not a file; give the name of a file for the index.")
        paths = [self.paths] if isinstance(self.paths, str | os.PathLike) else self.paths
        inputs, wanted = (
            Inputs(paths, self.warn, raw=self.options.get("raw"), outputs=[output]),
            _absolute(paths),
        )
        with sole_writer(output):
            exists = holds_anything(output)
            if exists and not (add or overwrite):
                raise UsageError(f"{output} exists. Give --add to finish or extend it, or --overwrite.")
            target = output.with_name(f"{output.name}.partial") if exists and overwrite else output
            if is_new := not (exists and add):
                model = model or load_model()
                model.embedder  # noqa: B018  It raises if the model has none.
                store.create(target, model, wanted)
            try:
                self._extend(target, model, inputs, wanted)
                if target != output and self.statuses and not self.statuses[None]:
                    self.statuses.clear()
                    raise UsageError(f"No print could be described, so {output} was left as it was.")
            except BaseException as error:
                if self.statuses:
                    error.add_note(
                        f"The prints so far are in {target}; run again on it with --add to carry on."
                    )
                raise
            finally:
                if is_new and not self.statuses:
                    target.unlink()
            if self.statuses and target != output:
                store.forget_journal(output)
                target.replace(output)
        return inputs

    def _extend(self, path: Path, model: Model | None, inputs: Inputs, wanted: list[str]) -> None:
        contents = store.Contents(path, with_codes=False)
        if model is not None and model.sha256 != contents.model.sha256:
            raise UsageError(
                f"{path} was made with {contents.model.id}, and takes no other. Leave out --model."
            )
        pending: deque[tuple[str | None, list[int]]] = deque()
        changed = self._changed(contents, inputs, pending)
        batches = map_prints(Job(describe, self.options), changed, contents.model, self.jobs, self.scheduler)
        prints: list[tuple[str | None, Description]] = []
        replaced: list[int] = []
        with store.writing(path, contents.count) as writer, closing(batches):

            def write() -> None:
                nonlocal prints, replaced
                block, earlier, prints, replaced = prints, replaced, [], []
                if block:
                    writer.append(block, earlier)
                    self.statuses.update(own.listing.status for _, own in block)

            written, files = time.monotonic(), 0
            try:
                for pairs in batches:
                    if not files:
                        writer.set_unfinished(list(dict.fromkeys(contents.unfinished + wanted)))
                    for given, descriptions in pairs:
                        stamp, earlier = pending.popleft()
                        # Without a stamp, a file that could not be read is tried again by the next run.
                        stamp = None if any(own.listing.status == "error" for own in descriptions) else stamp
                        block = [(stamp, own) for own in placed(given, descriptions)]
                        prints += block
                        replaced += earlier
                    files += len(pairs)
                    # With nothing pending, the next path may be long in coming.
                    if len(prints) >= _BLOCK or not pending or time.monotonic() > written + _SECONDS:
                        write()
                        written = time.monotonic()
                    self.progress("Indexing", files + self.skipped, None)
            finally:
                write()
            done = set(wanted)
            writer.set_unfinished(
                [p for p in contents.unfinished if done.isdisjoint([p, *map(str, Path(p).parents)])]
            )

    def _changed(
        self, contents: store.Contents, inputs: Inputs, pending: deque[tuple[str | None, list[int]]]
    ) -> Iterator[Input]:
        """The files that the index lacks as they now are. `pending` gets each one's stamp and old prints."""
        known, met = FileIndex("number", "stamp"), FileIndex()
        known.add(
            (os.path.join(folder, str(listing.source)), number, stamp)  # noqa: PTH118
            for number, listing, folder, stamp in contents.each()
        )
        for path in inputs.found:
            if met.find(path):
                continue
            met.add([(path,)])
            given, earlier = inputs.of(path), known.find(path)
            stamp = self._stamp(path, given)
            # A file that has gone keeps its prints: its drive may only be unplugged.
            if earlier and all(old is not None and stamp in (old, None) for _, old in earlier):
                self.skipped += 1
            else:
                pending.append((stamp, [number for number, _ in earlier]))
                yield given

    def _stamp(self, path: str, given: Input) -> str | None:
        """Changes whenever a file's descriptions would: with it, its rows in a table, or how it is read."""
        if (state := state_of(path)) is None:
            return None
        rows = [row.cells for row in given.identify.rows] if isinstance(given.identify, FileOwner) else []
        reading = [self.options.get(name) for name in ("ppi", "mirrored", "raw")]
        return hashlib.blake2b(ascii((state, rows, reading)).encode(), digest_size=6).hexdigest()


def _absolute(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    if not isinstance(paths, Sequence):
        return [_STREAM]
    return [_STREAM if path == _STREAM else os.path.abspath(path) for path in paths]  # noqa: PTH100
