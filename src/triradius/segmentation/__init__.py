"""Slaps, cards, pages and photographs to single fingers.

Only geometry decides, never a network, so a file's parts are the same under every model.
"""

from triradius.decision.refusals import Refusal
from triradius.fingers import is_not_a_finger, is_stated, shows_several
from triradius.reading.prints import Print
from triradius.ridges.resampling import STANDARD_PPI

__all__ = ["segment"]

#: The box of a rolled print has 2.4 square inches, and that of a plain thumb is 2 inches long.
_SINGLE_AREA, _SINGLE_LENGTH = 2.9, 2.1
#: An image that is said to hold one finger is believed, unless it is as large as a slap.
_STATED_AREA = 5.5
#: Two prints need this many pixels on the longer side to show their ridges.
_LEAST_PIXELS = 260


def segment(image: Print, several: bool = False) -> list[Print]:
    """The fingers in an image, or the image itself if it is one print. Raises `Refusal` if it can hold none.

    An image of a single print's size is not searched unless `several` says that it seems to hold more. Where
    an image is cut, `several` makes no difference to its parts.
    """
    if is_not_a_finger(image.finger):
        raise Refusal("not_a_finger", image.ppi)
    if max(image.shape) < _LEAST_PIXELS or not (several or _may_hold_several(image)):
        return [image]
    from triradius.segmentation.impressions import cut_impressions

    return cut_impressions(image, several)


def _may_hold_several(image: Print) -> bool:
    if shows_several(image.finger):
        return True
    rows, columns = (side / (image.ppi or STANDARD_PPI) for side in image.shape)
    if is_stated(image.finger):
        return rows * columns > _STATED_AREA
    return rows * columns > _SINGLE_AREA or max(rows, columns) > _SINGLE_LENGTH
