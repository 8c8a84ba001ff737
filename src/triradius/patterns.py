"""The classes that a model can give, and how they merge."""

from triradius.errors import UsageError

ARCH = "arch"
TENTED_ARCH = "tented_arch"
LEFT_LOOP = "left_loop"
RIGHT_LOOP = "right_loop"
WHORL = "whorl"
LOOP = "loop"

PATTERNS = (ARCH, TENTED_ARCH, LEFT_LOOP, RIGHT_LOOP, WHORL)
SCHEMES = {5: PATTERNS, 4: (ARCH, LEFT_LOOP, RIGHT_LOOP, WHORL), 3: (ARCH, LOOP, WHORL)}
SEXES = ("female", "male")

PLAIN = "plain"
CENTRAL_POCKET = "central_pocket"
DOUBLE_LOOP = "double_loop"
ACCIDENTAL = "accidental"
#: The kinds of whorl, and the ways that its ridge can pass the right delta: inner, meeting and outer.
SUBTYPES = (PLAIN, CENTRAL_POCKET, DOUBLE_LOOP, ACCIDENTAL)
TRACINGS = ("I", "M", "O")

#: Shares of all fingers, from the 27,000 labels that ship with NIST's PCASYS.
NATURAL_SHARES = {ARCH: 0.036, TENTED_ARCH: 0.030, LEFT_LOOP: 0.317, RIGHT_LOOP: 0.303, WHORL: 0.308}

_COARSER = {TENTED_ARCH: ARCH, LEFT_LOOP: LOOP, RIGHT_LOOP: LOOP}
_MIRRORED = {LEFT_LOOP: RIGHT_LOOP, RIGHT_LOOP: LEFT_LOOP}


def merge(label: str, classes: tuple[str, ...]) -> str:
    """The name that `label` goes by among `classes`; unchanged when none of them covers it."""
    coarser = _COARSER.get(label, label)
    return coarser if label not in classes and coarser in classes else label


def mirror(label: str) -> str:
    """The class of a print's mirror image."""
    return _MIRRORED.get(label, label)


def schemes_within(classes: tuple[str, ...]) -> dict[int, tuple[str, ...]]:
    """Every scheme that a model of `classes` can answer in, by its number of classes."""
    if classes not in SCHEMES.values():
        return {len(classes): classes}
    return {count: scheme for count, scheme in SCHEMES.items() if count <= len(classes)}


def choose_scheme(classes: tuple[str, ...], count: int | None) -> tuple[str, ...]:
    """The scheme of `count` classes for a model of `classes`; its own when `count` is None."""
    schemes = schemes_within(classes)
    if count is not None and count not in schemes:
        offered = " or ".join(map(str, schemes))
        raise UsageError(f"This model answers in {offered} classes, not {count}.")
    return schemes[count or len(classes)]
