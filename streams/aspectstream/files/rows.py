"""What the readers of each format have in common."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from aspectmodels.core.errors import AspectError, BadRecordError

MAX_ROW_CHARS = 4_000_000
TEXT_COLUMNS = ("text", "description")
LABEL_COLUMNS = ("term", "terms", "start", "end", "label", "doc", "document")
USUAL_COLUMNS = ("id", *TEXT_COLUMNS, "domain", "lang", "meta")

Format = Literal["json", "csv", "xlsx", "text"]

# Bytes that did not decode are kept as these, so that only their rows are refused.
UNDECODED = re.compile("[\udc80-\udcff]")


class FileError(AspectError):
    """A file that cannot be read on, as opposed to a bad row in it."""


@dataclass(frozen=True)
class Layout:
    """What the user says about the files. `domain` and `lang` replace those of the rows."""

    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    meta_columns: tuple[str, ...] = ()
    domain: str | None = None
    lang: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    format: Format | None = None
    ids_only: bool = False
    attribute_columns: tuple[str, ...] = ()

    @property
    def named_columns(self) -> list[str]:
        names = (*self.text_columns, self.id_column, *self.meta_columns, *self.attribute_columns)
        return [fold(name) for name in names if name]


class FileRow(NamedTuple):
    """`content` is a JSON value, the cells of a table's row, or why the row cannot be read."""

    place: str
    content: object


def fold(name: str) -> str:
    """A name that wraps in its cell is typed with a space."""
    return " ".join(name.replace("\ufeff", "").split()).casefold()


def is_blank(line: str) -> bool:
    return not line.strip()


def undecodable(encoding: str | None) -> BadRecordError:
    return BadRecordError(
        "bad_encoding",
        f"The bytes are not {encoding or 'UTF-8'} text. "
        "Save the file as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16.",
    )


def too_long() -> BadRecordError:
    return BadRecordError(
        "row_too_long", f"The row is longer than {MAX_ROW_CHARS:,} characters. Put one listing in each row."
    )


def whole_lines(pieces: Iterator[str]) -> Iterator[tuple[int, str | None]]:
    """Numbered lines from pieces of at most MAX_ROW_CHARS; None for a line that is longer."""
    for number, piece in enumerate(pieces, 1):
        if len(piece) < MAX_ROW_CHARS or piece.endswith("\n"):
            yield number, piece
        else:
            next((rest for rest in pieces if rest.endswith("\n")), None)
            yield number, None
