"""The one path from a file to what is known about each print in it. Every verb and route consumes this.

file ─ read ─▶ image ─ identify, segment ─▶ Print ─ infer ─▶ Analysis ─ decide ─▶ Prediction
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from triradius.decision.decider import Decider
from triradius.decision.prediction import Prediction
from triradius.decision.refusals import MESSAGES, Refusal
from triradius.errors import UsageError
from triradius.model.model import Inference, Model, Options
from triradius.patterns import mirror
from triradius.reading import read_prints
from triradius.reading.prints import Print, Source, Unreadable
from triradius.ridges.scale import Scale, find_scale
from triradius.segmentation import segment

if TYPE_CHECKING:
    from triradius.marks import Marks
    from triradius.model.embedding import Pattern

NO_SUCH_PART = "No part {} was cut from the image. Parts start at 0."
#: Refusals that the ridge flow helps to understand.
_SHOWN_BY_FLOW = ("poor_quality", "pattern_out_of_view")
#: Models are calibrated on impressions. This tempers their answers for photographs, where they err more.
_PHOTOGRAPH_DOUBT = 1.6
#: The chance that an image of unsure mirroring is an impression: smudged ink and negatives look like skin.
_AS_IT_IS = 0.55


def _unchanged(image: Any) -> Any:
    return image


@dataclass(frozen=True, slots=True, eq=False)
class Input:
    """A source of prints, with what the caller knows about it and wants of it. It pickles."""

    source: Source | Unreadable
    #: Gives an image, and each finger that is cut from it, its person and finger: a `FileOwner`.
    identify: Callable[[Any], Any] = _unchanged
    #: The images to read; None is all.
    indices: Collection[int] | None = None
    #: The one finger to keep of those that are cut from an image.
    part: int | None = None
    #: What a table says of this file's mirroring, unless the options say otherwise.
    mirrored: bool | None = None


@dataclass(eq=False)
class Analysis:
    """All that is known about one print. Each stage runs when it is first asked for, and only once."""

    image: Print | Unreadable
    model: Model
    decider: Decider
    #: Why segmentation found no finger in the image to show to the model.
    refusal: Refusal | None = None
    #: The slap, card or photograph that the print was cut from.
    page: Print | None = None

    @cached_property
    def inference(self) -> Inference:
        """The features, the pose and the network's outputs, or the reason to refuse the print."""
        return _infer([self])[0]

    @cached_property
    def prediction(self) -> Prediction:
        image = self.image
        about: dict[str, Any] = {
            name: getattr(image, name)
            for name in ("source", "index", "part", "box", "person", "finger", "mirrored")
        }
        about["model"] = self.model.id
        if isinstance(image, Unreadable):
            return Prediction(status="error", reason=image.reason, message=image.message, **about)
        return decide(self.inference, self.decider, impression=image.impression, **about)

    @cached_property
    def scale(self) -> Scale:
        """The resolution and the ridge spacing of a print that could be read."""
        assert isinstance(self.image, Print)
        return self.inference.scale or find_scale(self.image.pixels, self.image.ppi, self.image.ppi_given)

    @cached_property
    def marks(self) -> "Marks":
        """The cores, deltas, counts, subtype and tracing. They never change the prediction."""
        from triradius.marks import Marks, find_marks
        from triradius.ridges.flow import ridge_flow

        image, label = self.image, self.prediction.label
        refusal, ppi, pose = self.inference.refusal, self.inference.ppi, self.inference.pose
        if isinstance(image, Unreadable):
            return Marks()
        if label is None:
            return Marks(ridge_flow(image.pixels, ppi)) if ppi and refusal in _SHOWN_BY_FLOW else Marks()
        return find_marks(
            image, self.scale.ridge_ppi, label, pose.angle if pose else None, self.decider.classes
        )

    @cached_property
    def pattern(self) -> "Pattern | None":
        """The ridges around the centre, as the embedding reads them; None for a print without a class."""
        from triradius.model.embedding import find_pattern

        pose, features = self.inference.pose, self.inference.features
        if self.inference.logits is None or pose is None or features is None:
            return None
        assert features.working is not None and features.step is not None
        x, y = ((at + 0.5) / features.step - 0.5 for at in (pose.x, pose.y))
        return find_pattern(features.working, self.scale, x, y, pose.angle)

    @cached_property
    def embedding(self) -> np.ndarray | None:
        """The vector that a shortlist compares. Raises `UsageError` if the model has no embedding."""
        embedder = self.model.embedder
        return None if self.pattern is None else embedder.embed(self.pattern)[0]

    def under(self, model: Model) -> "Analysis":
        """The same print as another model sees it."""
        return self if model.id == self.model.id else replace(self, model=model, decider=model.decider())


