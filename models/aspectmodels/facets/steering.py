"""Applies a schema: facets under the user's names, from induced ones, example values and cue words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from aspectmodels.core.errors import AspectError
from aspectmodels.core.events import Facet, FacetValue
from aspectmodels.core.schema import FacetRule
from aspectmodels.facets.given.fields import Mentions
from aspectmodels.facets.induced.advert import Advert, key_name
from aspectmodels.facets.model import Names, Sort, Steered, list_kind
from aspectmodels.facets.spans.pieces import Pieces
from aspectmodels.facets.values import amount, key_of, quantity_in, spelling, type_of
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.quantities import convert, dimension, unit_of
from aspectmodels.text.vectors import word_vectors

_VALUE_SCORE, _CUE_SCORE, _KIN_SCORE = 0.95, 0.92, 0.45
# Pieces that may stand between a cue and its number.
_REACH = 3
_SAME_SHARE, _ALIKE = 0.3, 0.5


def check_units(schema: Mapping[str, FacetRule]) -> None:
    for name, rule in schema.items():
        if rule.unit and not _unit(rule.unit):
            raise AspectError(
                f'The facet {name!r} has the unit {rule.unit!r}, which is not known. Write one such as "cm", '
                '"sqft", "kg", "GB", "mi" or "USD", or none for a count.'
            )


def _unit(written: str) -> str | None:
    return written if dimension(written) != "number" else unit_of(written)


def sort_of(name: str, rule: FacetRule, steered: Steered, names: Names) -> Sort:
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
        implied = next((names.sorts[own] for own in steered.sources if own in names.sorts), ("boolean", None))
    kind = rule.type or (implied[0] if not rule.unit or implied[1] else "number")
    if rule.unit:
        return kind, _unit(rule.unit)
    return kind, implied[1] if kind == implied[0] else None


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


class Steering:
    def __init__(self, schema: Mapping[str, FacetRule], steered: Mapping[str, Steered], names: Names) -> None:
        self._rules = {name: rule for name, rule in schema.items() if not rule.drop}
        own = {
            name: steered.get(name) or Steered(_named_sources(name, rule))
            for name, rule in self._rules.items()
        }
        self.sorts = {name: sort_of(name, rule, own[name], names) for name, rule in self._rules.items()}
        self._heirs: dict[str, list[str]] = defaultdict(list)
        for name, found in own.items():
            for source in found.sources:
                self._heirs[source].append(name)
        self._values = {
            name: {key_of(word): (word, _KIN_SCORE) for word in own[name].values}
            | {key_of(value): (value, _VALUE_SCORE) for value in rule.values}
            for name, rule in self._rules.items()
            if self.sorts[name][0] == "text"
        }
        self._cues = {name: _forms(rule.cues) for name, rule in self._rules.items() if rule.cues}
        self._value_mentions, self._cue_mentions = Mentions(self._values), Mentions(self._cues)
        self.needs_pieces = any(self._values.values()) or bool(self._cues)

    def apply(self, advert: Advert, pieces: Pieces, induced: Sequence[Facet]) -> list[Facet]:
        found = []
        for facet in induced:
            heirs = self._heirs.get(facet.name)
            if heirs is None and facet.name not in self._rules:
                found.append(facet)
            for name in heirs or ():
                if own := recast(facet, name, self.sorts[name]):
                    known = (
                        self._values.get(name, {}).get(key_of(own.value))
                        if isinstance(own.value, str)
                        else None
                    )
                    found.append(replace(own, basis="schema", value=known[0] if known else own.value))
        return found + [
            facet
            for facet in (*self._by_value(advert, pieces, found), *self._by_cue(advert, pieces))
            if facet
        ]

    def _by_value(self, advert: Advert, pieces: Pieces, found: Sequence[Facet]) -> Iterator[Facet]:
        for name, key, first, last in self._value_mentions(pieces):
            start, end = pieces.starts[first], pieces.ends[last]
            value, score = self._values[name][key]
            if _is_whole(advert.document.text, start, end) and advert.holds(start, end):
                # A longer value wins over one inside it.
                yield _facet(advert, name, value, start, end, score + 0.005 * min(last - first, 8))

    def _by_cue(self, advert: Advert, pieces: Pieces) -> Iterator[Facet | None]:
        for name, _, first, last in self._cue_mentions(pieces):
            kind, unit = self.sorts[name]
            start, end = pieces.starts[first], pieces.ends[last]
            if kind == "boolean":
                if (truth := advert.truth(start, end)) is not None:
                    yield _facet(advert, name, truth, start, end, _CUE_SCORE)
            elif kind == "text":
                yield self._beside(advert, name, start, end)
            elif advert.holds(start, end):
                yield _nearest_amount(advert, pieces, name, (kind, unit), first, last)

    def _beside(self, advert: Advert, name: str, start: int, end: int) -> Facet | None:
        """The value after the cue as a key, or its last modifier as a head."""
        spans = [
            (pair.value[0].start, pair.value[-1].end)
            for _, pair in advert.pairs
            if pair.key[-1].end == end and len(pair.value) <= 6
        ]
        if (aspect := advert.heads.get(end)) and aspect.status == "present":
            before = [(m.start, m.end) for m in aspect.modifiers if m.end < start and m.type == "qualifier"]
            spans += before[-1:]
        for first, last in spans[:1]:
            words = advert.document.text[first:last]
            return _facet(
                advert,
                name,
                self._values[name].get(key_of(words), (spelling(words),))[0],
                first,
                last,
                _CUE_SCORE,
            )
        return None


def _nearest_amount(
    advert: Advert, pieces: Pieces, name: str, sort: Sort, first: int, last: int
) -> Facet | None:
    """A key takes the number after it. Any other cue takes the nearest, and the one before it in a tie."""
    is_key = pieces.words[last + 1] in (":", "=")
    for _, a, b in sorted(
        (max(a - last, first - b), a, b) for a, b in pieces.amounts if not is_key or a > last
    ):
        between = pieces.words[min(b, last) + 1 : max(a, first)]
        if len(between) > _REACH:
            break
        start, end = pieces.starts[a], pieces.ends[b]
        quantity = quantity_in(advert.document.text[start:end])
        if {",", ".", ";", "\n"}.isdisjoint(between) and (value := amount(quantity, *sort)) is not None:
            return replace(
                _facet(advert, name, value, start, end, _CUE_SCORE - 0.02 * len(between)),
                unit=sort[1],
                kind=list_kind(sort[0]),
            )
    return None


def _facet(advert: Advert, name: str, value: FacetValue, start: int, end: int, score: float) -> Facet:
    return Facet(name, value, advert.document.text[start:end], start, end, round(score, 3), "schema")


def _is_whole(text: str, start: int, end: int) -> bool:
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()


def _forms(cues: Sequence[str]) -> set[str]:
    return {form for cue in cues for form in (key_of(cue), key_of(cue) + "s", key_of(key_name(cue)))}


def _named_sources(name: str, rule: FacetRule) -> tuple[str, ...]:
    return rule.sources or tuple(dict.fromkeys((name, key_name(name))))


def learn_steering(
    schema: Mapping[str, FacetRule],
    adverts: Sequence[Advert],
    texts: Sequence[Pieces],
    induced: Sequence[Sequence[Facet]],
) -> dict[str, Steered]:
    """An induced facet that often lies on a rule's examples says the same, and brings its other values."""
    rules = {name: rule for name, rule in schema.items() if not rule.drop}
    mentions = Mentions({name: set(map(key_of, rule.values)) for name, rule in rules.items()})
    seen: dict[str, set[str]] = defaultdict(set)
    shares: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    listings = Counter[tuple[str, str]]()
    for pieces, facets in zip(texts, induced, strict=True):
        spans = defaultdict(list)
        for name, key, first, last in mentions(pieces):
            spans[name, key].append((pieces.starts[first], pieces.ends[last]))
        for (name, key), own in spans.items():
            seen[name].add(key)
            listings[name, key] += 1
            for source in {
                f.name
                for f in facets
                if not isinstance(f.value, bool) and any(_mostly_same(f, *span) for span in own)
            }:
                shares[name, source, key].append(True)
    votes: dict[tuple[str, str], float] = defaultdict(float)
    for (name, source, key), hits in shares.items():
        votes[name, source] += len(hits) / listings[name, key] / len(seen[name])
    sources = {name: list(_named_sources(name, rule)) for name, rule in rules.items()}
    taken = {source for own in sources.values() for source in own}
    for (name, source), share in sorted(votes.items(), key=lambda vote: (-round(vote[1], 6), vote[0])):
        if share >= _SAME_SHARE and source not in taken and not rules[name].sources:
            sources[name].append(source)
            taken.add(source)
    kin = _kin(rules, adverts)
    return {name: Steered(tuple(sources[name]), tuple(kin[name])) for name in rules}


