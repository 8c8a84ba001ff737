"""The page that `tenprint --report` writes."""

from collections.abc import Sequence

import numpy as np

from triradius.render import plots
from triradius.render.page import Html, cards, columns, element, join, notice, page, paragraph, section, table
from triradius.tables.text import printable
from triradius.tenprint.study import BOTH_HANDS, EVERYONE, SCOPES, Figure

_WORDS = {
    "any_arch": "arch of either kind",
    "loop": "loop of either side",
    "no_print": "no print",
    "absent": "missing or scarred",
    "I": "inner",
    "M": "meeting",
    "O": "outer",
    "furuhata": "Furuhata's index",
    "dankmeijer": "Dankmeijer's index",
}
_SHARES = ("coverage", "pattern", "subtype", "tracing")
_FINGERS = list(SCOPES)[3:]
#: Shares that are left out, or gaps between groups in them, beyond which the page warns.
_MUCH_LEFT_OUT, _WIDE_GAP = 0.1, 0.05


class _Figures:
    def __init__(self, figures: Sequence[Figure]) -> None:
        self._all = {(f.table, f.group, f.fingers, f.measure): f for f in figures}
        self.groups = list(dict.fromkeys(f.group for f in figures))
        #: The groups to draw, which must differ in colour.
        self.drawn = self.groups[1:] if 1 < len(self.groups) <= len(plots.COLOURS) + 1 else [EVERYONE]

    def get(self, kind: str, measure: str, group: str = EVERYONE, fingers: str = BOTH_HANDS) -> Figure:
        return self._all[kind, group, fingers, measure]

    def measures(self, kind: str) -> list[str]:
        return list(dict.fromkeys(key[3] for key in self._all if key[0] == kind))


def study_report(figures: Sequence[Figure], group: str | None, table_name: str) -> str:
    """One self-contained page. `table_name` is the CSV file that holds the same figures."""
    found = _Figures(figures)
    classified = found.get("coverage", "classified")
    by_group = f", by {group}" if group else ""
    return page(
        "Fingerprint patterns",
        f"{classified.people:,} {'person' if classified.people == 1 else 'people'}{by_group}. "
        f"Every figure is also in {table_name}.",
        *_warnings(found),
        cards(
            (_name(figure.measure).capitalize(), _value(figure), _interval(figure))
            for figure in (
                classified,
                *(found.get("pattern", name) for name in ("ulnar_loop", "whorl")),
                found.get("index", "pattern_intensity"),
                found.get("count", "ridge_count"),
            )
        ),
        section(
            "What the figures rest on",
            paragraph(
                "Shares of each person's ten fingers. An uncertain finger is classified, under its "
                "likeliest class. Refused prints are seldom a fair sample, so compare groups here first."
            ),
            _by_group(found, "coverage"),
        ),
        section(
            "Patterns",
            paragraph("Shares of the classified fingers."),
            _by_group(found, "pattern"),
            columns(_pattern_plot(found), _finger_plot(found, "pattern", "whorl", "Whorls")),
            *(_by_finger(found, name) for name in found.groups),
        ),
        section(
            "Whorls",
            paragraph("Shares of the whorls whose subtype or tracing is known."),
            _by_group(found, "subtype"),
            _by_group(found, "tracing"),
        ),
        section(
            "Indices",
            paragraph(
                "Over a whole group. Pattern intensity is (2 × whorls + loops) / fingers, "
                "Furuhata's index 100 × whorls / loops, and Dankmeijer's 100 × arches / whorls."
            ),
            *(
                join([element("h3", hands.capitalize()), _by_group(found, "index", hands)])
                for hands in list(SCOPES)[:3]
            ),
        ),
        section(
            "Ridge counts",
            paragraph(
                "A finger's means are over the loops and whorls that have a count. Arches are left out of "
                "them, since their zeros are always known and would pull the mean down wherever other counts "
                "are missing. A total needs all ten fingers and takes an arch as 0, so where few people have "
                "one it favours those with arches."
            ),
            *_counts(found),
        ),
        section(
            "Method",
            paragraph(
                "Brackets and bars are 95% intervals with the person as the unit, since one person's fingers "
                "are alike. Shares have Wilson's interval at the effective number of fingers; means and "
                "indices have Student's, with the variance of a ratio. They cover sampling, not errors of "
                "classification or counting."
            ),
        ),
    )


def _warnings(found: _Figures) -> list[Html]:
    notices = []
    for what, shares in (
        ("prints were refused", {g: found.get("coverage", "refused", g).refused for g in found.groups}),
        (
            "loops and whorls have no count",
            {g: found.get("count", "ridge_count", g).unmeasured for g in found.groups},
        ),
    ):
        overall = shares.pop(EVERYONE)
        most, least = (pick(shares, key=shares.__getitem__, default=None) for pick in (max, min))
        if most and least and shares[most] - shares[least] > _WIDE_GAP:
            notices.append(
                f"{shares[most]:.0%} of {what} in the group “{most}”, and {shares[least]:.0%} in “{least}”. "
                "A difference between groups may come from that alone."
            )
        elif _MUCH_LEFT_OUT < overall < 1:
            notices.append(f"{overall:.0%} of {what}, so the figures describe the clearer prints.")
    return [notice(text) for text in notices]


