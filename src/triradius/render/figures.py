"""An evaluation's figures in words and rows, for the terminal and the HTML report alike."""

from typing import Any

from triradius.evaluation.assessment import Evaluation
from triradius.evaluation.intervals import Estimate
from triradius.patterns import SEXES

Figures = dict[str, Any]
NOTHING = "–"


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def decimal(value: float | None, places: int = 2) -> str:
    return NOTHING if value is None else f"{value:.{places}f}"


def interval(estimate: Estimate | None) -> str:
    """Such as "96.0% (94.3–97.4)"."""
    if estimate is None:
        return NOTHING
    return f"{percent(estimate['value'])} ({estimate['low'] * 100:.1f}–{estimate['high'] * 100:.1f})"


def spoken(name: str) -> str:
    """A class or a reason as it is said."""
    return name.replace("_", " ")


def is_sex(figures: Figures) -> bool:
    return tuple(figures["classes"]) == SEXES


def columns_of(evaluation: Evaluation) -> dict[str, Figures]:
    """The sets of figures by their titles: each scheme, or for sex a print and a person."""
    schemes = evaluation["schemes"]
    if not is_sex(next(iter(schemes.values()))):
        return {f"{count} classes": figures for count, figures in schemes.items()}
    return {"A print": schemes["2"]} | ({"A person": evaluation["people"]} if evaluation["people"] else {})


def title_of(evaluation: Evaluation) -> str:
    datasets = ", ".join(dataset["name"] or "the given prints" for dataset in evaluation["datasets"])
    if len(evaluation["models"]) > 1:
        return f"The {evaluation['recipe']} recipe, cross-validated on {datasets}"
    return f"{evaluation['models'][0]['id']} on {datasets}"


def scope_of(evaluation: Evaluation) -> str:
    """What was scored, how many were refused, and by which rule."""
    people = evaluation["named_people"]
    prints, labelled, refused = (
        evaluation["prints"],
        evaluation["labelled"],
        sum(evaluation["refused"].values()),
    )
    text = _counted(prints, "print", "prints") + (
        f" of {_counted(people, 'person', 'people')}" if people else ""
    )
    if labelled < prints:
        text += f", {labelled or 'none'} with a label"
    reasons = ", ".join(f"{count:,} {spoken(reason)}" for reason, count in evaluation["refused"].items())
    text += f". Refused: {percent(refused / prints)} ({reasons})" if refused else ". None refused"
    text += ", and counted as wrong. " if refused and labelled else ". "
    if fuzzy := evaluation["rule"].get("fuzzy"):
        return text + f"Candidates by the fuzzy rule at {fuzzy['second']:g} and {fuzzy['third']:g}."
    return text + f"Candidates at an error rate of {evaluation['rule']['error_rate']:g}."


def seen_in_words(seen: dict[str, int]) -> str:
    """Such as "120 of these images and 14 of these people"."""
    return " and ".join(f"{seen[kind]:,} of these {kind}" for kind in ("images", "people") if seen[kind])


