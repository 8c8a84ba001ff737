"""Every figure for a set of trials, as plain JSON data. docs/evaluation.md describes each key."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Unpack

from triradius.datasets.groups import count_people
from triradius.datasets.samples import Sample
from triradius.decision.conformal import DEFAULT_ERROR_RATE
from triradius.decision.decider import Decider
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.person import pool
from triradius.evaluation import accuracy, confidence
from triradius.evaluation.answers import Answers
from triradius.evaluation.exposure import Exposure, count_datasets
from triradius.evaluation.search import Search, has_repeats
from triradius.evaluation.trials import Failure, Trial
from triradius.evaluation.truth import check_labels, truth_of
from triradius.model.model import Options
from triradius.patterns import SEXES, choose_scheme, schemes_within

FORMAT_VERSION = 1
#: The error rates at which the trade-off between coverage and set size is measured.
ERROR_RATES = (0.005, 0.01, 0.02, 0.05, 0.1)

Evaluation = dict[str, Any]


def schemes_to_score(
    model_classes: tuple[str, ...], samples: Sequence[Sample], classes: int | None
) -> list[tuple[str, ...]]:
    """The scheme asked for, else all that are no finer than the labels; raises if there is none."""
    schemes = (
        [choose_scheme(model_classes, classes)]
        if classes is not None
        else [*schemes_within(model_classes).values()]
    )
    check_labels(samples, schemes[-1])
    return [
        scheme for scheme in schemes if all(label in scheme for s in samples for label in truth_of(s, scheme))
    ]


def assess(
    trials: Sequence[Trial], unreadable: Sequence[Failure] = (), **options: Unpack[Options]
) -> Evaluation:
    """Score each trial's prints with that trial's model, and pool the answers."""
    model = trials[0].model
    observations = [seen for trial in trials for seen in trial.observations]
    samples = [seen.sample for seen in observations]
    schemes = schemes_to_score(model.classes, samples, options.get("classes"))
    rule = model.decider(**options).rule
    return {
        "format_version": FORMAT_VERSION,
        "recipe": model.manifest.recipe,
        "models": [
            {
                "id": trial.model.id,
                "held_out_fold": trial.model.manifest.training.get("held_out_fold"),
                "prints": len(trial.observations),
                "accuracy": accuracy.mean(answers_of([trial], classes=len(schemes[0])).labelled().right),
            }
            for trial in trials
        ],
        "datasets": count_datasets(samples),
        "prints": len(samples),
        "named_people": count_people(samples),
        "without_person": sum(sample.person is None for sample in samples),
        "model_labels": 0,
        "labelled": sum(bool(truth_of(sample, model.classes)) for sample in samples),
        "refused": dict(
            Counter(seen.inference.refusal for seen in observations if seen.inference.refusal).most_common()
        ),
        "unreadable": [failure._asdict() for failure in unreadable],
        "seen": count_seen(trials),
        "rule": (
            {"fuzzy": asdict(rule)}
            if isinstance(rule, FuzzyRule)
            else {"error_rate": options.get("error_rate") or DEFAULT_ERROR_RATE}
        ),
        "schemes": {str(len(scheme)): _scheme(trials, scheme, options) for scheme in schemes},
        "shortlist": None,
        "people": _people(trials, options.get("error_rate")) if model.classes == SEXES else None,
        "learning_curves": {
            name: curves
            for trial in trials
            for name, curves in trial.model.manifest.training.get("learning_curves", {}).items()
        },
    }


def count_seen(trials: Sequence[Trial]) -> dict[str, int]:
    """The images and people that each model was trained or calibrated on, and the prints that touches."""
    images, prints, people = 0, 0, set()
    for trial in trials:
        samples = [seen.sample for seen in trial.observations]
        exposure = Exposure(trial.model.manifest.training)
        flags = exposure.seen(samples, [seen.digest for seen in trial.observations])
        images += sum(flag.image for flag in flags)
        prints += sum(map(any, flags))
        people |= {(s.dataset, s.person) for s, flag in zip(samples, flags, strict=True) if flag.person}
    return {"images": images, "people": len(people), "prints": prints}


def answers_of(trials: Sequence[Trial], **options: Unpack[Options]) -> Answers:
    """Every trial's predictions under these options, beside their samples."""
    deciders: list[Decider] = [trial.model.decider(**options) for trial in trials]
    return Answers(
        deciders[0].classes,
        [seen.sample for trial in trials for seen in trial.observations],
        [row for trial, decider in zip(trials, deciders, strict=True) for row in trial.predictions(decider)],
    )


