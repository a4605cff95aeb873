"""One listing as the finders of facets see it, and what they say of it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal

from msgspec import Struct

from aspectmodels.aspects.status import span_status
from aspectmodels.core.events import NEGATED, Aspect, Bound, FacetType, FacetValue, Modifier
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.pairs import Pair, pairs
from aspectmodels.text.quantities import QUANTITY_TAGS, Quantity, quantity_at

_ROWS = list(english.rows("facet-words"))
WORDS = {
    name: frozenset(word for own, *words in _ROWS if own == name for word in words) for name, *_ in _ROWS
}
# Any domain may have a "general" name. A "measure" is never lost. Others must be common in the domain.
Standing = Literal["general", "measure", "common"]

_SPELLINGS = {
    "color": "colour",
    "make": "brand",
    "manufacturer": "brand",
    "brand name": "brand",
    "gender": "audience",
}
# The kinds are looked for this far into a text.
OPENING_CHARS = 220

_NAMING = frozenset({"brand", "model", "code"})
_NEAR_A_KEY = 4
_EDGES = frozenset({*",;:.!?()[]/&+-–—", "...", "--", "and", "or"})


class Claim(Struct, gc=False):
    """A facet before the domain has settled its name, type and unit."""

    name: str
    value: FacetValue
    start: int
    end: int
    score: float
    standing: Standing = "common"
    type: FacetType = "text"
    unit: str | None = None
    bound: Bound | None = None


def number(name: str, value: float, span: tuple[int, int], score: float, bound: Bound | None = None) -> Claim:
    return Claim(name, value, *span, score, "common", "number", None, bound)


def truth(name: str, value: bool, span: tuple[int, int], score: float) -> Claim:
    return Claim(name, value, *span, score, "common", "boolean")


class WrittenAmount(Struct, gc=False):
    """The token `at` this place of its sentence is a quantity."""

    sentence: Sentence
    at: int
    quantity: Quantity


class Advert:
    """`kinds` are the item's brand, model and so on, once they are found."""

    def __init__(self, document: Document, aspects: Sequence[Aspect]) -> None:
        self.document, self.outermost = document, aspects
        self.aspects = list(_walk(aspects))
        self.kinds: dict[str, Claim] = {}

    @cached_property
    def pairs(self) -> list[tuple[str, Pair]]:
        return [(key_name(" ".join(token.word for token in pair.key)), pair) for pair in pairs(self.document)]

    @cached_property
    def keys(self) -> dict[int, str]:
        """The key of each token that opens a value, by its offset."""
        return {token.start: key for key, pair in self.pairs for token in unbroken(pair.value)[:_NEAR_A_KEY]}

    @cached_property
    def amounts(self) -> list[WrittenAmount]:
        return [
            WrittenAmount(sentence, at, quantity)
            for sentence in self.document.sentences
            for at, token in enumerate(sentence)
            if token.tag in QUANTITY_TAGS and (quantity := quantity_at(sentence, at))
        ]

    @cached_property
    def modifiers(self) -> dict[int, tuple[Aspect, Modifier]]:
        """Each plain modifier with its aspect, by the offset of its end."""
        return {m.end: (aspect, m) for aspect in self.aspects for m in aspect.modifiers if not m.aspect}

    @cached_property
    def heads(self) -> dict[int, Aspect]:
        return {aspect.head.end: aspect for aspect in self.aspects}

    def owner(self, token: Token) -> Aspect | None:
        """The aspect that has this token in a modifier."""
        if found := self.modifiers.get(token.end):
            return found[0]
        inside = (
            a for a in reversed(self.aspects) if a.start <= token.start < a.end and a.head.end != token.end
        )
        return next(inside, None)

    def is_item(self, aspect: Aspect, items: frozenset[str]) -> bool:
        head = aspect.head
        return head.lemma in items or head.lemma in WORDS["item-words"] or self.is_named(head.start, "type")

    def is_named(self, offset: int, *also: str) -> bool:
        """Whether this lies in the item's brand, model or code."""
        return offset < OPENING_CHARS and any(
            claim.start <= offset < claim.end and (kind in _NAMING or kind in also)
            for kind, claim in self.kinds.items()
        )

    def truth(self, start: int, end: int) -> bool | None:
        """Whether the item has this. A thing that is faulty or nearby is neither."""
        status = span_status(self.document, start, end)
        return False if status in NEGATED else status == "present" or None

    def holds(self, start: int, end: int) -> bool:
        return span_status(self.document, start, end) == "present"


def thing(aspect: Aspect) -> str:
    return aspect.name or aspect.label.lower()


@lru_cache(maxsize=10_000)
def key_name(key: str) -> str:
    *before, last = [
        word for word in key.lower().partition(" (")[0].replace("_", " ").split() if word[0].isalnum()
    ] or [""]
    name = " ".join([*before, singular(last)])
    return _SPELLINGS.get(name, name)


def unbroken(tokens: Sequence[Token]) -> Sequence[Token]:
    """Up to the first wide gap, which is how many feeds write a line break."""
    return next((tokens[:at] for at in range(1, len(tokens)) if is_gap(tokens, at)), tokens)


def is_gap(tokens: Sequence[Token], before: int) -> bool:
    return tokens[before].start > tokens[before - 1].end + 1


def word_at(sentence: Sentence, at: int) -> str:
    return sentence[at].word if 0 <= at < len(sentence) else ""


def stands_alone(sentence: Sentence, first: int, last: int) -> bool:
    """As "automatic" does in "84,000 miles, automatic, silver", or on a line of its own."""
    opens = not first or sentence[first - 1].word in _EDGES or is_gap(sentence, first)
    return (opens or sentence[first - 1].tag in QUANTITY_TAGS) and ends_phrase(sentence, last)


def ends_phrase(sentence: Sentence, last: int) -> bool:
    return last + 1 == len(sentence) or sentence[last + 1].word in _EDGES or is_gap(sentence, last + 1)


def _walk(aspects: Sequence[Aspect]) -> Iterator[Aspect]:
    for aspect in aspects:
        yield aspect
        if nested := [modifier.aspect for modifier in aspect.modifiers if modifier.aspect]:
            yield from _walk(nested)
