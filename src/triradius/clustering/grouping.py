"""From files to clusters: gather, embed, vote, reject."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from triradius.clustering.gathering import UNUSABLE, gather
from triradius.clustering.placements import REJECTIONS, Placement
from triradius.errors import DataError, UsageError, needs_extra
from triradius.evaluation.trials import Progress, ignore
from triradius.reading import check_ppi, read_print
from triradius.reading.files import find_files
from triradius.reading.prints import Print, Unreadable

with needs_extra("train"):
    from triradius.clustering.methods import Method, choose_method
    from triradius.clustering.vote import NONE, Vote, hold_vote

MOST_CLUSTERS = 50


@dataclass(frozen=True, eq=False)
class Grouping:
    """The clusters of some distinct prepared prints."""

    codes: np.ndarray
    vote: Vote
    #: Why each print was rejected, as a key of `REJECTIONS`; empty if it was not.
    reasons: np.ndarray

    @cached_property
    def ids(self) -> np.ndarray:
        """The cluster of each print, or `NONE`."""
        return np.where(self.reasons == "", self.vote.clusters, NONE)


@dataclass(frozen=True, slots=True, eq=False)
class Clustering:
    """The result for a collection: a row for every print, in order, and how the rows came about."""

    method: str
    count: int
    rows: list[Placement]
    grouping: Grouping
    #: For each row, its place in `grouping`, or `UNUSABLE`.
    slots: np.ndarray
    ppi: float | None
    mirrored: bool

    @property
    def ids(self) -> np.ndarray:
        """The cluster of each row, or `NONE`."""
        return np.where(self.slots == UNUSABLE, NONE, self.grouping.ids[self.slots])

    def members(self, cluster: int) -> list[Placement]:
        """A row for each distinct print of a cluster, the nearest to its centre first."""
        slots, first_rows = np.unique(self.slots, return_index=True)
        rows = first_rows[slots != UNUSABLE]
        order = np.argsort(self.grouping.vote.distances[:, cluster], kind="stable")
        return [self.rows[rows[slot]] for slot in order if self.grouping.ids[slot] == cluster]

    def read(self, row: Placement) -> Print | Unreadable:
        """A row's print, read again as it was for clustering."""
        return read_print(row.source, row.index, ppi=self.ppi, mirrored=self.mirrored)


def cluster_prints(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    clusters: int = 4,
    method: str | Method = "default",
    *,
    ppi: float | None = None,
    mirrored: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = ignore,
) -> Clustering:
    """Group the prints in files and folders. The same files, order and seed give the same clusters."""
    if not 2 <= clusters <= MOST_CLUSTERS:
        raise UsageError(f"The number of clusters must be from 2 to {MOST_CLUSTERS}; got {clusters}.")
    check_ppi(ppi)
    method = choose_method(method) if isinstance(method, str) else method
    files = list(find_files([paths] if isinstance(paths, str | os.PathLike) else paths))
    if not files:
        raise UsageError("No prints were found. In a folder, only files with an image's suffix are read.")
    gathered = gather(files, method.prepare, progress, ppi=ppi, mirrored=mirrored, jobs=jobs)
    if len(gathered.prepared) < clusters:
        raise DataError(_too_few(gathered.rows, len(gathered.prepared), clusters))
    grouping = group(gathered.prepared, method, clusters, seed, progress)

    def placed(row: Placement, slot: int) -> Placement:
        if slot == UNUSABLE:
            return row
        if reason := str(grouping.reasons[slot]):
            return replace(row, status="rejected", reason=reason, message=REJECTIONS[reason])
        return replace(row, cluster=int(grouping.ids[slot]))

    rows = list(map(placed, gathered.rows, gathered.slots))
    return Clustering(method.name, clusters, rows, grouping, gathered.slots, ppi, mirrored)


def group(
    prepared: np.ndarray, method: Method, clusters: int, seed: int, progress: Progress = ignore
) -> Grouping:
    """Cluster distinct prints that `method` has prepared."""
    codes = method.embed(prepared, clusters, seed, progress)
    progress("Voting", 0, 1)
    vote = hold_vote(codes, clusters, seed)
    rejections = method.rejections(prepared, vote, seed) | {"disagreement": vote.clusters == NONE}
    return Grouping(codes, vote, np.select(list(rejections.values()), list(rejections), ""))


def _too_few(rows: list[Placement], usable: int, clusters: int) -> str:
    text = (
        f"There are fewer prints than clusters: {clusters} clusters need at least {clusters} different "
        f"usable prints, and there {'is' if usable == 1 else 'are'} {usable}. Give more, or fewer --clusters."
    )
    if lost := [row for row in rows if row.reason]:
        text += f" Unusable: {len(lost):,}, such as {lost[0].source}: {lost[0].message}"
    return text