def _scheme(trials: Sequence[Trial], scheme: tuple[str, ...], options: Options) -> dict[str, Any]:
    answers = answers_of(trials, **(options | Options(classes=len(scheme))))
    searchable = scheme != SEXES and has_repeats(answers.samples)

    def operating_point(error_rate: float) -> dict[str, Any]:
        other = answers_of(trials, classes=len(scheme), error_rate=error_rate)
        return {
            "error_rate": error_rate,
            "coverage": accuracy.mean(other.labelled().covered),
            "mean_size": accuracy.mean(other.candidates.sum(1)[other.answered]),
            **(Search(other).cost() if searchable else {}),
        }

    return {
        **_figures(answers),
        "search": Search(answers).figures() if searchable else None,
        "trade_off": [operating_point(error_rate) for error_rate in ERROR_RATES],
    }


def _figures(answers: Answers) -> dict[str, Any]:
    """What holds of any answers, and what needs labels if there are any."""
    labelled = answers.labelled()
    figures: dict[str, Any] = {
        "classes": list(answers.classes),
        "count": len(labelled),
        "answers": {name: int((answers.label == i).sum()) for i, name in enumerate(answers.classes)},
        "candidates": confidence.candidate_sets(answers),
    }
    if not labelled:
        return figures
    return figures | {
        "accuracy": accuracy.accuracy(labelled),
        "majority": accuracy.majority_baseline(labelled),
        "confusion": accuracy.confusion(labelled),
        "by_class": accuracy.by_class(labelled),
        "rejection": accuracy.rejection_curve(labelled),
        "calibration": confidence.reliability(labelled),
        **(confidence.separation(labelled) if len(answers.classes) == 2 else {}),
    }


def _people(trials: Sequence[Trial], error_rate: float | None) -> dict[str, Any] | None:
    """The figures for one estimate of sex a person; None without people, or a model that can pool."""
    samples, rows = [], []
    for trial in trials:
        if (pooling := trial.model.manifest.pooling) is None:
            return None
        predictions = trial.predictions(trial.model.decider())
        sexed = {
            row.person: seen.sample
            for row, seen in zip(predictions, trial.observations, strict=True)
            if row.person is not None and seen.sample.sex
        }
        for row in pool([row for row in predictions if row.person in sexed], pooling, error_rate):
            samples.append(sexed[str(row.person)])
            rows.append(row)
    return _figures(Answers(SEXES, samples, rows)) if rows else None


def headline(evaluation: Evaluation) -> dict[str, Any]:
    """The few figures that a manifest keeps, for each scheme and for people."""

    def brief(figures: dict[str, Any]) -> dict[str, Any]:
        estimates = {
            "accuracy": figures["accuracy"]["overall"],
            "balanced_accuracy": figures["accuracy"]["balanced"],
            "auc": figures.get("auc"),
            "coverage": figures["candidates"]["coverage"],
        }
        return {
            **{name: {k: round(v, 6) for k, v in own.items()} for name, own in estimates.items() if own},
            "mean_size": round(figures["candidates"]["mean_size"] or 0, 3),
        }

    return {
        "prints": evaluation["labelled"],
        "refused": sum(evaluation["refused"].values()),
        "rule": evaluation["rule"],
        "schemes": {count: brief(figures) for count, figures in evaluation["schemes"].items()},
        "people": evaluation["people"] and brief(evaluation["people"]),
    }
