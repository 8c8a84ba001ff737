"""From files to clusters: gather, embed, vote, reject."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from triradius.batch.inputs import Inputs
from triradius.clustering.gathering import UNUSABLE, gather
from triradius.clustering.placements import REJECTIONS, Placement
from triradius.errors import DataError, UsageError, needs_extra
from triradius.evaluation.trials import Progress, ignore
from triradius.model.model import Model, Options, load_model
from triradius.patterns import SCHEMES
from triradius.pipeline import Analysis, Input, analyse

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
    #: The model's class for each print of `grouping`.
    labels: list[str]
    model: Model
    options: Options
    inputs: dict[str, Input]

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

    def analysis(self, row: Placement) -> Analysis:
        """A row's print, analysed again as it was for clustering."""
        given = replace(self.inputs[row.source], indices=[row.index], part=row.part)
        return next(analyse(given, self.model, **self.options))


def cluster_prints(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Inputs,
    clusters: int = 4,
    method: str | Method = "default",
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
    model: Model | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = ignore,
) -> Clustering:
    """Group the prints in files and folders. The same files, order and seed give the same clusters.

    `model`, the bundled one by default, says which images hold no usable print.
    """
    if not 2 <= clusters <= MOST_CLUSTERS:
        raise UsageError(f"The number of clusters must be from 2 to {MOST_CLUSTERS}; got {clusters}.")
    method, model = choose_method(method) if isinstance(method, str) else method, model or load_model()
    if model.classes not in SCHEMES.values():
        raise UsageError(f"The model {model.id} does not give pattern classes, so it cannot name clusters.")
    if not isinstance(paths, Inputs):
        paths = Inputs([paths] if isinstance(paths, str | os.PathLike) else [*paths], raw=raw)
    inputs = [*map(paths.of, paths.found)]
    if not inputs:
        raise UsageError(f"No prints were found. {paths.found.note() or ''}".strip())
    # Up to four clusters, the two arches count as one class.
    options = Options(ppi=ppi, mirrored=mirrored, raw=raw, classes=min(len(model.classes), max(4, clusters)))
    gathered = gather(inputs, method.prepare, model, options, jobs, progress)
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
    sources = {str(given.source): given for given in inputs}
    return Clustering(
        method.name, clusters, rows, grouping, gathered.slots, gathered.labels, model, options, sources
    )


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
