"""Slaps, cards, pages and photographs to single fingers.

Only geometry and colour decide, never a network, so a file's parts are the same under every model.
"""

from dataclasses import replace

from triradius.decision.refusals import Reason, Refusal
from triradius.fingers import is_not_a_finger, shows_several
from triradius.reading.prints import Print
from triradius.ridges.resampling import STANDARD_PPI
from triradius.segmentation.recognition import Kind, is_bold, is_shaded_as_skin, kind_by_colour
from triradius.segmentation.sizes import may_hold_several

__all__ = ["segment"]

#: The pixels, on an image's shorter side, that a photograph needs to show its ridges, or a pair of prints.
_LEAST_PIXELS = 110
#: Scanners of prints write these tags, and cameras do not.
_SCANNED = (500, 1000)


def segment(image: Print, several: bool = False) -> list[Print]:
    """The fingers in an image. Raises `Refusal` for a palm, or a card that shows no ridges.

    One print comes back without a `part`: as it is, made from a photograph, or cut from its joint.
    An image of a single print's size is searched only if `several` says that it seems to hold more. Where an
    image has parts without `several`, it has the same ones with it.
    """
    if is_not_a_finger(image.finger):
        raise Refusal(Reason.not_a_finger, image.ppi)
    if min(image.shape) < _LEAST_PIXELS:
        return [image]
    large = may_hold_several(image, image.ppi or STANDARD_PPI)
    single = not (large or several)
    if single and is_bold(image):
        return [image]
    kind, prints = _by_colour(image) if image.has_colour and not _is_scanned_page(image) else (None, [])
    if not (prints or single):
        from triradius.segmentation.impressions import cut_impressions

        prints = cut_impressions(image, several)
    if len(prints) == 1 and not shows_several(image.finger):
        prints = [replace(prints[0], part=None, box=None, finger=image.finger, impression=image.impression)]
    prints = prints or [image]
    if not image.mirrored_given and (
        kind is Kind.UNSURE or (kind is None and _may_be_skin(image, prints, faint=single))
    ):
        # A mirrored hand is the other hand.
        return [
            replace(one, mirror_unsure=True, finger=one.finger if one.part is None else None)
            for one in prints
        ]
    return prints


def _is_scanned_page(image: Print) -> bool:
    """No camera claims so fine a resolution, and a large page's colours would take most of a gigabyte."""
    return image.ppi is not None and image.ppi >= 400 and max(image.shape) > 6 * image.ppi


def _by_colour(image: Print) -> tuple[Kind | None, list[Print]]:
    """What the image's colours say that it is, if they say anything; and if it is skin, its prints."""
    from triradius.segmentation.photographs import cut_photograph
    from triradius.segmentation.silhouettes import find_silhouette, thumbnail

    colours = thumbnail(image)
    if (silhouette := find_silhouette(colours)) is None:
        return None, []
    kind = kind_by_colour(image, colours, silhouette)
    return kind, cut_photograph(image, silhouette) if kind is Kind.SKIN else []


def _may_be_skin(image: Print, prints: list[Print], faint: bool) -> bool:
    """`faint` says that the prints are already known not to be bold."""
    if image.impression is not None or (image.ppi in _SCANNED and not image.ppi_given):
        return False
    # One bold finger clears them all.
    if not faint and any(map(is_bold, prints)):
        return False
    return 2 * sum(map(is_shaded_as_skin, prints)) >= len(prints)
