"""Version 2 of a saved model: what predicts, and nothing of how it was found.

These field names and tags are a promise to everyone who holds a file. To extend the form, add a field whose
default means what files without it meant, or a new tag. Anything else needs a new version and a migration.
"""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

VERSION = 2

Number = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
Size = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Share = Annotated[float, Meta(ge=0, le=1)]
Position = Annotated[int, Meta(ge=0, le=2**62)]
Columns = list[list[Number]]  # one list for each input


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """An older gpkit refuses a field that it does not know, since ignoring it would change the answers."""


class SavedKernel(Record):
    kind: str
    parameters: dict[str, Number | list[Number]] = {}
    parts: list["SavedKernel"] = []
    inputs: list[Position] = []


class SavedBoxCox(Record, tag_field="kind", tag="box-cox"):
    power: Number
    unit: Positive
    linear_below: bool = False


class SavedTrend(Record):
    level: Number
    centre: list[Number]
    half_span: list[Positive]
    terms: list[list[Position]]
    steps: list[tuple[Number, Number]] = []

    def __post_init__(self) -> None:
        require(all(before < after for before, after in self.steps), "a step ends before it begins")


class SavedNoiseShape(Record):
    knots: Columns
    log_sd: Columns
    variance: list[list[Size]] = []
    largest_variance: Size = 0.0

    def __post_init__(self) -> None:
        sizes = [list(map(len, each)) for each in (self.knots, self.log_sd, self.variance or self.knots)]
        require(sizes[0] == sizes[1] == sizes[2] and all(sizes[0]), "a noise shape lacks a value for a knot")
        require(all(map(_is_sorted, self.knots)), "a noise shape's knots are out of order")


class SavedSerialCorrelation(Record, tag_field="kind", tag="serial"):
    share: Share
    memory: Positive
    loadings: Columns = []


class SavedGroupCorrelation(Record, tag_field="kind", tag="groups"):
    share: Share
    labels: list[Position]
    loadings: Columns = []


class SavedSumOfCorrelations(Record, tag_field="kind", tag="sum"):
    sources: list[SavedSerialCorrelation | SavedGroupCorrelation]

    def __post_init__(self) -> None:
        require(sum(each.share for each in self.sources) <= 1, "the shares of its errors add up to over 1")


class SavedSummaryCorrelation(Record, tag_field="kind", tag="summary"):
    share: Share
    rows: list[list[Number]]  # each ends at the diagonal, and leaves out the zeros that it begins with


class SavedPoints(Record):
    x: Columns
    y: list[Number]


class SavedObservations(Record):
    sd: Positive | list[Positive]
    points: SavedPoints | None = None  # None: the model's distinct used rows
    correlation: (
        SavedSerialCorrelation
        | SavedGroupCorrelation
        | SavedSumOfCorrelations
        | SavedSummaryCorrelation
        | None
    ) = None


class SavedComponent(Record):
    label: str
    weight: Positive
    kernel: SavedKernel
    trend: SavedTrend
    observations: Position  # in the model's list
    noise_scale: Positive
    dof: Positive | None  # None: infinite
    noise_sd: Positive
    rounding: Share
    noise_shape: Position | None = None  # in the model's list
    noise_dof: Positive | None = None  # None: as `dof`
    band_factor: Position | None = None  # in the same list
    inducing: Columns | None = None
    offset_sd: Size = 0.0
    x_scales: list[SavedBoxCox | None] = []
    y_scale: SavedBoxCox | None = None


class SavedAverage(Record, tag_field="kind", tag="matched-moments"):
    """The components' answers merge into one Student's t."""


class SavedPieces(Record, tag_field="kind", tag="pieces"):
    borders: list[Number]

    def __post_init__(self) -> None:
        require(_is_sorted(self.borders), "the pieces' borders are out of order")


class SavedInput(Record):
    name: str
    values: list[Number | None]
    kind: Literal["number", "date", "utc-date", "category"] = "number"
    levels: list[str] = []
    heading: str | None = None

    def __post_init__(self) -> None:
        require(bool(self.levels) == (self.kind == "category"), "only a category has levels, and it must")
        require(len(set(self.levels)) == len(self.levels), "a category has a level twice")


class SavedFinding(Record):
    code: str
    message: str
    rows: list[Position] = []
    inputs: list[Position] = []
    value: Number | None = None


class SavedCheck(Record):
    """The 95% intervals that the model gave at x when it was saved."""

    x: list[Number]
    curve: tuple[Number, Number]
    reading: tuple[Number, Number]
    tolerance: Size


class SavedModel(Record):
    format_version: Literal[2]
    inputs: Annotated[list[SavedInput], Meta(min_length=1)]
    y: list[Number | None]
    given_noise: Positive | list[Positive | None] | None
    unused_rows: list[Position]
    copies: list[tuple[Position, Position]]  # (row, the earlier row that it repeats)
    outliers: list[Position]
    findings: list[SavedFinding]
    resolution: Positive | None
    noise_floor: Size
    combination: SavedAverage | SavedPieces
    components: Annotated[list[SavedComponent], Meta(min_length=1)]
    observations: list[SavedObservations]
    noise_shapes: list[SavedNoiseShape]
    checks: list[SavedCheck]
    y_name: str = "y"


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _is_sorted(values: Sequence[float]) -> bool:
    return all(before <= after for before, after in pairwise(values))
