"""CSV and its kin. The separator is the one under which a header appears."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from aspectmodels.errors import BadRecordError
from aspectstream.files.header import SEARCHED_ROWS, header_rank, name_cells, no_header
from aspectstream.files.rows import MAX_ROW_CHARS, FileError, Layout, Row, is_blank, too_long

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_BARE_NAMES = re.compile(r'"?[^\W\d][\w ]{0,30}"?([,;\t]"?[^\W\d][\w ]{0,30}"?)+\s*')
_MAX_REREADS = 10

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


def looks_like_table(head: Sequence[str], layout: Layout) -> bool:
    """For a file whose name does not tell a table from a listing a line."""
    first = next(index for index, line in enumerate(head) if not is_blank(line))
    index, _, cells = _likeliest_header(head, layout)
    _, known, width = header_rank(cells, layout)
    titled = known > 1 or (known == 1 and width > 1 and bool(_BARE_NAMES.fullmatch(head[index])))
    return bool(
        layout.named_columns or titled or (known and index == first) or _BARE_NAMES.fullmatch(head[first])
    )


def delimited_rows(pieces: Iterator[str], layout: Layout) -> Iterator[Row]:
    head = list(islice(pieces, SEARCHED_ROWS))
    index, separator, header = _likeliest_header(head, layout)
    if not header_rank(header, layout)[0]:
        raise no_header(header, layout)
    if len(header) == 1:
        separator = _NO_SEPARATOR
    yield from name_cells(header, _split(chain(head[index + 1 :], pieces), separator, index + 1), layout)


def _likeliest_header(head: Sequence[str], layout: Layout) -> tuple[int, str, list[str]]:
    readings = [
        (index, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for index, line in enumerate(head)
        for separator in _SEPARATORS
    ]
    return max(readings, key=lambda reading: header_rank(reading[2], layout))


def _split(
    pieces: Iterator[str], separator: str, line: int
) -> Iterator[tuple[str, list[str] | BadRecordError]]:
    """A stray quote would swallow the rows below it, so those are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    row, furthest, reread = line, line, 0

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