def _mostly_same(facet: Facet, start: int, end: int) -> bool:
    return 2 * (min(facet.end, end) - max(facet.start, start)) > max(facet.end - facet.start, end - start)


def _kin(rules: Mapping[str, FacetRule], adverts: Sequence[Advert]) -> dict[str, list[str]]:
    """The corpus's words that are much like one rule's values of one word, and like no other rule's."""
    vectors = word_vectors()
    examples = {
        name: [v.lower() for v in rule.values if v.isalpha() and vectors.is_whole(v.lower())][:20]
        for name, rule in rules.items()
    }
    examples = {
        name: own
        for name, own in examples.items()
        if 2 * len(own) >= min(len(rules[name].values), 20) and len(own) >= 2
    }
    listings = Counter(
        word
        for a in adverts
        for word in {m.text.lower() for _, m in a.modifiers.values() if m.text.isalpha()}
    )
    kin: dict[str, list[str]] = defaultdict(list)
    for word in sorted(listings) if examples else ():
        if (
            listings[word] >= 2
            and vectors.is_whole(word)
            and english.zipf(word) < 5.7
            and singular(word) not in map(key_name, rules)
        ):
            likeness, name = max(
                (sum(sorted(vectors.similarity(word, v) for v in own)[-2:]) / 2, name)
                for name, own in examples.items()
            )
            if likeness >= _ALIKE and word not in examples[name]:
                kin[name].append(word)
    return kin
