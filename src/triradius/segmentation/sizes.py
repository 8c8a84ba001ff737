"""Whether an image is larger than one print."""

from triradius.fingers import is_stated, shows_several
from triradius.reading.prints import Print

#: The box of a rolled print has 2.4 square inches, and that of a plain thumb is 2 inches long.
_SINGLE_AREA, _SINGLE_LENGTH = 2.9, 2.1
#: An image that is said to hold one finger is believed, unless it is as large as a slap.
_STATED_AREA = 5.5


def may_hold_several(image: Print, ppi: float) -> bool:
    if shows_several(image.finger):
        return True
    rows, columns = (side / ppi for side in image.shape)
    if is_stated(image.finger):
        return rows * columns > _STATED_AREA
    return rows * columns > _SINGLE_AREA or max(rows, columns) > _SINGLE_LENGTH
