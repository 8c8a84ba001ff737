"""What a shortlist misses for the share of a gallery that it keeps, measured on repeated impressions.

The gallery holds each finger's first impression, by file name, and the others are the probes. Each probe is
searched for under its own trial's model, which describes the whole gallery too. A refusal on either side is a
miss.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from triradius.datasets.samples import Sample
from triradius.evaluation.intervals import estimate, groups_of, numbered, share
from triradius.evaluation.search import fingers_of
from triradius.evaluation.trials import Progress, Trial, ignore, read_each
from triradius.model.embedding import LENGTH
from triradius.model.model import Model, Options
from triradius.pipeline import Analysis
from triradius.search.describing import Description, Listing, describe
from triradius.search.people import People
from triradius.search.vectors import Vectors

PENETRATIONS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25)
#: More probes than this are thinned, by person: they would add time and hardly any certainty.
_MOST_PROBES = 3000


def shortlist_figures(
    trials: Sequence[Trial], options: Options, jobs: int | None = None, progress: Progress = ignore
) -> dict[str, Any] | None:
    """The figures as plain JSON data; None where no finger repeats or a model has no embedding."""
    if not all(trial.model.has_embedding for trial in trials):
        return None
    trial_of = {seen.sample: place for place, trial in enumerate(trials) for seen in trial.observations}
    gallery, mates = _first_and_later(list(trial_of))
    if not mates or len(gallery) < 2:
        return None

    def described(samples: list[Sample], models: list[Model], probe: bool) -> list[list[Description]]:
        work = partial(_describe, models, probe)
        found = dict(read_each(work, samples, models[0], options, jobs, progress, "Shortlisting")[0])
        return [found.get(sample) or [Description(Listing(None), None)] * len(models) for sample in samples]

    models = [trial.model for trial in trials]
    enrolled = described(gallery, models, False)
    holders = numbered((s.dataset, s.person) if s.person else place for place, s in enumerate(gallery))
    ranks: dict[Sample, float] = {}
    person_ranks = []
    for place, model in enumerate(models):
        if not (samples := [sample for sample in mates if trial_of[sample] == place]):
            continue
        probes = {s: own for s, [own] in zip(samples, described(samples, [model], True), strict=True)}
        codes = {row: own[place].codes for row, own in enumerate(enrolled) if own[place].codes is not None}
        rows = np.array(list(codes), int)
        vectors = Vectors(np.array(list(codes.values()), np.int8).reshape(-1, LENGTH))
        for sample, probe in probes.items():
            scores = np.full(len(gallery), -np.inf)
            if probe.codes is not None:
                scores[rows] = vectors.scores(probe.codes, np.arange(len(rows)))
            ranks[sample] = _rank(scores, mates[sample])
        people = People(vectors, holders[rows], (gallery[row].finger for row in rows), holders.max() + 1)
        for own in _by_person(samples):
            evidence, shared = people.weigh(map(probes.__getitem__, own), len(gallery))
            mate = holders[mates[own[0]]]
            person_ranks.append(_rank(evidence, mate) if shared[mate] else np.inf)
    return _figures(ranks, len(gallery)) | {"by_person": _person_figures(person_ranks, holders.max() + 1)}


def _describe(models: Sequence[Model], probe: bool, analysis: Analysis) -> list[Description]:
    return [describe(analysis.under(model), probe) for model in models]


def _first_and_later(samples: list[Sample]) -> tuple[list[Sample], dict[Sample, int]]:
    """The gallery, and each probe with the place of its mate there."""
    samples = sorted(samples, key=lambda sample: (str(sample.path), sample.index))
    groups = groups_of(samples)
    fingers = fingers_of(samples).tolist()
    thinning = -(-(len(samples) - len(set(fingers))) // _MOST_PROBES)
    gallery: list[Sample] = []
    mates = {}
    for sample, finger, group in zip(samples, fingers, groups, strict=True):
        if finger == len(gallery):  # Fingers are numbered as they are met.
            gallery.append(sample)
        elif group % thinning == 0:
            mates[sample] = finger
    return gallery, mates


def _by_person(probes: list[Sample]) -> list[list[Sample]]:
    """For each named person, the second impression of each finger whose position is known."""
    people: dict[tuple[str, str], dict[int, Sample]] = defaultdict(dict)
    for sample in probes:
        if sample.person and sample.finger:
            people[sample.dataset, sample.person].setdefault(sample.finger, sample)
    return [list(fingers.values()) for fingers in people.values()]


def _rank(scores: np.ndarray, mate: int) -> float:
    """From 1, with ties against the mate; infinite if it has no score."""
    return float((scores >= scores[mate]).sum()) if np.isfinite(scores[mate]) else np.inf


def _figures(by_probe: dict[Sample, float], gallery: int) -> dict[str, Any]:
    ranks = np.array(list(by_probe.values()))
    # A gallery too small to have a given share leaves that share out.
    tops = {penetration: top for penetration in PENETRATIONS if (top := int(penetration * gallery + 1e-9))}
    found = estimate(
        groups_of(list(by_probe)),
        lambda weights: (
            {"first": share(weights, ranks == 1)}
            | {str(top): share(weights, ranks > top) for top in tops.values()}
        ),
    )
    return {
        "gallery": gallery,
        "probes": len(ranks),
        "refused": int(np.isinf(ranks).sum()),
        "ranked_first": found["first"],
        "trade_off": [
            {"penetration": penetration, "top": top, "miss_rate": found[str(top)]}
            for penetration, top in tops.items()
        ],
    }


def _person_figures(ranks: list[float], gallery: int) -> dict[str, Any] | None:
    if not ranks:
        return None
    first = np.array(ranks) == 1
    found = estimate(np.arange(len(ranks)), lambda weights: {"ranked_first": share(weights, first)})
    return {"gallery": int(gallery), "probes": len(ranks), **found}
