"""triradius calibrate"""

from triradius.cli import learning
from triradius.cli.console import counted, progress, say
from triradius.cli.learning import ModelOutput, Name
from triradius.cli.options import Data, Jobs, Mirrored, ModelFile, Overwrite, Ppi, Raw
from triradius.cli.outputs import check_outputs
from triradius.errors import needs_extra


def command(
    data: Data,
    output: ModelOutput,
    model: ModelFile = None,
    name: Name = None,
    overwrite: Overwrite = False,
    ppi: Ppi = None,
    mirrored: Mirrored = None,
    raw: Raw = None,
    jobs: Jobs = None,
) -> int:
    """Refit a model's confidence and candidates to your own labelled prints.

    The network stays as it is. Use prints of people that the model was not trained on.
    """
    check_outputs([output], [*data, model], overwrite)
    from triradius.model.model import load_model
    from triradius.render.figures import seen_in_words

    with needs_extra("train"):
        from triradius.training.calibrating import calibrate

    old = load_model(model)
    with progress() as report:
        result = calibrate(
            data, old, name=name, ppi=ppi, mirrored=mirrored, raw=raw, jobs=jobs, progress=report
        )
    learning.write(output, result.model.data)
    learning.say_unreadable(result.unreadable)
    if result.model_labels:
        say(f"Left out {counted(result.model_labels, 'label')} that a model made.")
    if result.refused:
        say(f"Left out {counted(result.refused, 'print')} that the model refuses.")
    learning.say_thin_classes(result.model)
    if result.seen["prints"]:
        say(
            f"Warning: the model was trained on {seen_in_words(result.seen)}, so "
            "this calibration is overconfident "
            "and the error rate will not hold on new prints. Calibrate on other people."
        )
    calibration = result.model.manifest.calibration
    used = sum(own.count for own in calibration.scores[len(old.classes)].values())
    say(
        f"Calibrated on {counted(used, 'print')}: the temperature went from "
        f"{old.manifest.calibration.temperature:.2f} to {calibration.temperature:.2f}. "
        f"Wrote {result.model.id} to {output}."
    )
    return int(bool(result.unreadable))
