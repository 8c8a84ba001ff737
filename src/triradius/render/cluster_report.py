"""The page that `triradius cluster --report` writes. It holds pictures of the user's prints."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import cv2
import numpy as np

from triradius.clustering.alignment import aligned_crop
from triradius.clustering.grouping import Clustering
from triradius.clustering.naming import Suggestion
from triradius.clustering.placements import Placement
from triradius.clustering.scoring import Score
from triradius.pipeline import Analysis
from triradius.reading.prints import Print
from triradius.render.cluster_map import cluster_map
from triradius.render.page import Html, cards, columns, element, image, page, paragraph, section, table
from triradius.render.plots import count_matrix, embed
from triradius.tables.text import printable

#: The most prints shown of each cluster and of those without one, and the most files listed as unreadable.
_TYPICAL, _LEFT_OUT, _LISTED = 12, 60, 200
#: A picture's side in pixels, and the side of the area that it shows at 500 ppi.
_PICTURE, _AREA = 220, 300
#: How far below the pattern's centre that area is centred: patterns differ under the core, not over it.
_DROP = 16
_STYLE = Html(
    "<style>.prints{display:grid;gap:4px 10px;grid-template-columns:repeat(auto-fill,minmax(145px,1fr))}"
    ".prints img{width:100%;aspect-ratio:1;object-fit:contain;border-radius:6px}"
    ".prints figcaption{font-size:11px;overflow-wrap:anywhere}.prints small{display:block;font-size:inherit}"
    "</style>"
)


def cluster_report(
    result: Clustering, suggestions: Sequence[Suggestion], score: Score | None, seed: int
) -> str:
    """One self-contained page."""
    sizes = Counter(row.cluster for row in result.rows)
    names = [
        f"Cluster {cluster}" + (f": {_words(suggestion.label)}?" if suggestion.label else "")
        for cluster, suggestion in enumerate(suggestions)
    ]
    overview = table(
        ["Cluster", "Prints", "Suggested class", "Prints on which the model agrees"],
        (
            [cluster, f"{sizes[cluster]:,}", _words(s.label or "none"), f"{s.agreeing} of {s.asked}"]
            for cluster, s in enumerate(suggestions)
        ),
    )
    note = f"The clusters were found without labels. The model {result.model.id} then suggested classes."
    return page(
        "Fingerprint clusters",
        f"Method: {result.method}. Seed: {seed}. This file holds fingerprints: share it as you would them.",
        _STYLE,
        _headlines(result, score),
        section("Clusters", paragraph(note), columns(cluster_map(result.grouping, names, seed), overview)),
        *([_scores(score)] if score else []),
        *(
            section(
                name,
                paragraph(f"The most typical of its {sizes[cluster]:,}, centred and upright."),
                _prints(result, result.members(cluster)[:_TYPICAL]),
            )
            for cluster, name in enumerate(names)
        ),
        *_left_out(result),
    )


def _headlines(result: Clustering, score: Score | None) -> Html:
    statuses = Counter(row.status for row in result.rows)
    total = len(result.rows)
    figures = [
        ("Prints", f"{total:,}", f"{statuses['refused']:,} refused, {statuses['error']:,} unreadable"),
        ("Clustered", f"{statuses['clustered']:,}", f"in {result.count} clusters"),
        ("Rejected", f"{statuses['rejected']:,}", f"{statuses['rejected'] / total:.1%} fit no cluster"),
    ]
    if score:
        interval = f"{score.accuracy['low']:.1%} to {score.accuracy['high']:.1%}"
        figures.append(("Accuracy", f"{score.accuracy['value']:.1%}", f"95% interval {interval}"))
    return cards(figures)


def _scores(score: Score) -> Html:
    clusters = [*map(str, range(score.counts.shape[1] - 1)), "none"]
    matrix = count_matrix(score.counts, list(map(_words, score.classes)), clusters, "Cluster", "First label")
    figures = [
        ("Labelled prints", f"{score.labelled:,}"),
        ("Without a cluster", f"{score.rejection:.1%}"),
        ("Accuracy, by either label", f"{score.accuracy['value']:.1%}"),
        ("Accuracy, by the first label", f"{score.first_label_accuracy:.1%}"),
        ("Macro precision", f"{score.precision:.1%}"),
        ("Macro recall", f"{score.recall:.1%}"),
        ("Macro F1", f"{score.f1:.3f}"),
    ]
    return section(
        "Against the labels",
        paragraph("Clusters are matched one to one with classes. Prints without a cluster are not scored."),
        columns(embed(matrix, "Prints by label and cluster"), table(["Figure", "Value"], figures)),
    )


def _left_out(result: Clustering) -> list[Html]:
    sections = []
    for status, title, limit in (
        ("rejected", "Rejected: they fit no cluster", _LEFT_OUT),
        ("refused", "Refused: no usable print", _LEFT_OUT),
        ("error", "Unreadable", _LISTED),
    ):
        if rows := [row for row in result.rows if row.status == status]:
            extent = f"The first {limit} of {len(rows):,}; the rows list them all."
            body = (
                table(["File", "Reason"], ([_name(row, row.source), row.message] for row in rows[:limit]))
                if status == "error"
                else _prints(result, rows[:limit])
            )
            sections.append(section(title, *([paragraph(extent)] if len(rows) > limit else []), body))
    return sections


def _prints(result: Clustering, rows: Sequence[Placement]) -> Html:
    figures = []
    for row in rows:
        name, jpeg = _name(row, PurePath(row.source).name), _picture(result.analysis(row))
        picture = image(jpeg, "image/jpeg", name) if jpeg else "(now unreadable)"
        caption = element("figcaption", name, element("small", _words(row.reason or "")))
        figures.append(element("figure", picture, caption))
    return element("div", *figures, css="prints")


def _picture(analysis: Analysis) -> bytes | None:
    """A JPEG of the pattern, or of the whole image where there is none."""
    if not isinstance(analysis.image, Print):
        return None
    pixels = aligned_crop(analysis, _AREA, _DROP) if analysis.prediction.label else analysis.image.pixels
    width, height = (max(1, round(side * _PICTURE / max(pixels.shape))) for side in pixels.shape[::-1])
    small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 70))[1]).tobytes()


def _name(row: Placement, file: str) -> str:
    part = "" if row.part is None else f" (part {row.part})"
    return printable(file) + (f" (print {row.index})" if row.index else "") + part


def _words(code: str) -> str:
    return code.replace("_", " ")
