"""The Henry primary and secondary. Each takes fingers by position, and lacks those of unknown class."""

from collections.abc import Mapping

from triradius.fingers import FINGERS, opposite
from triradius.patterns import ARCH, NATURAL_SHARES, TENTED_ARCH, WHORL
from triradius.tenprint.fingerprints import MISSING_FINGER, RADIAL_LOOP, ULNAR_LOOP, Finger, pattern_on

_LETTERS = {ARCH: "A", TENTED_ARCH: "T", RADIAL_LOOP: "R", ULNAR_LOOP: "U", WHORL: "W"}
_SMALL_LETTERS = {"A": "a", "T": "t", "R": "r", "U": "", "W": ""}
#: What a whorl on each finger adds to the numerator and the denominator.
_VALUES = {
    finger: (0, 32 >> (finger + 1) // 2) if finger % 2 else (32 >> finger // 2, 0) for finger in FINGERS
}


def primaries(fingers: Mapping[int, Finger]) -> list[str]:
    """Every primary that the fingers allow, likeliest first. An unknown finger may be a whorl or not."""
    stood_for: dict[int | None, list[int]] = {}
    for finger in FINGERS:
        stood_for.setdefault(_stand_in(finger, fingers), []).append(finger)
    codes = [(1.0, 1, 1)]
    for source, served in stood_for.items():
        if source is None:
            whorl = 1.0
        else:
            whorl = fingers[source].whorl_chance if source in fingers else NATURAL_SHARES[WHORL]
        above, below = (sum(_VALUES[finger][side] for finger in served) for side in (0, 1))
        ways = [way for way in ((1 - whorl, 0, 0), (whorl, above, below)) if way[0]]
        codes = [(p * q, top + a, bottom + b) for p, top, bottom in codes for q, a, b in ways]
    return [f"{top}/{bottom}" for _, top, bottom in sorted(codes, key=lambda code: -code[0])]


def secondary(fingers: Mapping[int, Finger]) -> str | None:
    """The right hand over the left, such as `aU/Wt`; None unless the letter of every finger is known."""
    letters = []
    for finger in FINGERS:
        source = _stand_in(finger, fingers)
        if source is None:
            letters.append(_LETTERS[WHORL])
        elif source in fingers and (letter := _LETTERS.get(pattern_on(source, fingers[source].label))):
            letters.append(letter)
        else:
            return None
    return "/".join(
        _SMALL_LETTERS[thumb] + index + "".join(_SMALL_LETTERS[letter] for letter in others)
        for thumb, index, *others in (letters[:5], letters[5:])
    )


def _stand_in(finger: int, fingers: Mapping[int, Finger]) -> int | None:
    """The finger whose class is filed: its opposite if it is missing, and None, a whorl, if both are."""
    return next((f for f in (finger, opposite(finger)) if fingers.get(f) != MISSING_FINGER), None)