def _by_group(found: _Figures, kind: str, fingers: str = BOTH_HANDS) -> Html:
    measures = found.measures(kind)
    rows = [
        [group, *_row([found.get(kind, name, group, fingers) for name in measures])] for group in found.groups
    ]
    return table(["Group", *_heading(kind, measures)], rows)


def _by_finger(found: _Figures, group: str) -> Html:
    measures = found.measures("pattern")
    rows = [
        [scope.capitalize(), *_row([found.get("pattern", name, group, scope) for name in measures])]
        for scope in list(SCOPES)[1:]
    ]
    title = "By hand and finger" + (f": {group}" if len(found.groups) > 1 else "")
    return join([element("h3", title), table(["Fingers", *_heading("pattern", measures)], rows)])


def _counts(found: _Figures) -> list[Html]:
    def cell(figure: Figure) -> Html:
        left_out = f"n = {figure.n:,}; {figure.refused:.0%} refused; {figure.unmeasured:.0%} not counted"
        return join([f"{_value(figure)} {_interval(figure)}", element("small", left_out)])

    def means(rows: Sequence[tuple[str, str, str]]) -> Html:
        cells = [
            [name.capitalize(), *(cell(found.get("count", measure, g, fingers)) for g in found.groups)]
            for name, measure, fingers in rows
        ]
        return table(["Mean", *found.groups], cells)

    if not any(found.get("count", measure).n for measure in found.measures("count")):
        return [paragraph("No finger has a count.")]
    return [
        means([(_name(measure), measure, BOTH_HANDS) for measure in found.measures("count")]),
        _finger_plot(found, "count", "ridge_count", "Mean ridge count"),
        element("h3", "Ridge count by hand and finger"),
        means([(fingers, "ridge_count", fingers) for fingers in list(SCOPES)[1:]]),
    ]


def _heading(kind: str, measures: Sequence[str]) -> list[str]:
    unknown = "No class" if kind in ("pattern", "index") else f"No {kind}"
    rest = ["People"] if kind == "coverage" else ["n", "Refused", unknown]
    return [*(_name(name).capitalize() for name in measures), *rest]


def _row(figures: Sequence[Figure]) -> list[object]:
    """Figures over the same fingers, and then how many those are and what was left out."""
    first = figures[0]
    cells = [join([_value(figure), element("small", _interval(figure))]) for figure in figures]
    if first.table == "coverage":
        return [*cells, f"{first.people:,}"]
    return [*cells, f"{first.n:,}", f"{first.refused:.0%}", f"{first.unmeasured:.0%}"]


def _pattern_plot(found: _Figures) -> Html:
    measures = found.measures("pattern")
    axes = plots.new_axes("", "Share of classified fingers", percent="y")
    width = 0.8 / len(found.drawn)
    for place, group in enumerate(found.drawn):
        values, errors = _with_errors([found.get("pattern", name, group) for name in measures])
        at = np.arange(len(measures)) - 0.4 + width * (place + 0.5)
        axes.bar(
            at,
            values,
            width,
            yerr=errors,
            label=_label(found, group),
            error_kw={"elinewidth": 1, "capsize": 2},
        )
    axes.set_xticks(range(len(measures)), [_name(name).replace(" ", "\n", 1) for name in measures])
    axes.grid(visible=False, axis="x")
    return plots.embed(axes, "Patterns on both hands", legend_above=True)


def _finger_plot(found: _Figures, kind: str, measure: str, title: str) -> Html:
    axes = plots.new_axes(
        "Finger, from thumb (1) to little (5)", title, percent="y" if kind in _SHARES else ""
    )
    places = np.array([0, 1, 2, 3, 4, 5.6, 6.6, 7.6, 8.6, 9.6])
    for place, group in enumerate(found.drawn):
        values, errors = _with_errors([found.get(kind, measure, group, finger) for finger in _FINGERS])
        shift = 0.6 * ((place + 0.5) / len(found.drawn) - 0.5)
        axes.errorbar(
            places + shift,
            values,
            errors,
            fmt="os^Dv<"[place],
            ms=4,
            lw=1,
            capsize=2,
            label=_label(found, group),
        )
    axes.set_xticks(places, [f"{hand}{number}" for hand in "RL" for number in range(1, 6)])
    axes.set_ylim(bottom=0)
    axes.grid(visible=False, axis="x")
    return plots.embed(axes, f"{title} by finger", legend_above=True)


def _with_errors(figures: Sequence[Figure]) -> tuple[np.ndarray, np.ndarray]:
    values, low, high = np.array([(f.value, f.low, f.high) for f in figures], float).T
    return values, np.array([values - low, high - values])


def _label(found: _Figures, group: str) -> str:
    """Matplotlib would take dollars for mathematics, and hide a label that starts with an underscore."""
    refused = found.get("coverage", "refused", group).refused
    name = printable(group)[:30].replace("$", r"\$")
    return f" {name} ({refused:.0%} refused)"


def _name(measure: str) -> str:
    return _WORDS.get(measure, measure.replace("_", " "))


def _number(figure: Figure, value: float) -> str:
    if figure.table in _SHARES:
        return f"{100 * value:.1f}"
    return f"{value:.2f}" if figure.measure == "pattern_intensity" else f"{value:.1f}"


def _value(figure: Figure) -> str:
    return "–" if figure.value is None else _number(figure, figure.value) + "%" * (figure.table in _SHARES)


def _interval(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return ""
    return f"({_number(figure, figure.low)}–{_number(figure, figure.high)})"
