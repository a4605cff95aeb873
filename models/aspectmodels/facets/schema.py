"""Applies a schema: facets under the user's names, from induced ones, example values and cue words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from aspectmodels.core.errors import AspectError
from aspectmodels.core.events import Facet, FacetValue
from aspectmodels.core.schema import FacetRule
from aspectmodels.facets import names
from aspectmodels.facets.listing import ParsedListing
from aspectmodels.facets.model import FacetModel, FacetStatistics, LearnedRule, Sort, list_kind
from aspectmodels.facets.pieces import Pieces
from aspectmodels.facets.supervised.fields import Mentions
from aspectmodels.facets.values import amount, key_name, key_of, quantity_in, spelling, type_of
from aspectmodels.text.quantities import convert, dimension, unit_of

_VALUE_SCORE, _CUE_SCORE, _NEIGHBOUR_SCORE = 0.95, 0.92, 0.45
# Pieces that may stand between a cue and its number.
_MAX_BETWEEN = 3


def check_units(schema: Mapping[str, FacetRule]) -> None:
    for name, rule in schema.items():
        if rule.unit and not _unit(rule.unit):
            raise AspectError(
                f'The facet {name!r} has the unit {rule.unit!r}, which is not known. Write one such as "cm", '
                '"sqft", "kg", "GB", "mi" or "USD", or none for a count.'
            )


def _unit(written: str) -> str | None:
    return written if dimension(written) != "number" else unit_of(written)


def _sort_of(rule: FacetRule, learned: LearnedRule, known: FacetStatistics) -> Sort:
    """As the rule says; else as its values, or the induced facet that it takes over."""
    quantities = [quantity for value in rule.values if (quantity := quantity_in(value))]
    implied: Sort = "text", None
    if (
        rule.values
        and len(quantities) == len(rule.values)
        and len({dimension(q.unit) for q in quantities}) == 1
    ):
        implied = type_of(quantities[0]), quantities[0].unit
    elif not rule.values:
        sorts = (known.sorts.get(own) or _general_sort(own) for own in learned.sources)
        implied = next(filter(None, sorts), ("boolean", None))
    kind = rule.type or (implied[0] if not rule.unit or implied[1] else "number")
    if rule.unit:
        return kind, _unit(rule.unit)
    return kind, implied[1] if kind == implied[0] else None


def _general_sort(name: str) -> Sort | None:
    if name in names.NUMBERS:
        return "dimensions" if name == "dimensions" else "number", names.USUAL_UNITS.get(name)
    return ("text", None) if name in names.GENERAL else None


def recast(facet: Facet, name: str, sort: Sort) -> Facet | None:
    """The facet under this name, type and unit, if it can be had so."""
    (kind, unit), value = sort, facet.value
    new: FacetValue | None = None
    if kind == "text":
        new = value if isinstance(value, str) else spelling(facet.text) if value is not False else None
    elif kind == "boolean":
        new = bool(value)
    elif value is False:
        new = 0 if kind == "number" else None
    elif isinstance(value, str):
        new = amount(quantity_in(facet.text), kind, unit)
    elif value is not True and (facet.kind or "number") == kind:
        new = convert(value, facet.unit, unit) if facet.unit else value
    if new is None:
        return None
    return replace(
        facet,
        name=name,
        value=new,
        unit=unit,
        kind=list_kind(kind),
        bound=facet.bound if kind == "number" else None,
    )


class Schema:
    def __init__(self, schema: Mapping[str, FacetRule], model: FacetModel) -> None:
        self._rules = {name: rule for name, rule in schema.items() if not rule.drop}
        own = {
            name: model.rules.get(name) or LearnedRule(named_sources(name, rule))
            for name, rule in self._rules.items()
        }
        known = model.known()
        self.sorts = {name: _sort_of(rule, own[name], known) for name, rule in self._rules.items()}
        self._heirs: dict[str, list[str]] = defaultdict(list)
        for name, found in own.items():
            for source in found.sources:
                self._heirs[source].append(name)
        self._values = {
            name: {key_of(word): (word, _NEIGHBOUR_SCORE) for word in own[name].values}
            | {key_of(value): (value, _VALUE_SCORE) for value in rule.values}
            for name, rule in self._rules.items()
            if self.sorts[name][0] == "text"
        }
        self._cues = {name: _forms(rule.cues) for name, rule in self._rules.items() if rule.cues}
        self._value_mentions, self._cue_mentions = Mentions(self._values), Mentions(self._cues)
        self.reads_text = any(self._values.values()) or bool(self._cues)

    def renamed(self, induced: Iterable[Facet]) -> Iterator[Facet]:
        """Each under the names of the rules that take it over, or else as it is."""
        for facet in induced:
            heirs = self._heirs.get(facet.name)
            if heirs is None and facet.name not in self._rules:
                yield facet
            for name in heirs or ():
                if own := recast(facet, name, self.sorts[name]):
                    known = isinstance(own.value, str) and self._values.get(name, {}).get(key_of(own.value))
                    yield replace(own, basis="schema", value=known[0] if known else own.value)

    def read(self, listing: ParsedListing) -> Iterator[Facet]:
        """The facets that the rules' values and cues find."""
        yield from self._by_value(listing, listing.pieces)
        yield from filter(None, self._by_cue(listing, listing.pieces))

    def _by_value(self, listing: ParsedListing, pieces: Pieces) -> Iterator[Facet]:
        for name, key, first, last in self._value_mentions(pieces):
            start, end = pieces.starts[first], pieces.ends[last]
            value, score = self._values[name][key]
            if _is_whole(listing.document.text, start, end) and listing.holds(start, end):
                # A longer value wins over one inside it.
                yield _facet(listing, name, value, start, end, score + 0.005 * min(last - first, 8))

    def _by_cue(self, listing: ParsedListing, pieces: Pieces) -> Iterator[Facet | None]:
        for name, _, first, last in self._cue_mentions(pieces):
            kind, unit = self.sorts[name]
            start, end = pieces.starts[first], pieces.ends[last]
            if kind == "boolean":
                if (truth := listing.truth(start, end)) is not None:
                    yield _facet(listing, name, truth, start, end, _CUE_SCORE)
            elif kind == "text":
                yield self._beside(listing, name, start, end)
            elif listing.holds(start, end):
                yield _nearest_amount(listing, pieces, name, (kind, unit), first, last)

    def _beside(self, listing: ParsedListing, name: str, start: int, end: int) -> Facet | None:
        """The value after the cue as a key, or its last modifier as a head."""
        spans = [
            (pair.value[0].start, pair.value[-1].end)
            for pair in listing.pairs
            if pair.key[-1].end == end and len(pair.value) <= 6
        ]
        if (aspect := listing.heads.get(end)) and aspect.status == "present":
            before = [(m.start, m.end) for m in aspect.modifiers if m.end < start and m.type == "qualifier"]
            spans += before[-1:]
        for first, last in spans[:1]:
            words = listing.document.text[first:last]
            return _facet(
                listing,
                name,
                self._values[name].get(key_of(words), (spelling(words),))[0],
                first,
                last,
                _CUE_SCORE,
            )
        return None


