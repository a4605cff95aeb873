"""From the listings that have fields to a model that reads those fields."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from aspectmodels.core.attributes import Attributes
from aspectmodels.core.events import FacetValue
from aspectmodels.facets.pieces import Pieces
from aspectmodels.facets.supervised.aliases import aliases
from aspectmodels.facets.supervised.candidates import HINTS, CandidateFinder, Candidates, beside, hint
from aspectmodels.facets.supervised.fields import Field, Known, commonest, field_of
from aspectmodels.facets.supervised.fitting import Example, Place, SpanAnswer, fit
from aspectmodels.facets.supervised.reading import AttributeModel
from aspectmodels.facets.values import key_of, quantity_in
from aspectmodels.text.document import Document

MAX_FIELDS = 40
# Pieces times fields, which is what a step of fitting costs.
WORK = 500_000
# The probability that an answer needs. A field with few examples needs more.
LEAST = 0.3
# What an empty field weighs at the least, and how far such listings may outweigh those that prove a value.
_FLOOR, _OUTWEIGH, _PROVEN = 0.3, 0.4, 5
_CUE_SHARE = 0.25


class Filled(NamedTuple):
    document: Document
    pieces: Pieces
    attributes: Attributes


class _Case(NamedTuple):
    """One field of one listing. `values` is empty where the seller left it so."""

    candidates: Candidates
    values: Sequence[FacetValue]


def learn_attributes(listings: Sequence[Filled]) -> AttributeModel:
    counts = Counter(name for listing in listings for name in listing.attributes)
    vocabularies = [frozenset(listing.pieces.words) for listing in listings]
    fields = {name: _field(name, listings, vocabularies) for name in _commonest(counts, 2 * MAX_FIELDS)}
    find = CandidateFinder(fields)
    found = [find(listing.document, listing.pieces) for listing in listings]
    answers: dict[str, list[SpanAnswer]] = {}
    for name, field in fields.items():
        cases = [
            _Case(candidates[name], field.given(listing.attributes.get(name, ())))
            for listing, candidates in zip(listings, found, strict=True)
        ]
        field, own = _answers(field, cases)
        fields[name] = replace(field, cues=_cues(listings, own)) if field.type == "number" else field
        if any(answer.right for answer in own) and len(answers) < MAX_FIELDS:
            answers[name] = own
    weights = []
    for closed in (True, False):
        if names := sorted(name for name in answers if fields[name].bare == closed):
            examples, work = [], 0
            for at, listing in enumerate(listings):
                if asked := {name: answers[name][at] for name in names if answers[name][at].weight}:
                    examples.append(Example(listing.pieces, asked))
                    work += len(listing.pieces.forms) * (len(names) + 2)
                if work > WORK and not closed:
                    break
            weights.append(fit(examples, names, HINTS, closed=closed))
    return AttributeModel({name: fields[name] for name in sorted(answers)}, tuple(weights))


def _commonest(counts: Counter[str], most: int) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:most]


def _field(name: str, listings: Sequence[Filled], vocabularies: Sequence[frozenset[str]]) -> Field:
    having = [at for at, listing in enumerate(listings) if name in listing.attributes]
    given = [listings[at].attributes[name] for at in having]
    field = field_of(given)
    if field.type == "number" and field.bare:
        field = replace(field, unit=_written_unit(field, name, [listings[at] for at in having]))
    values = [field.given(own) for own in given]
    known = dict(field.known)
    if field.type != "text":
        known = {
            key_of(text): Known(value)
            for own in given
            for text in own
            if isinstance(text, str) and not field.bare and (value := field.written(text)) is not None
        }
    if field.type == "text" or field.bare:
        examples = [(vocabularies[at], own) for at, own in zip(having, values, strict=True)]
        known |= {word: Known(value) for word, value in aliases(name, field, examples).items()}
    numbers = sorted(value for own in values for value in own if isinstance(value, int | float))
    margin = len(numbers) // 200
    return replace(field, known=known, usual=(numbers[margin], numbers[-1 - margin]) if numbers else (0, 0))


def _written_unit(field: Field, name: str, listings: Sequence[Filled]) -> str | None:
    """The unit that the texts put after a bare number, as in "84,000 miles", if they often do."""
    units, matched = [], 0
    for document, pieces, attributes in listings:
        values = field.given(attributes[name])
        quantities = (
            quantity_in(document.text[pieces.starts[a] : pieces.ends[b]]) for a, b in pieces.amounts
        )
        if same := [quantity for quantity in quantities if quantity and quantity.value in values]:
            matched += 1
            units += sorted({quantity.unit for quantity in same if quantity.unit})
    unit = commonest(units)
    return unit if unit and units.count(unit) >= 0.3 * matched else None


def _cues(listings: Sequence[Filled], answers: Sequence[SpanAnswer]) -> frozenset[str]:
    """The words that stand by the right number often enough, for how often they stand by any."""
    right, seen = Counter[str](), Counter[str]()
    for listing, answer in zip(listings, answers, strict=True):
        if answer.right:
            right.update({word for place in answer.right for word in beside(listing.pieces, *place)})
            seen.update({word for place in answer.hints for word in beside(listing.pieces, *place)})
    return frozenset(word for word, count in right.items() if count >= _CUE_SHARE * seen[word])


def _empty_weight(field: Field, cases: Sequence[_Case], rights: Sequence[Sequence[Place]]) -> float:
    """An empty field is a doubtful no. It is none at all where sellers often leave out what they write."""
    proving = sum(map(bool, rights))
    in_text = proving / max(sum(bool(case.values) for case in cases), 1)
    weight = max(in_text**8, 0 if field.bare else _FLOOR)
    proven = Counter[str | None]()
    for case, places in zip(cases, rights, strict=True):
        proven.update({case.candidates[place].key for place in places})
    unfilled = sum(
        any(own.key and proven[own.key] >= _PROVEN for own in case.candidates.values())
        for case in cases
        if not case.values
    )
    return min(weight, _OUTWEIGH * proving / max(unfilled, 1)) if weight > 0.1 else 0


def _answers(field: Field, cases: Sequence[_Case]) -> tuple[Field, list[SpanAnswer]]:
    rights = [[place for place, own in case.candidates.items() if own.value in case.values] for case in cases]
    empty = _empty_weight(field, cases, rights)
    proofs = [
        {own.key: own.value in case.values for own in case.candidates.values() if own.key}
        if case.values or empty
        else {}
        for case in cases
    ]
    seen = Counter(key for proof in proofs for key in proof)
    right = Counter(key for proof in proofs for key in proof if proof[key])
    answers = []
    for case, places, proof in zip(cases, rights, proofs, strict=True):
        hints = {}
        for place, own in case.candidates.items():
            key = own.key
            others = (
                key and key in proof and Known(field.known[key].value, right[key] - proof[key], seen[key] - 1)
            )
            if (number := hint(field, own, others or None)) is not None:
                hints[place] = number
        answers.append(SpanAnswer(places, 1.0 if case.values else empty, hints))
    known = {key: Known(own.value, right[key], seen[key]) for key, own in field.known.items()}
    return replace(field, known=known, least=LEAST + 1 / (sum(map(bool, rights)) + 4)), answers