def cautions_of(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting the figures."""
    cautions = []
    if evaluation["seen"]["prints"]:
        cautions.append(
            f"The model was trained or calibrated on {seen_in_words(evaluation['seen'])} "
            f"({evaluation['seen']['prints']:,} of {evaluation['prints']:,} "
            "prints), so these figures overstate "
            "how it does on new people. Score other people, or cross-validate with --recipe."
        )
    if model_labels := evaluation.get("model_labels"):
        cautions.append(f"Left out {_counted(model_labels, 'label', 'labels')} that a model made.")
    if _unnamed(evaluation) and len(evaluation["models"]) > 1:
        cautions.append(
            "The data does not say whose each print is, so impressions of one finger may be in different "
            "folds, which overstates how the recipe does on new people. Add a person column."
        )
    if unreadable := len(evaluation["unreadable"]):
        cautions.append(
            f"Left out of every figure: {_counted(unreadable, 'print', 'prints')} that could not be read."
        )
    return cautions


def intervals_of(evaluation: Evaluation) -> str:
    """What the intervals rest on."""
    if not _unnamed(evaluation):
        return "In brackets: 95% intervals, by resampling people."
    return (
        "In brackets: 95% intervals, by resampling fingers or files where no person is named. They may be "
        "too narrow, and in training, impressions of one finger may be in different folds."
    )


def _unnamed(evaluation: Evaluation) -> bool:
    return bool(evaluation.get("without_person")) or not evaluation["named_people"]


def summary_of(evaluation: Evaluation) -> list[list[str]]:
    """The main table: a header, then a row for each figure that this evaluation has."""
    columns = columns_of(evaluation)
    cells = [_sex_cells(f) if is_sex(f) else _pattern_cells(f) for f in columns.values()]
    rows = [[name, *(column.get(name, NOTHING) for column in cells)] for name in cells[0]]
    return [["", *columns], *(row for row in rows if set(row[1:]) != {NOTHING})]


def class_table(figures: Figures) -> list[list[str]]:
    """A header, then a row for each class."""
    return [
        ["Class", "Count", "Accuracy", "Precision", "Recall", "F1", "Coverage", "Set size"],
        *(
            [
                spoken(name),
                f"{own['count']:,}",
                *(percent(own[key]) for key in ("accuracy", "precision", "recall", "f1", "coverage")),
                decimal(own["mean_size"]),
            ]
            for name, own in figures["by_class"].items()
        ),
    ]


def shortlist_in_words(shortlist: Figures) -> str:
    people = shortlist["by_person"]
    return (
        f"A shortlist, which is no identification: {shortlist['probes']:,} later impressions were looked for "
        f"among {shortlist['gallery']:,} first ones. The mate came first for "
        f"{interval(shortlist['ranked_first'])}"
        + (f", and by person for {interval(people['ranked_first'])}" if people else "")
        + f". A refusal is a miss, and there were {shortlist['refused']:,}."
    )


def shortlist_table(shortlist: Figures) -> list[list[str]]:
    """A header, then a row for each length of shortlist."""
    return [
        ["--top", "Penetration", "Miss rate"],
        *(
            [f"{point['top']:,}", percent(point["penetration"]), interval(point["miss_rate"])]
            for point in shortlist["trade_off"]
        ),
    ]


def _pattern_cells(figures: Figures) -> dict[str, str]:
    accuracy, search = figures.get("accuracy", {}), figures["search"] or {}
    rejection = {point["rate"]: point["accuracy"] for point in figures.get("rejection", ())}
    return {
        "Accuracy": interval(accuracy.get("overall")),
        "First label alone": interval(accuracy.get("overall_first_label")),
        "Balanced": interval(accuracy.get("balanced")),
        "At natural shares": interval(accuracy.get("natural")),
        "With 1.8% rejected": percent(rejection.get(0.018)),
        **_trust_cells(figures),
        "Impressions agree": interval(search.get("agreement")),
        "Miss rate": interval(search.get("miss_rate")),
        "Penetration": percent(search.get("penetration")),
    }


def _sex_cells(figures: Figures) -> dict[str, str]:
    if "accuracy" not in figures:
        return _trust_cells(figures)
    majority, auc = figures["majority"], figures["auc"]
    return {
        "Accuracy": interval(figures["accuracy"]["overall"]),
        "Majority baseline": f"{percent(majority['accuracy'])} (all {majority['label']})",
        "Balanced accuracy": interval(figures["accuracy"]["balanced"]),
        "Balanced baseline": percent(majority["balanced"]),
        "AUC (chance 0.5)": f"{auc['value']:.3f} ({auc['low']:.3f}–{auc['high']:.3f})" if auc else NOTHING,
        **_trust_cells(figures),
        "Right when sure": percent(figures["candidates"]["accuracy_when_single"]),
    }


def _trust_cells(figures: Figures) -> dict[str, str]:
    return {
        "Calibration error": percent((figures.get("calibration") or {}).get("expected_error")),
        "Coverage": interval(figures["candidates"]["coverage"]),
        "Mean set size": decimal(figures["candidates"]["mean_size"]),
    }


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
