"""How facets are shown: a value, a domain's list, and that list as a schema."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from aspectmodels.core.events import FacetValue
from aspectmodels.core.overrides import Overrides
from aspectmodels.core.schema import FacetRule
from aspectstream.cli.output.tables import TableFormat, write_table
from aspectstream.cli.output.terminal import write_line
from aspectstream.files.aspect_csv import quantity

if TYPE_CHECKING:
    from aspectmodels.vocabulary import FacetEntry

VALUES_SHOWN = 5


def shown_value(value: FacetValue, unit: str | None, kind: str | None) -> str:
    if isinstance(value, str | bool):
        return value if isinstance(value, str) else str(value).lower()
    return quantity(value, unit, " to " if kind == "range" else " x ")


def show_facets(domains: Mapping[str, Sequence["FacetEntry"]], form: TableFormat) -> None:
    rows = [
        {
            "domain": domain,
            "name": entry.name,
            "type": entry.type,
            "unit": entry.unit or "",
            "basis": entry.basis,
            "coverage": entry.coverage,
            "values": _values(entry),
        }
        for domain, entries in domains.items()
        for entry in entries
    ]
    write_table(rows, form)


def _values(entry: "FacetEntry") -> str:
    if entry.low is not None and entry.high is not None:
        return shown_value((entry.low, entry.high), None, "range")
    shown = entry.values[:VALUES_SHOWN]
    return "; ".join(f"{shown_value(own.value, None, entry.type)} ({own.listings})" for own in shown)


def write_schema(entries: Sequence["FacetEntry"], overrides: Overrides) -> None:
    """The model's own overrides are kept, so that the file can take their place."""
    own = overrides.schema()
    rules = {
        entry.name: replace(own.get(entry.name, FacetRule()), type=entry.type, unit=entry.unit)
        for entry in entries
    }
    whole = replace(
        overrides,
        facets=rules | {name: rule for name, rule in own.items() if name not in rules},
        only_listed_facets=overrides.only_listed_facets is True,
    )
    write_line(msgspec.toml.encode(whole).rstrip())
