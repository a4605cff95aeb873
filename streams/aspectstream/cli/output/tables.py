"""Rows on standard output: aligned for a person, or as CSV or JSON."""

import codecs
import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import orjson

from aspectstream.cli.output.terminal import printable, write_line

TableFormat = Literal["text", "csv", "json"]

# One long cell should not push every row's later columns off the screen.
_WIDEST_ALIGNED = 50


def write_table(rows: Sequence[Mapping[str, object]], form: TableFormat) -> None:
    """A cell is a string, a number or a sequence, which may be nested."""
    if form == "json":
        write_line(orjson.dumps(rows))
        return
    header = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[_flat(row.get(name, "")) for name in header] for row in rows]
    if rows and form == "csv":
        write_csv([header, *cells])
    elif rows:
        _write_text([header, *cells])


def _flat(cell: object) -> object:
    if not isinstance(cell, list | tuple):
        return cell
    return (
        " ".join(f"[{_flat(part)}]" for part in cell)
        if cell and isinstance(cell[0], tuple)
        else ", ".join(cell)
    )


def write_csv(lines: Iterable[Iterable[object]]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    table = codecs.getwriter("utf-8-sig")(sys.stdout.buffer)
    csv.writer(table).writerows(map(_inert, line) for line in lines)


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _write_text(lines: Sequence[Sequence[object]]) -> None:
    texts = [[f"{cell:g}" if isinstance(cell, float) else printable(cell) for cell in line] for line in lines]
    widths = [min(_WIDEST_ALIGNED, max(map(len, column))) for column in zip(*texts, strict=True)]
    aligns = [str.rjust if isinstance(cell, int | float) else str.ljust for cell in lines[1]]
    for line in texts:
        padded = (align(text, width) for text, width, align in zip(line, widths, aligns, strict=True))
        write_line("  ".join(padded).rstrip().encode())
