"""The content model. A report is a list of these blocks, and every text in them is plain text."""

import re
from typing import Any, Literal

import msgspec

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


class Cell(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    value: float | None = None  # unrounded, for spreadsheets
    tone: str = ""  # "strong", or a verdict
    link: str = ""  # a file beside the report


class _Block(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Heading(_Block, frozen=True):
    text: str
    level: Literal[1, 2] = 1
    new_page: bool = False


class Paragraph(_Block, frozen=True):
    text: str
    style: Literal["plain", "lead", "note", "code", "end"] = "plain"


class Bullets(_Block, frozen=True):
    items: list[str]


class Facts(_Block, frozen=True):
    """Pairs of a label and its text: as rows, in two columns, as large tiles, or under signature lines."""

    items: list[tuple[str, str]]
    style: Literal["rows", "columns", "tiles", "signatures"] = "rows"


class Banner(_Block, frozen=True):
    title: str
    text: str
    tone: str


class Listing(_Block, frozen=True):
    """A table on the page."""

    caption: str
    header: list[str]
    rows: list[list[Cell]]
    text_columns: tuple[int, ...] = ()  # aligned left; the rest hold numbers
    fold: int = 1  # on a page, a long narrow table is set in this many parts, side by side

    def folded(self) -> "Listing":
        height, width = -(-len(self.rows) // self.fold), len(self.header)
        rows = self.rows + [[Cell("")] * width] * (height * self.fold - len(self.rows))
        joined = [[cell for part in rows[row::height] for cell in part] for row in range(height)]
        text_columns = tuple(at + part * width for part in range(self.fold) for at in self.text_columns)
        return Listing(self.caption, self.header * self.fold, joined, text_columns, self.fold)


class Figure(_Block, frozen=True):
    caption: str
    svg: str
    narrow_svg: str = ""  # drawn again for a phone, so that its text stays legible


Block = Heading | Paragraph | Bullets | Facts | Banner | Listing | Figure


class Document(msgspec.Struct, frozen=True):
    lang: str
    title: str
    subtitle: str
    page_label: list[str]  # the words before, between and after a page's number and the count of pages
    blocks: list[Block]
    number: str = ""
    letterhead: list[str] = []
    logo: bytes = b""
    logo_format: str = ""

    def for_pages(self) -> dict[str, Any]:
        """As plain data for a template, with the logo in base 64."""
        blocks = [block.folded() if isinstance(block, Listing) else block for block in self.blocks]
        data: dict[str, Any] = _printable(msgspec.to_builtins(msgspec.structs.replace(self, blocks=blocks)))
        return data


def printable(text: str) -> str:
    """Control characters have no picture, and XML forbids them."""
    return CONTROL_CHARACTERS.sub("", text)


def _printable(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _printable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_printable(item) for item in data]
    return printable(data) if isinstance(data, str) else data
