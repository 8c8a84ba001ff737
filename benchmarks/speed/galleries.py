"""Folders of any number of prints, as hard links to a few real ones, and how to decode them barely."""

import io
import os
import shutil
from pathlib import Path

import nistitl
import numpy as np
import wsq  # noqa: F401  (registers WSQ with Pillow)
from PIL import Image

from triradius.datasets import load_dataset
from triradius.synthesis.cards import synthesize_card

KINDS = (
    *(f"{format}-{size}" for size in ("96", "512", "1000ppi") for format in ("png", "jpeg", "wsq")),
    "png-natural",
    "an2k",
    "slap-wsq",
    "card-jpeg",
    "photo-jpeg",
)
_ORIGINALS = 16
#: Under the 1,023 links that NTFS allows a file.
_LINKS = 1000


class Galleries:
    def __init__(self, scratch: Path) -> None:
        if "TRIRADIUS_DATA" not in os.environ:
            raise SystemExit("Set TRIRADIUS_DATA to the folder of real prints.")
        self._data = Path(os.environ["TRIRADIUS_DATA"])
        self._scratch = scratch
        self._originals: dict[str, list[Path]] = {}

    def folder(self, kind: str, count: int) -> Path:
        folder = self._scratch / f"{kind}-{count}"
        if not folder.exists():
            folder.mkdir()
            originals = self.originals(kind)
            latest = {}
            for number in range(count):
                turn, which = divmod(number, len(originals))
                path = folder / f"{number:08}{originals[which].suffix}"
                if turn % _LINKS == 0:
                    latest[which] = shutil.copyfile(originals[which], path)
                else:
                    path.hardlink_to(latest[which])
        return folder

    def originals(self, kind: str) -> list[Path]:
        if kind not in self._originals:
            self._originals[kind] = self._make(kind)
        return self._originals[kind]

    def _make(self, kind: str) -> list[Path]:
        """Files as their publishers saved them where there are any; else converted, or doubled in size."""
        if kind == "an2k":
            return [self._data / "formats/an2k/type-14-tpcard-nqm.an2"]
        if kind == "png-natural":  # One arch in sixteen, about as among all fingers.
            samples = load_dataset(self._data / "sd4-as-released")
            arches = [sample.path for sample in samples if "arch" in sample.label]
            others = [sample.path for sample in samples if "arch" not in sample.label]
            return arches[:3] + others[:45]
        if kind == "slap-wsq":
            return [self._data / "formats/wsq/a001_75.wsq"]
        if kind == "photo-jpeg":
            return sorted(self._data.glob("photos/finger/*.jpg"))[:_ORIGINALS]
        if kind == "card-jpeg":
            card = synthesize_card(np.random.default_rng(0)).pixels
            Image.fromarray(card).save(path := self._scratch / "card.jpeg", dpi=(500, 500), quality=90)
            return [path]
        format, size = kind.split("-")
        pattern = "socofing/*.png" if size == "96" else "sd4-as-released/**/*.png"
        found = sorted(self._data.glob("sd4-rolled/*.wsq" if kind == "wsq-512" else pattern))
        found = found[:: len(found) // _ORIGINALS][:_ORIGINALS]
        if kind in ("png-96", "png-512", "wsq-512"):
            return found
        made = []
        for number, path in enumerate(found[::4] if size == "1000ppi" else found):
            image = Image.open(path).convert("L")
            made.append(self._scratch / f"{kind}-original-{number}.{format}")
            if size == "1000ppi":
                image.resize((1024, 1024), Image.Resampling.BICUBIC).save(
                    made[-1], dpi=(1000, 1000), quality=90
                )
            else:
                image.save(made[-1], quality=90)
        return made


def decode(path: Path) -> None:
    """The baseline: Pillow turning a file into pixels, and nothing more."""
    sources: list[Path | io.BytesIO] = [path]
    if path.suffix == ".an2":
        message = nistitl.Message()
        message.parse(path.read_bytes())
        sources = [io.BytesIO(record.DATA) for record in message.iter(14)]
    for source in sources:
        with Image.open(source) as image:
            image.load()
