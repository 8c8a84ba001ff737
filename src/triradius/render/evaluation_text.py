"""An evaluation as plain text for a terminal or a log."""

import textwrap

from triradius.evaluation.assessment import Evaluation
from triradius.render.figures import (
    cautions_of,
    class_table,
    columns_of,
    intervals_of,
    is_sex,
    scope_of,
    shortlist_in_words,
    shortlist_table,
    spoken,
    summary_of,
    title_of,
)
from triradius.tables.text import printable

_WIDTH = 80


def summary_text(evaluation: Evaluation) -> str:
    """The main figures; the classes of the finest scheme, or of prints and of people; any cautions."""
    blocks = [
        printable(title_of(evaluation)) + "\n" + textwrap.fill(scope_of(evaluation), _WIDTH),
        _table(summary_of(evaluation), numbers_right=False)
        + "\n"
        + textwrap.fill(intervals_of(evaluation), _WIDTH),
    ]
    for place, (title, figures) in enumerate(columns_of(evaluation).items()):
        if figures["count"] and (place == 0 or is_sex(figures)):
            confusion = figures["confusion"]
            rows = zip(confusion["rows"], confusion["first_label"], strict=True)
            corner = "Truth" if is_sex(figures) else "First label"
            header = [f"{corner} \\ answer", *map(spoken, confusion["columns"])]
            blocks.append(f"{title}\n{_table(class_table(figures))}")
            blocks.append(_table([header, *([spoken(name), *map(str, counts)] for name, counts in rows)]))
    if shortlist := evaluation.get("shortlist"):
        blocks.append(textwrap.fill(shortlist_in_words(shortlist), _WIDTH))
        blocks += [_table(shortlist_table(shortlist))] if shortlist["trade_off"] else []
    blocks += [
        textwrap.fill(f"Warning: {caution}", _WIDTH, break_on_hyphens=False)
        for caution in cautions_of(evaluation)
    ]
    return "\n\n".join(blocks)


def _table(rows: list[list[str]], numbers_right: bool = True) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    align = str.rjust if numbers_right else str.ljust
    return "\n".join(
        "  ".join([name.ljust(first), *map(align, cells, widths)]).rstrip() for name, *cells in rows
    )
