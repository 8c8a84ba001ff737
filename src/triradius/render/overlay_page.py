"""The picture of a slap, a card or a photograph, with each finger that was cut from it marked in place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triradius.reading.prints import Print
from triradius.reading.rasters import scaling
from triradius.render.explanation import Explanation
from triradius.render.overlay import BLUE, WHITE, draw_badge, draw_marks, draw_path
from triradius.render.overlay_panel import title
from triradius.render.overlay_picture import beside_panel, lightened

#: A page is halved until its longer side is no more than this, so a card is shown at 250 ppi.
_LARGEST = 2400


@dataclass(frozen=True, slots=True, eq=False)
class FingerOnPage:
    """What a worker sends back of a cut finger. The fingers of a page share one array of its `pixels`."""

    explanation: Explanation
    pixels: np.ndarray
    #: The 3×3 maps to `pixels` from the file's image, and from the finger's own pixels.
    from_file: np.ndarray
    from_finger: np.ndarray


def on_page(explanation: Explanation, finger: Print, page: Print) -> FingerOnPage:
    """The explanation of a `finger` that was cut from `page`, with no more pixels than the picture needs."""
    times = (-(-max(page.shape) // _LARGEST) - 1).bit_length()
    from_file = scaling(0.5**times, 0.5**times) @ np.linalg.inv(page.placement)
    return FingerOnPage(
        replace(explanation, image=None), page.halved(times), from_file, from_file @ finger.placement
    )


def compose_page(fingers: Sequence[FingerOnPage]) -> np.ndarray:
    """RGB: the page with each finger's box, part, class and marks, beside the panel."""
    canvas = lightened(fingers[0].pixels)
    labels = []
    for finger in fingers:
        prediction = finger.explanation.prediction
        left, top, right, bottom = np.subtract(prediction.box or (0, 0, 0, 0), (0, 0, 1, 1))
        corners = [(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1), (left, top, 1)]
        outline = np.array(corners) @ (finger.from_file[0] + 1j * finger.from_file[1])
        draw_path(canvas, outline, BLUE, 1)
        draw_marks(canvas, finger.explanation.marks, finger.from_finger)
        labels.append((outline[:2].mean() + 14j, f"{prediction.part}: {title(prediction)}"))
    for place, text in labels:
        draw_badge(canvas, place, text, WHITE)
    return beside_panel(canvas, [finger.explanation for finger in fingers])
