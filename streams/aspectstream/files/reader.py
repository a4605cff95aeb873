"""From rows to listings and labels. A bad row is reported, and the others go through."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import DEFAULT_DOMAIN, Label, Listing, parse_label, parse_listing
from aspectstream.files.formats import STDIN, read_rows
from aspectstream.files.header import Cells
from aspectstream.files.rows import (
    LABEL_COLUMNS,
    TEXT_COLUMNS,
    UNDECODED,
    USUAL_COLUMNS,
    FileError,
    Layout,
    fold,
    undecodable,
)

Record = TypeVar("Record", Listing, Label)
Fields = dict[str, Any]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")


class FileReader:
    """`report` gets a line for each bad row and each doubt.

    `refused` counts the bad rows, `derived` those with no id, and `domains` those that went through.
    `ignored` counts the attributes that could not be used.
    """

    def __init__(self, layout: Layout, report: Callable[[str], None]) -> None:
        try:
            parse_listing({"id": 0, "text": "-", "domain": layout.domain, "lang": layout.lang})
        except BadRecordError as error:
            raise FileError(f"Check --domain and --lang: {error}") from None
        self.layout = layout
        self.refused = 0
        self.derived = 0
        self.domains: Counter[str] = Counter()
        self.ignored: Counter[str] = Counter()
        self._report = report
        self._spellings: dict[str, str] = {}

    def listings(self, paths: Iterable[Path], domain: str = DEFAULT_DOMAIN) -> Iterator[Listing]:
        """`domain` is for the rows that name none."""
        return self._read(_checked(paths), partial(self._listing, domain), self.layout)

    def labels(self, paths: Iterable[Path], *, own_columns: bool = False) -> Iterator[Label]:
        """With `own_columns`, the layout's columns and format describe other files than these."""
        shared = Layout(domain=self.layout.domain, lang=self.layout.lang, encoding=self.layout.encoding)
        return self._read(_checked(paths), self._label, shared if own_columns else self.layout)

    def _read(
        self, paths: list[Path], parse: Callable[[Fields, Layout], Record], layout: Layout
    ) -> Iterator[Record]:
        for path in paths:
            name = "standard input" if path == STDIN else str(path)
            unseen, rows = set(layout.named_columns), 0
            try:
                for rows, (place, content) in enumerate(read_rows(path, layout), 1):  # noqa: B007
                    try:
                        fields = _fields(content)
                        unseen = set() if isinstance(content, Cells) else unseen.difference(fields)
                        record = parse(fields, layout)
                    except BadRecordError as error:
                        self.refused += 1
                        self._report(f"{name}, {place}: {error}")
                    else:
                        self._count(record.domain, f"{name}, {place}")
                        yield record
                if not rows:
                    self._report(f"{name} holds no rows.")
                elif unseen:
                    raise FileError(f"No record has a field named {min(unseen)!r}. Check its spelling.")
            except FileError as error:
                raise FileError(f"{name}: {error}") from None

    def _count(self, domain: str, place: str) -> None:
        if domain not in self.domains:
            letters = re.sub(r"\W", "", unicodedata.normalize("NFKC", domain).casefold())
            if (twin := self._spellings.setdefault(letters, domain)) != domain:
                self._report(f"{place}: {domain!r} and {twin!r} are two domains. If one, spell them alike.")
        self.domains[domain] += 1

    def _listing(self, domain: str, fields: Fields, layout: Layout) -> Listing:
        record = _record(fields, layout, USUAL_COLUMNS)
        record["attributes"] = _attributes(fields, layout)
        if isinstance(fields, Cells) and isinstance(record.get("meta"), str):
            record["meta"] = _json_cell(record["meta"])
        if not _has_id(record):
            record["id"] = self._derived_id(parse_listing(record, key="-", domain=domain))
        listing = parse_listing(record, domain=domain)
        self.ignored.update(listing.ignored)
        return listing

    def _label(self, fields: Fields, layout: Layout) -> Label:
        record = _record(fields, layout, (*USUAL_COLUMNS, *LABEL_COLUMNS))
        if isinstance(fields, Cells):
            record |= {name: _json_cell(record[name]) for name in ("start", "end", "terms") if name in record}
            record |= {"label": _TRUTH.get(fold(record["label"]))} if "label" in record else {}
        if not _has_id(record):
            # The verdict is no part of the id, so that a corrected label replaces the old one.
            draft = parse_label(record, key="-")
            record["id"] = self._derived_id(draft, record.get("start"), record.get("end"))
        return parse_label(record)

    def _derived_id(self, draft: Listing | Label, *position: object) -> str:
        """The same content gets the same id, so that a file published twice counts once."""
        self.derived += 1
        content = json.dumps([draft.domain, draft.lang, draft.text, *position])
        return hashlib.sha256(content.encode()).hexdigest()[:24]


