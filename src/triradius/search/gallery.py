"""A gallery of prints to shortlist from, as the library gives it."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from triradius.errors import UsageError
from triradius.model.model import Model, Options
from triradius.pipeline import Input, analyse
from triradius.reading.files import find_files
from triradius.reading.prints import Source
from triradius.search.describing import Description, Listing, describe, placed
from triradius.search.matches import Match, PersonMatch
from triradius.search.people import Holder, People, find_holders
from triradius.search.store import Contents
from triradius.search.vectors import Vectors

_Path = str | os.PathLike[str]

DEFAULT_TOP = 100
_EMPTY: dict[str, Any] = {
    "status": "refused",
    "reason": "empty_gallery",
    "message": "The index holds no print that could be described. Add some with `triradius index --add`.",
}


class Gallery:
    """An index, in memory. Make one with `build` or `open`. Threads may search it at once."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._loaded = _Loaded(path)

    @classmethod
    def build(
        cls,
        paths: _Path | Iterable[_Path],
        output: _Path,
        model: Model | None = None,
        *,
        overwrite: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Unpack[Options],
    ) -> "Gallery":
        """Index files and folders as `triradius index` does, on `jobs` processes or a Dask cluster."""
        from triradius.search.building import Build

        build = Build(paths, options, jobs, scheduler)
        build.run(Path(output), model, add=False, overwrite=overwrite)
        if not build.statuses:
            raise UsageError("No prints were found. Give image files, or folders that hold some.")
        return cls(Path(output))

    @classmethod
    def open(cls, path: _Path) -> "Gallery":
        """The index in a file. Raises `DataError` if it is damaged, and warns if it was left unfinished."""
        gallery = cls(Path(path))
        if gallery.caution:
            warnings.warn(gallery.caution, stacklevel=2)
        return gallery

    def add(
        self,
        paths: _Path | Iterable[_Path],
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Add the files that are new or have changed, to the file too. This also finishes a stopped build."""
        from triradius.search.building import Build

        if not self.path.is_file():
            raise UsageError(f"{self.path} has been moved or deleted. Open it where it is now.")
        Build(paths, options, jobs, scheduler).run(self.path, self.model, add=True, overwrite=False)
        self._loaded = _Loaded(self.path)

    def __len__(self) -> int:
        """The prints that a search can find."""
        return len(self._loaded.vectors)

    def __repr__(self) -> str:
        return f"<Gallery of {len(self):,} prints, by {self.model.id}>"

    @property
    def model(self) -> Model:
        """The model that described the gallery, and that must describe its probes."""
        return self._loaded.contents.model

    @property
    def undescribed(self) -> list[Listing]:
        """The prints that no search can find, each with its reason. Always give these to the matcher."""
        return undescribed_in(self._loaded.contents)

    @property
    def caution(self) -> str | None:
        """What to tell users if a run that was adding to the index did not reach its end."""
        return caution_about(self._loaded.contents)

    def search(
        self,
        sources: Source | Iterable[Source],
        top: int = DEFAULT_TOP,
        *,
        by_person: bool = False,
        **options: Unpack[Options],
    ) -> list[Any]:
        """The `top` candidates for each print in a path, folder, bytes, array or Pillow image, or in several.

        Gives `Match` rows, or with `by_person` `PersonMatch` rows, for which bytes, arrays and images are all
        taken to be of one person. It is a shortlist, not an identification.
        """
        check_top(top)
        probes = (
            probe
            for given in _inputs(sources, options.get("raw"))
            for probe in placed(given, [describe(own, True) for own in analyse(given, self.model, **options)])
        )
        return self.rank(probes, top, by_person=by_person)

    def rank(
        self, probes: Iterable[Description], top: int = DEFAULT_TOP, *, by_person: bool = False
    ) -> list[Any]:
        """As `search`, for probes that `describe` has already been run on, with this gallery's `model`."""
        return [row for rows in self.shortlists(probes, top, by_person) for row in rows]

    def shortlists(
        self, probes: Iterable[Description], top: int, by_person: bool
    ) -> Iterator[Sequence[Match | PersonMatch]]:
        """The rows of `rank`, for one probe or person at a time."""
        check_top(top)
        loaded = self._loaded
        if not by_person:
            yield from (loaded.matches(probe, top) for probe in probes)
            return
        gathered = list(probes)
        holders, numbers = find_holders(probe.listing for probe in gathered)
        prints: list[list[Description]] = [[] for _ in holders]
        for number, probe in zip(numbers, gathered, strict=True):
            prints[number].append(probe)
        for holder, own in zip(holders, prints, strict=True):
            yield loaded.person_matches(holder, own, top)


class _Loaded:
    """One state of an index. `add` swaps it whole, so a search under way keeps to the one it began on."""

    def __init__(self, path: Path) -> None:
        self.contents = Contents(path)
        self.vectors = Vectors(self.contents.codes)

    def matches(self, probe: Description, top: int) -> list[Match]:
        listing = probe.listing
        about: dict[str, Any] = {"source": listing.source, "index": listing.index, "part": listing.part}
        if probe.codes is None or not len(self.vectors):
            return [Match(**about, **(_why(listing) if probe.codes is None else _EMPTY))]
        rows, scores = self.vectors.nearest(probe.codes, top)
        found = map(self.contents.listing, self.contents.described[rows].tolist())
        return [
            Match(
                **about,
                rank=rank,
                score=min(round(score, 4), 1.0),
                match_source=match.source,
                match_index=match.index,
                match_part=match.part,
                match_person=match.person,
                match_finger=match.finger,
            )
            for rank, (match, score) in enumerate(zip(found, scores.tolist(), strict=True), 1)
        ]

    def person_matches(self, holder: Holder, probes: list[Description], top: int) -> list[PersonMatch]:
        about: dict[str, Any] = {"person": holder.name, "source": holder.source}
        if all(probe.codes is None for probe in probes):
            return [PersonMatch(**about, **_why(probes[0].listing))]
        if not len(self.vectors):
            return [PersonMatch(**about, **_EMPTY)]
        holders, people = self._people
        evidence, shared = people.weigh(probes, top)
        return [
            PersonMatch(
                **about,
                rank=rank,
                score=round(float(evidence[number]), 2),
                match_person=holders[number].name,
                match_source=holders[number].source,
                fingers=int(shared[number]),
            )
            for rank, number in enumerate(np.argsort(-evidence, kind="stable")[:top].tolist(), 1)
        ]

    @cached_property
    def _people(self) -> tuple[list[Holder], People]:
        """Those whose prints are all undescribed are people too: nothing speaks against them."""
        fingers, described = [], []

        def listings() -> Iterator[Listing]:
            for _, listing, _, _ in self.contents.each():
                described.append(listing.status is None)
                if described[-1]:
                    fingers.append(listing.finger)
                yield listing

        holders, owners = find_holders(listings())
        return holders, People(self.vectors, owners[described], fingers, len(holders))


def check_top(top: int) -> None:
    if not isinstance(top, Integral) or isinstance(top, bool) or top < 1:
        raise UsageError(f"The number of candidates must be a whole number, 1 or more; got {top!r}.")


def undescribed_in(contents: Contents) -> list[Listing]:
    return [contents.listing(number) for number in contents.undescribed.tolist()]


def caution_about(contents: Contents) -> str | None:
    if not contents.unfinished:
        return None
    first, *others = ["a stream of paths" if path == "-" else path for path in contents.unfinished]
    return (
        f"Indexing {first}{' and more' if others else ''} has not finished, so prints may be missing from "
        "every shortlist. Run `triradius index` on the same paths with --add."
    )


def _why(listing: Listing) -> dict[str, Any]:
    return {"status": listing.status, "reason": listing.reason, "message": listing.message}


def _inputs(sources: Any, raw: object) -> Iterator[Input]:
    """Paths are searched and given their people as the command does."""
    from triradius.batch.inputs import Inputs

    is_one = isinstance(sources, str | bytes | bytearray | memoryview | np.ndarray)
    sources = list(sources) if isinstance(sources, Iterable) and not is_one else [sources]
    inputs = Inputs([source for source in sources if isinstance(source, str | os.PathLike)])
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield from map(inputs.of, find_files([source], raw=bool(raw)))
        else:
            yield Input(source)
