"""Whose finger an uploaded file shows. Its name is a client's, so it is never looked for on our disk."""

import os
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from triradius.datasets.owners import FileOwner, Owner
from triradius.tables.reader import Row

#: The resolver reads whole paths. Uploads are given paths in this folder, which does not exist.
UPLOADS = Path("/triradius-uploads").absolute()


def upload_path(name: str | None) -> Path:
    parts = (name or "").replace("\\", "/").replace(":", "_").split("/")
    return UPLOADS.joinpath(*(part for part in parts if part not in ("", ".", "..")))


class UploadOwner(FileOwner):
    """`others` are the `upload_path`s of the files that came with it, and of their folders.

    `apart` tells a card from another of the same name, which is another person's.
    """

    def __init__(
        self, name: str | None, others: Container[str] = (), rows: Sequence[Row] = (), apart: str = ""
    ) -> None:
        super().__init__(str(upload_path(name)), rows, others.__contains__)
        self.name, self._apart = name or "The upload", apart

    def owner(self, *arguments: Any, **options: Any) -> Owner:
        owner = super().owner(*arguments, **options)
        if owner.place == str(UPLOADS):
            return owner._replace(person=None, place=None)
        if self._apart and owner.place == self.path:
            return owner._replace(place=str(upload_path(f"{self._apart}/{self.name}")))
        return owner


def neighbours(names: Sequence[str | None]) -> set[str]:
    """The `others` of files that come together."""
    return {str(each) for path in map(upload_path, names) for each in (path, *path.parents)}


def as_uploaded(text: str) -> str:
    """A text with each `upload_path` in it given as its sender would know it."""
    return text.replace(f"{UPLOADS}{os.sep}", "")