def _has_id(record: Fields) -> bool:
    return record.get("id") not in (None, "")


def _check_id(record: Fields, fields: Fields, layout: Layout) -> None:
    if _has_id(record):
        # Many long numbers round to the same one, and each listing would replace the last.
        if isinstance(fields, Cells) and _ROUNDED.fullmatch(record["id"]):
            remedy = "Format that column as text, and export the file again."
            raise BadRecordError("bad_id", f"A spreadsheet has rounded the id to {record['id']}. {remedy}")
    elif layout.id_column or (layout.ids_only and not any(map(record.get, TEXT_COLUMNS))):
        raise BadRecordError("no_id", f"There is no id in {layout.id_column or 'id'!r}. Fill it in.")


def _record(fields: Fields, layout: Layout, columns: Iterable[str]) -> Fields:
    record = {name: fields[name] for name in columns if name in fields}
    if layout.text_columns:
        parts = (part for name in layout.text_columns for part in _text_parts(fields.get(fold(name))))
        record["text"] = "\n".join(part for part in parts if part.strip())
        record.pop("description", None)
    if layout.id_column:
        record["id"] = fields.get(fold(layout.id_column))
    meta = {name: fields.get(fold(name)) for name in layout.meta_columns}
    record |= {"meta": meta} if meta else {}
    _check_id(record, fields, layout)
    if layout.ids_only and _has_id(record):
        return {"id": record["id"], "text": "-", "start": 0, "end": 1, "label": True}
    for value in (*record.values(), *meta.values()):
        if isinstance(value, str) and UNDECODED.search(value):
            raise undecodable(layout.encoding)
    if not any(record.get(name) for name in TEXT_COLUMNS):
        raise _no_text(fields, layout)
    return record | {name: value for name in ("domain", "lang") if (value := getattr(layout, name))}


def _attributes(fields: Fields, layout: Layout) -> object:
    """The named columns, beside those in a field or cell of JSON that is called `attributes`."""
    own = fields.get("attributes")
    own = _json_cell(own) if isinstance(fields, Cells) and own else own
    named = {name: fields.get(fold(name)) for name in layout.attribute_columns}
    if any(isinstance(value, str) and UNDECODED.search(value) for value in named.values()):
        raise undecodable(layout.encoding)
    filled = {name: value for name, value in named.items() if value is not None}
    return (own if isinstance(own, dict) else {}) | filled if filled else own


def _text_parts(value: object) -> list[str]:
    """In JSON, a text column may also hold a number, or a list such as bullet points."""
    parts = value if isinstance(value, list) else [value]
    return [str(part) for part in parts if type(part) in (str, int, float) and part == part]  # NaN is no text


def _no_text(fields: Fields, layout: Layout) -> BadRecordError:
    message = f"There is no text in {' or '.join(map(repr, layout.text_columns or TEXT_COLUMNS))}."
    for name, value in fields.items():
        if "id" not in fields and value and isinstance(value, list) and isinstance(value[0], dict):
            remedy = f"If the records are inside {name[:40]!r}, unwrap that list first, as with jq."
            return BadRecordError("no_text", f"{message} {remedy}")
    return BadRecordError("no_text", f"{message} Fill it in, or use --text-column.")


def _checked(paths: Iterable[Path]) -> list[Path]:
    """A mistyped name should stop the command before it has done half its work."""
    paths = list(paths)
    for path in paths:
        if path != STDIN and (path.is_dir() or not path.exists()):
            raise FileError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}. Name a file.")
    return paths


def _fields(content: object) -> Fields:
    if isinstance(content, BadRecordError):
        raise content
    if isinstance(content, Cells):
        return content
    if isinstance(content, str):
        return {"text": content}
    if not isinstance(content, dict):
        raise BadRecordError("not_an_object", 'This is not a JSON object. Write {"id": …, "text": …}.')
    # Beside "id", an "ID" is some other field.
    return {fold(name): value for name, value in content.items()} | content


def _json_cell(cell: str) -> object:
    with suppress(ValueError, RecursionError):
        value = json.loads(cell)
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return cell
