"""CSV and its kin. The separator is the one under which a header appears."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from aspectmodels.core.errors import BadRecordError
from aspectstream.files.header import SEARCHED_ROWS, header_rank, name_cells, no_header
from aspectstream.files.rows import MAX_ROW_CHARS, FileError, FileRow, Layout, is_blank, too_long

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_BARE_NAME = r'"?[^\W\d][\w /()#%£$€-]{0,30}"?'
# Prose has a space after its commas. A data frame leaves its first column unnamed.
_BARE_NAMES = re.compile(rf"({_BARE_NAME})?([,;\t]{_BARE_NAME})+\s*")
_MAX_REREADS = 10

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


class _Header(NamedTuple):
    """A row that may be the header. It runs from the line `start` to the one before `end`."""

    cells: list[str]
    separator: str
    start: int
    end: int


def looks_like_table(head: Sequence[str], layout: Layout) -> bool:
    """For a file whose name does not tell a table from a listing a line."""
    filled = [line.strip() for line in head if not is_blank(line)]
    tabbed = len(filled) > 1 and all("\t" in line for line in filled)
    if layout.named_columns or tabbed or _BARE_NAMES.fullmatch(filled[0]):
        return True
    header = _likeliest_header(head, layout)
    _, known, width = header_rank(header.cells, layout)
    if known != 1:
        return known > 1
    is_first = all(map(is_blank, head[: header.start]))
    return is_first or (width > 1 and bool(_BARE_NAMES.fullmatch(head[header.start])))


def delimited_rows(pieces: Iterator[str], layout: Layout) -> Iterator[FileRow]:
    head = list(islice(pieces, SEARCHED_ROWS))
    header = _likeliest_header(head, layout)
    if not header_rank(header.cells, layout)[0]:
        raise no_header(header.cells, layout)
    separator = header.separator if len(header.cells) > 1 else _NO_SEPARATOR
    rows = _split(chain(head[header.end :], pieces), separator, header.start + 1, header.end)
    yield from name_cells(header.cells, rows, layout)


def _likeliest_header(head: Sequence[str], layout: Layout) -> _Header:
    readings: list[_Header] = []
    start = 0
    while start < len(head):
        here = [_row_at(head, start, separator) for separator in _SEPARATORS]
        readings += here
        # A line inside a quoted cell is no header, even if it says "Description".
        start = max(reading.end for reading in here)
    return max(readings, key=lambda reading: header_rank(reading.cells, layout))


def _row_at(head: Sequence[str], start: int, separator: str) -> _Header:
    reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _Header(next(reader), separator, start, start + reader.line_num)
    except csv.Error:  # a stray quote must not swallow the lines below it
        cells = next(csv.reader([head[start]], delimiter=separator, skipinitialspace=True))
        return _Header(cells, separator, start, start + 1)


def _split(
    pieces: Iterator[str], separator: str, row: int, line: int
) -> Iterator[tuple[str, list[str] | BadRecordError]]:
    """A stray quote would swallow the rows below it, so those are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    furthest, reread = line, 0

    def feed() -> Iterator[str]:
        size = 0
        while size < MAX_ROW_CHARS and (piece := again.popleft() if again else next(pieces, "")):
            taken.append(piece)
            size += len(piece)
            yield piece

    while True:
        taken.clear()
        cells: list[str] | BadRecordError
        try:
            cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error:
            furthest, reread = max(furthest, line + len(taken)), reread + len(taken) - 1
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _unquoted(taken[0], separator)
        row += 1
        place = f"row {row}" if row == line + 1 else f"row {row} (line {line + 1})"
        if len(taken[-1]) >= MAX_ROW_CHARS:
            raise FileError(f"At {place}: {too_long()}")
        if reread > _MAX_REREADS * furthest:
            raise FileError(f"Too many quotes are left open, as in {place}. Export the file again as CSV.")
        line += len(taken)
        yield place, cells


def _unquoted(line: str, separator: str) -> list[str] | BadRecordError:
    if separator == "\t":  # many programs write TSV with no quoting at all
        return line.removesuffix("\n").split("\t")
    return BadRecordError(
        "bad_quotes", 'A quoted cell is not closed where it ends. Write a quote inside it as two: "".'
    )
