"""An evaluation as one self-contained HTML page. It holds figures only: no print, file name or person."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from triradius.evaluation.assessment import Evaluation
from triradius.render import figures as words
from triradius.render.figures import Figures, decimal, percent, spoken
from triradius.render.page import Html, cards, columns, element, notice, page, paragraph, section, table
from triradius.render.plots import COLOURS, GREY, count_matrix, embed, new_axes

_CARDS = (
    "Accuracy",
    "AUC (chance 0.5)",
    "Balanced accuracy",
    "Coverage",
    "Mean set size",
    "Impressions agree",
    "Miss rate",
)
_TERMS = {
    "Accuracy": "the share of prints whose likeliest class is right. A refused print counts as wrong.",
    "First label alone": "the accuracy when a print's second label does not count as right.",
    "Balanced": "the mean of each class's own accuracy, so that a rare class counts as much as a common one.",
    "Balanced accuracy": "the mean of the accuracy for women and for men.",
    "Majority baseline": "the accuracy of always giving the commoner answer.",
    "AUC (chance 0.5)": "how often a woman's print is rated as more likely a woman's than a man's print is.",
    "At natural shares": "the accuracy if the classes were as common as they are among all fingers.",
    "With 1.8% rejected": "the accuracy on the rest, once the least sure 1.8% are set aside.",
    "Calibration error": "the mean gap between the stated confidence and how often such answers are right.",
    "Coverage": "the share of prints whose candidates, the classes to search, hold a true class.",
    "Mean set size": "the number of candidates for each answered print.",
    "Right when sure": "the accuracy of the answers that have one candidate.",
    "Impressions agree": "how often two impressions of one finger get the same class.",
    "Miss rate": "how often a search of the candidates does not reach the finger's other impression.",
    "Penetration": "the share of the gallery that such a search looks at.",
}


def evaluation_report(evaluation: Evaluation) -> str:
    """The whole page."""
    sets = words.columns_of(evaluation)
    header, *rows = words.summary_of(evaluation)
    labelled = {title: figures for title, figures in sets.items() if figures["count"]}
    searchable = {title: figures for title, figures in sets.items() if figures.get("search")}
    is_sex = any(map(words.is_sex, sets.values()))
    parts = [
        *map(notice, words.cautions_of(evaluation)),
        cards(list(_cards(header[1], {name: first for name, first, *_ in rows}))[:5]),
        section(
            "Summary",
            paragraph(
                "A statistical estimate for research, not evidence about an individual. "
                if is_sex
                else "An answer is right if it is the print's first or second label. " * bool(labelled),
                words.intervals_of(evaluation),
            ),
            table(header, rows),
        ),
        *(_classes(title, figures) for title, figures in labelled.items()),
    ]
    if labelled:
        parts += [_confidence(labelled, is_sex), _candidates(labelled)]
    else:
        parts.append(_answers(next(iter(sets.values()))))
    if searchable:
        parts.append(_search(searchable, evaluation.get("shortlist")))
    if any(evaluation["learning_curves"].values()):
        parts.append(_learning(evaluation["learning_curves"]))
    return page(
        words.title_of(evaluation), words.scope_of(evaluation), *parts, _terms(rows), _provenance(evaluation)
    )


def _cards(title: str, cells: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    for name in _CARDS:
        if name in cells:
            value, _, bounds = cells[name].partition(" ")
            baseline = cells.get(
                {"Accuracy": "Majority baseline", "Balanced accuracy": "Balanced baseline"}.get(name, "")
            )
            detail = [
                title.lower(),
                bounds.strip("()"),
                baseline and f"majority baseline {baseline.split()[0]}",
            ]
            yield name, value, " · ".join(filter(None, detail))


def _classes(title: str, figures: Figures) -> Html:
    confusion = figures["confusion"]
    rows, answers = [*map(spoken, confusion["rows"])], [*map(spoken, confusion["columns"])]

    def matrix(key: str, caption: str) -> Html:
        return embed(count_matrix(np.array(confusion[key]), rows, answers, "Answer", "Truth"), caption)

    matrices = [matrix("first_label", "Confusion matrix" if words.is_sex(figures) else "By first label")]
    if confusion["either_label"] != confusion["first_label"]:
        matrices.append(
            matrix("either_label", "By either label: a second label that was answered counts as the truth")
        )
    header, *body = words.class_table(figures)
    note = paragraph(
        "Precision is the share of a class's answers that are right, recall the share of its prints that "
        "get it, and F1 their harmonic mean. These count the first label alone; accuracy and coverage count "
        "either."
    )
    return section(
        title,
        Html() if words.is_sex(figures) else note,
        table(header, body),
        columns(*matrices),
    )


def _confidence(sets: dict[str, Figures], is_sex: bool) -> Html:
    rejection = new_axes("Rejected, least sure first", "Accuracy on the rest", percent="xy")
    reliability = new_axes("Confidence", "Accuracy", percent="xy")
    roc = new_axes("Men taken for women", "Women found", percent="xy")
    lowest = 1.0
    for (title, figures), colour in zip(sets.items(), COLOURS, strict=False):
        rejection.plot(*_series(figures["rejection"], "rate", "accuracy"), color=colour, label=title)
        roc.plot(
            *_series(figures.get("roc", []), "false_positive_rate", "true_positive_rate"),
            color=colour,
            label=title,
        )
        if figures["calibration"]:
            confidence, accuracy, count = _series(
                figures["calibration"]["bins"], "confidence", "accuracy", "count"
            )
            reliability.plot(confidence, accuracy, color=colour, linewidth=1, label=title)
            reliability.scatter(confidence, accuracy, 10 + 160 * count / count.sum(), color=colour, alpha=0.7)
            lowest = min(lowest, confidence.min())
    reliability.plot([lowest, 1], [lowest, 1], "--", color=GREY, linewidth=1, label="Perfect")
    roc.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="Chance")
    plots = [
        embed(rejection, "Accuracy against rejection; refusals are rejected first"),
        embed(reliability, "Calibration; larger dots hold more answers"),
    ]
    return section(
        "Confidence", columns(*([embed(roc, "ROC curves, of the answers given")] if is_sex else []), *plots)
    )


def _candidates(sets: dict[str, Figures]) -> Html:
    axes = new_axes("Mean set size", "Coverage", percent="y")
    for (title, figures), colour in zip(sets.items(), COLOURS, strict=False):
        axes.plot(
            *_series(figures.get("trade_off", []), "mean_size", "coverage"), ".-", color=colour, label=title
        )
        used = figures["candidates"]
        axes.plot(
            used["mean_size"] or np.nan,
            used["coverage"]["value"],
            "o",
            color=colour,
            markersize=10,
            fillstyle="none",
        )
    title, figures = next(iter(sets.items()))
    rows = [
        [f"{p['error_rate']:g}", percent(p["coverage"]), decimal(p["mean_size"])]
        for p in figures["trade_off"]
    ]
    return section(
        "Candidates",
        paragraph(
            "Coverage is the share of prints whose candidates hold a true "
            "class. A refused print is not covered."
        ),
        columns(
            embed(axes, "The candidates at each error rate; the ring marks the rule in use"),
            table([f"Error rate ({title.lower()})", "Coverage", "Mean set size"], rows),
        ),
    )


def _answers(figures: Figures) -> Html:
    total = max(1, sum(figures["answers"].values()))
    rows = [
        [spoken(name), f"{count:,}", percent(count / total)] for name, count in figures["answers"].items()
    ]
    return section("Answers", table(["Class", "Prints", "Share of the answers"], rows))


def _search(sets: dict[str, Figures], shortlist: Figures | None) -> Html:
    axes = new_axes("Penetration", "Miss rate", percent="xy")
    for (title, figures), colour in zip(sets.items(), COLOURS, strict=False):
        axes.plot(*_series(figures["trade_off"], "penetration", "miss_rate"), ".-", color=colour, label=title)
        used = figures["search"]
        axes.plot(
            used["penetration"],
            used["miss_rate"]["value"],
            "o",
            color=colour,
            markersize=10,
            fillstyle="none",
        )
    beside = []
    if shortlist:
        points = [(point["penetration"], point["miss_rate"]["value"]) for point in shortlist["trade_off"]]
        axes.plot(*np.reshape(points, (-1, 2)).T, ".-", color=COLOURS[len(sets)], label="Shortlist")
        header, *lengths = words.shortlist_table(shortlist)
        beside = [paragraph(words.shortlist_in_words(shortlist)), table(header, lengths)]
    axes.set_ylim(bottom=0)
    searches = {title: figures["search"] for title, figures in sets.items()}
    rows = [
        [
            title,
            percent(s["miss_rate"]["value"]),
            percent(s["penetration"]),
            percent(s["penetration_natural"]),
        ]
        for title, s in searches.items()
    ]
    return section(
        "Search",
        paragraph(
            f"From {next(iter(searches.values()))['pairs']:,} pairs of "
            "impressions of one finger. A search misses "
            "when the other impression is filed outside the candidates. "
            "Penetration is the share of the gallery "
            "searched. A refused print searches everything, and every search includes the refused prints."
        ),
        columns(
            embed(axes, "Miss rate against penetration at each error rate; the ring marks the rule in use"),
            table(["", "Miss rate", "Penetration", "At natural shares"], rows),
        ),
        *beside,
    )


def _learning(fits: dict[str, dict[str, Any]]) -> Html:
    """A plot for each quantity, so that "training loss" and "held-out loss" share one."""
    quantities: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for curves in fits.values():
        for name, curve in curves.items():
            quantity = name.replace("held-out ", "").removeprefix("training ")
            quantities[quantity][name].append(curve)
    plots = []
    for quantity, named in quantities.items():
        axes = new_axes("Epoch", quantity.capitalize(), size=(5.0, 2.9))
        axes.locator_params("x", integer=True)
        for (name, lines), colour in zip(named.items(), COLOURS, strict=False):
            for place, line in enumerate(lines):
                values = np.array(line["values"], float)
                marker = "." if len(values) < 10 else ""
                axes.plot(
                    line["steps"],
                    values,
                    marker=marker,
                    color=colour,
                    alpha=0.7,
                    label=None if place else name,
                )
        plots.append(embed(axes, f"{quantity.capitalize()}, one line for each fit"))
    return section("Learning curves", columns(*plots))


def _terms(summary: list[list[str]]) -> Html:
    """What each figure of the summary means."""
    meanings = (
        paragraph(element("strong", name), ": ", _TERMS[name]) for name, *_ in summary if name in _TERMS
    )
    return section("Terms", *meanings)


def _provenance(evaluation: Evaluation) -> Html:
    datasets = [[d["name"], f"{d['prints']:,}", d["people"] or words.NOTHING] for d in evaluation["datasets"]]
    models = [
        [model["id"], f"{model['prints']:,}", percent(model["accuracy"])] for model in evaluation["models"]
    ]
    return section(
        "Data and models",
        element(
            "div",
            table(["Dataset", "Prints", "People"], datasets),
            table(["Model", "Prints scored", "Accuracy"], models),
        ),
    )


def _series(points: list[dict[str, Any]], *keys: str) -> list[np.ndarray]:
    return [np.array([point[key] for point in points], float) for key in keys]