def _nearest_amount(
    listing: ParsedListing, pieces: Pieces, name: str, sort: Sort, first: int, last: int
) -> Facet | None:
    """A key takes the number after it. Any other cue takes the nearest, and the one before it in a tie."""
    is_key = pieces.words[last + 1] in (":", "=")
    for _, a, b in sorted(
        (max(a - last, first - b), a, b) for a, b in pieces.amounts if not is_key or a > last
    ):
        between = pieces.words[min(b, last) + 1 : max(a, first)]
        if len(between) > _MAX_BETWEEN:
            break
        start, end = pieces.starts[a], pieces.ends[b]
        quantity = quantity_in(listing.document.text[start:end])
        if {",", ".", ";", "\n"}.isdisjoint(between) and (value := amount(quantity, *sort)) is not None:
            return replace(
                _facet(listing, name, value, start, end, _CUE_SCORE - 0.02 * len(between)),
                unit=sort[1],
                kind=list_kind(sort[0]),
            )
    return None


def _facet(listing: ParsedListing, name: str, value: FacetValue, start: int, end: int, score: float) -> Facet:
    return Facet(name, value, listing.document.text[start:end], start, end, round(score, 3), "schema")


def _is_whole(text: str, start: int, end: int) -> bool:
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()


def _forms(cues: Sequence[str]) -> set[str]:
    return {form for cue in cues for form in (key_of(cue), key_of(cue) + "s", key_of(key_name(cue)))}


def named_sources(name: str, rule: FacetRule) -> tuple[str, ...]:
    return rule.sources or tuple(dict.fromkeys((name, key_name(name))))