def analyse(source: Source | Input, model: Model, **options: Unpack[Options]) -> Iterator[Analysis]:
    """An analysis of every print in a source, in order. A bad file gives one too, not an exception."""
    given = source if isinstance(source, Input) else Input(source)
    for analysis in find_prints(given, model, options):
        yield from split_if_several(analysis, given)


def analyse_one(source: Source | Input, model: Model, advice: str, **options: Unpack[Options]) -> Analysis:
    """The analysis of a source's only print. If it has several, raises `UsageError` with the `advice`."""
    first, *others = islice(analyse(source, model, **options), 2)
    if others:
        raise UsageError(f"{first.image.source or 'This file'} holds several prints; {advice}.")
    return first


def find_prints(given: Input, model: Model, options: Options) -> Iterator[Analysis]:
    """The stages before the model: read each image, say whose it is, and cut it into fingers."""
    decider = model.decider(**options)
    for image in _read(given, options):
        yield from _fingers(Analysis(given.identify(image), model, decider), given, given.part is not None)


def split_if_several(analysis: Analysis, given: Input) -> list[Analysis]:
    """An image of one print's size is searched for fingers only once the model has seen several in it."""
    if analysis.image.part is None and analysis.inference.refusal == "several_fingers":
        return _fingers(analysis, given, several=True)
    return [analysis]


def infer_together(analyses: Sequence[Analysis]) -> None:
    """Run one model on several prints at once, which is quicker than one by one."""
    for analysis, inference in zip(analyses, _infer(analyses), strict=True):
        analysis.inference = inference


def decide(inference: Inference, decider: Decider, **about: Any) -> Prediction:
    """The row for what a model inferred. `about` holds the fields that say which print and model it is."""
    if inference.ppi is not None:
        about |= {"ppi": round(inference.ppi), "ppi_guessed": inference.ppi_guessed}
    if inference.logits is None:
        reason = str(inference.refusal)
        return Prediction(status="refused", reason=reason, message=MESSAGES[reason], **about)
    candidates, probabilities = decider.decide(inference.logits, inference.in_view)
    return Prediction(
        status="classified" if len(candidates) == 1 else "uncertain",
        label=candidates[0],
        confidence=probabilities[candidates[0]],
        candidates=candidates,
        probabilities=probabilities,
        **about,
    )


def _read(given: Input, options: Options) -> Iterator[Print | Unreadable]:
    if isinstance(given.source, Unreadable):
        return iter([given.source])
    mirrored = given.mirrored if options.get("mirrored") is None else options["mirrored"]
    return read_prints(
        given.source, ppi=options.get("ppi"), mirrored=mirrored, raw=options.get("raw"), indices=given.indices
    )


def _fingers(whole: Analysis, given: Input, several: bool) -> list[Analysis]:
    image = whole.image
    if isinstance(image, Unreadable):
        return [whole]
    try:
        fingers = segment(image, several)
    except Refusal as refusal:
        return [replace(whole, refusal=refusal)]
    except Exception as error:
        return [failed(whole, error)]
    if given.part is not None:
        fingers = [finger for finger in fingers if finger.part == given.part]
        if not fingers:
            missing = image.unreadable("missing", NO_SUCH_PART.format(given.part))
            return [replace(whole, image=replace(missing, part=given.part))]
    if fingers == [image]:
        return [whole]
    return [
        replace(whole, image=own)
        if own.part is None
        else replace(whole, image=given.identify(own), page=image)
        for own in fingers
    ]


def failed(analysis: Analysis, error: Exception) -> Analysis:
    """The error row that stands for a print on which our own code raised. The error's text may quote it."""
    assert isinstance(analysis.image, Print)
    message = f"Triradius failed on this print ({type(error).__name__}). Please report it as a bug."
    return replace(analysis, image=analysis.image.unreadable("failed", message))


def _infer(analyses: Sequence[Analysis]) -> list[Inference]:
    model = analyses[0].model
    shown = {own: own.image for own in analyses if isinstance(own.image, Print) and not own.refusal}
    found = dict(zip(shown, model.infer([*shown.values()]), strict=True))
    for analysis, image in shown.items():
        if image.photographed and (logits := found[analysis].logits) is not None:
            found[analysis] = found[analysis]._replace(logits=logits / _PHOTOGRAPH_DOUBT)
        if image.mirror_unsure and (logits := found[analysis].logits) is not None:
            # It may be a photograph or an impression, so a loop may slant either way.
            mirrored = logits[[model.classes.index(mirror(name)) for name in model.classes]]
            either = np.logaddexp(logits + np.log(_AS_IT_IS), mirrored + np.log(1 - _AS_IT_IS))
            found[analysis] = found[analysis]._replace(logits=either)
    return [
        Inference(None, own.refusal.reason, own.refusal.ppi) if own.refusal else found.get(own, Inference())
        for own in analyses
    ]
