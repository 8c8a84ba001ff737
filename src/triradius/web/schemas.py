"""What the HTTP API takes and gives, as its OpenAPI description states it."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from triradius.decision.prediction import Prediction
from triradius.model.model import Options
from triradius.reading import parse_raw


class Asked(BaseModel):
    """The query of a request. An option that is left out keeps the value that the server started with."""

    model_config = ConfigDict(extra="forbid")

    name: str | None = Field(None, description="The file's name, for a body that is one file.")
    ppi: float | None = Field(
        None, description="The resolution of every image, such as 500, over its tag and its ridges."
    )
    mirrored: bool | None = Field(
        None, description="Whether the images are mirror images. Else only photographs of fingers are."
    )
    raw: str | None = Field(None, description="The size of a sensor dump with no header, such as `256x288`.")

    def options(self, defaults: Options) -> Options:
        given: Any = {name: getattr(self, name) for name in self.model_fields_set & Options.__optional_keys__}
        if self.raw is not None:
            given["raw"] = parse_raw(self.raw)
        return defaults | given


class AskedToClassify(Asked):
    classes: int | None = Field(
        None,
        description="4 merges the arches, and 3 also the loops. Else the model's own.",
        json_schema_extra={"enum": [5, 4, 3]},
    )
    error_rate: float | None = Field(
        None, description="The share of each class whose candidates may miss, such as 0.02."
    )


class AskedToExplain(AskedToClassify):
    format: Literal["json", "png"] = Field("json", description="The numbers for every print, or one picture.")
    index: int = Field(0, ge=0, description="Which image of the file to draw, from 0.")
    part: int | None = Field(
        None, ge=0, description="Which finger cut from it to draw, from 0. Else the first."
    )


class AskedToSearch(Asked):
    top: int = Field(100, ge=1, le=10_000, description="The candidates for each probe, from 1 to 10,000.")
    by_person: bool = Field(False, description="Rank people, by all the fingers that both sides have.")


@dataclass(frozen=True)
class Point:
    """A core or a delta, in the pixels of the file. The angle is in degrees."""

    x: float
    y: float
    angle: float
    strength: float


@dataclass(frozen=True)
class RidgeCount:
    """The ridges between a delta and a core."""

    side: Literal["left", "right"]
    delta: tuple[float, float]
    core: tuple[float, float]
    count: int


@dataclass(frozen=True, kw_only=True)
class Explanation(Prediction):
    """A prediction, and what the ridges show."""

    cores: tuple[Point, ...] = ()
    deltas: tuple[Point, ...] = ()
    counts: tuple[RidgeCount, ...] = ()
    ridge_count: int | None = None
    subtype: Literal["plain", "central_pocket", "double_loop", "accidental"] | None = None
    other_subtypes: tuple[str, ...] = ()
    tracing: Literal["I", "M", "O"] | None = None
    other_tracings: tuple[str, ...] = ()
    marks_agree: bool | None = None
    suggested_label: str | None = None
    ridge_spacing: float | None = None
    ridge_spacing_mm: float | None = None


class Health(BaseModel):
    status: Literal["ok"]
    model: str
    classes: tuple[str, ...]


class Problem(BaseModel):
    detail: str = Field(description="What went wrong, and what to do.")


_BYTES = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": _BYTES}}, "required": ["file"]}


def upload_with(query: type[Asked]) -> dict[str, Any]:
    """The description of a route that reads its own body and query.

    A file may come under any content type; and FastAPI's reading of a query would double its time a request.
    """
    fields = query.model_json_schema()["properties"]
    return {
        "parameters": [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in fields.items()
        ],
        "requestBody": {
            "required": True,
            "description": "One file's bytes under any content type, or a multipart form of files.",
            "content": {
                "application/octet-stream": {"schema": _BYTES},
                "multipart/form-data": {"schema": _FORM},
            },
        },
    }


PNG = {"content": {"image/png": {"schema": _BYTES}}}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The form is malformed or cut short, or holds something other than files.",
        401: "The server has a token, and the request lacks it.",
        403: "The request came from another web page, or under a name that is not this machine's.",
        408: "The upload stalled.",
        413: "The upload is past the server's limit.",
        422: "An option is wrong, or there is no print to draw or card to classify.",
        503: "The server is busy. Try again after the seconds in Retry-After.",
    }.items()
}
