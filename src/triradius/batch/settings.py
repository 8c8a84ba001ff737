"""The side file that says how a result file's rows were made, so that no resume mixes two kinds."""

import json
import os
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from triradius.decision.conformal import DEFAULT_ERROR_RATE
from triradius.decision.fuzzy import FuzzyRule
from triradius.errors import DataError
from triradius.files import replacing
from triradius.model.model import Model, Options
from triradius.tables.writer import Format

#: Raise this only for a change that older releases would misread. A new field needs a default.
FORMAT_VERSION = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Everything but the files that decides what the rows hold. Fields are named after their options."""

    model: str
    format: str
    classes: int
    ppi: float | None
    mirrored: bool | None
    raw: str | None = None
    error_rate: float | None
    fuzzy: str | None
    #: The working folder, which relative sources start from.
    folder: str

    @classmethod
    def of(cls, model: Model, options: Options, format: Format) -> "Settings":
        """With defaults filled in, so that giving one is the same as leaving it out."""
        decider = model.decider(**options)
        fuzzy = decider.rule if isinstance(decider.rule, FuzzyRule) else None
        return cls(
            model=model.id,
            format=format.value,
            classes=len(decider.classes),
            ppi=options.get("ppi"),
            mirrored=options.get("mirrored"),
            raw="{}x{}".format(*raw) if (raw := options.get("raw")) else None,
            error_rate=None if fuzzy else options.get("error_rate") or DEFAULT_ERROR_RATE,
            fuzzy=f"{fuzzy.second},{fuzzy.third}" if fuzzy else None,
            folder=str(Path.cwd()),
        )

    @classmethod
    def read(cls, result: Path) -> "Settings":
        path = settings_path(result)
        try:
            data = json.loads(path.read_bytes())
            if data["format_version"] > FORMAT_VERSION:
                raise DataError(f"{result} was written by a newer release; upgrade Triradius to resume it.")
            if data["format_version"] == 1:  # It had no --no-mirrored.
                data["mirrored"] = data["mirrored"] or None
            return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise DataError(
                f"{result} cannot be resumed: {path.name}, which says how its rows were made, is missing or "
                "damaged. Put it back beside the result, or start again with --overwrite."
            ) from error

    def write(self, result: Path) -> None:
        with replacing(settings_path(result)) as scratch, scratch.open("w", encoding="utf-8") as file:
            json.dump({"format_version": FORMAT_VERSION, **asdict(self)}, file, indent=2)
            file.flush()
            os.fsync(file.fileno())

    def differences(self, now: "Settings") -> list[str]:
        """Such as "--ppi was 500 and is now not given"."""
        before, after = asdict(self), asdict(now)
        return [
            f"--{name.replace('_', '-')} was {_spell(value)} and is now {_spell(after[name])}"
            for name, value in before.items()
            if name != "folder" and value != after[name]
        ]


def settings_path(result: Path) -> Path:
    return result.with_name(f"{result.name}.settings.json")


def _spell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "not given", True: "given", False: "turned off"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)
