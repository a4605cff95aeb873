"""Finding a table's header under whatever stands above it, and naming the cells below."""

from collections.abc import Iterable, Iterator, Sequence
from operator import eq

from aspectmodels.core.errors import BadRecordError
from aspectstream.files.rows import TEXT_COLUMNS, USUAL_COLUMNS, FileError, FileRow, Layout, fold, is_blank

SEARCHED_ROWS = 50


class Cells(dict[str, str]):
    """A row by its folded column names. Unlike in JSON, numbers and truth values are still text."""


def header_rank(cells: Sequence[str], layout: Layout) -> tuple[bool, int, int]:
    """Whether the row will do as the header; then how many names we know, and how many it has."""
    names = {fold(cell) for cell in cells} - {""}
    named = set(layout.named_columns)
    if layout.ids_only:
        enough = bool(layout.id_column or "id" in names or names.intersection(TEXT_COLUMNS))
    else:
        enough = bool(layout.text_columns or names.intersection(TEXT_COLUMNS))
    width = sum(not name[0].isdigit() for name in names)
    return enough and named <= names, len(names & {*named, *USUAL_COLUMNS}), width


def no_header(likeliest: Sequence[str], layout: Layout) -> FileError:
    names = [name for cell in likeliest if (name := cell.strip()[:40])]
    found = f"The columns seem to be: {', '.join(map(repr, names[:30]))}."
    if missing := [name for name in layout.named_columns if name not in map(fold, likeliest)]:
        return FileError(f"No column is named {missing[0]!r}. {found}")
    if layout.ids_only:
        return FileError(f"No column is named 'id'. {found} Name the right one with --id-column.")
    return FileError(
        f"No column is named 'text' or 'description' in the first {SEARCHED_ROWS} rows. {found} "
        "Name the right one with --text-column, or pass --input-format text if each line is a listing."
    )


def name_cells(
    header: Sequence[str], rows: Iterable[tuple[str, Sequence[str] | BadRecordError]], layout: Layout
) -> Iterator[FileRow]:
    names = [fold(cell) for cell in header]
    for name in (*USUAL_COLUMNS, *layout.named_columns):
        if names.count(name) > 1:
            raise FileError(
                f"Two columns are named {name!r}. Rename one; --text-column and --id-column take any name."
            )
    for place, cells in rows:
        if isinstance(cells, BadRecordError):
            yield FileRow(place, cells)
        elif not all(map(is_blank, cells[len(names) :])):
            message = (
                f"The row has {len(cells)} cells and the header {len(names)}. "
                "Put a text that holds the separator in double quotes."
            )
            yield FileRow(place, BadRecordError("extra_cells", message))
        elif not all(map(is_blank, cells)) and not _repeats(cells, names):
            named = zip(names, cells, strict=False)
            yield FileRow(place, Cells((name, cell) for name, cell in named if not is_blank(cell)))


def _repeats(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Files that were joined repeat their header."""
    return len(cells) == len(names) and all(map(eq, map(fold, cells), names))
