"""A text as pieces, which are finer than tokens: a value may be the "30" of "SPF30"."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document
from aspectmodels.text.en import english
from aspectmodels.text.quantities import dimension, read_quantity

# No span crosses this piece. It stands between lines, and REACH times around a text.
BREAK = "\n"
REACH = 2
# The lists in `Pieces.context` that say how far into the text each piece is, and its role in an aspect.
PLACES, ROLES = 2, 7

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|\S")
_CASE_JOINT = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_RUNS = re.compile(r"(\D)\1{2,}|(0{5})0+")
_CODE = re.compile(r"(?<![\w-])[A-Za-z-]{0,12}\d[\w-]{1,30}")
_PARTING = frozenset(",;:-–—|/([")
_PLACES = "".join(
    letter * width for letter, width in zip("abcdefghij", (1, 1, 1, 1, 2, 3, 5, 10, 24, 1), strict=True)
)


@dataclass(slots=True)
class Pieces:
    """`context` has a list for each kind of trait that depends on more than a piece's own form.

    `amounts` has the first and last piece of each quantity.
    """

    forms: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    context: list[list[str]] = field(default_factory=list)
    amounts: list[tuple[int, int]] = field(default_factory=list)

    def covered(self, start: int, end: int) -> range:
        """The pieces that begin between these offsets."""
        first = bisect_left(self.ends, start + 1)
        return range(first, max(first, bisect_left(self.starts, end)))

    def key(self, first: int, last: int) -> str:
        return " ".join(self.words[first : last + 1])

    def mark(self, kind: str, spans: Iterable[tuple[str, int, int]]) -> None:
        """Add a trait that says where each piece lies in a named span. The first span on a piece keeps it."""
        traits = [""] * len(self.forms)
        for name, start, end in spans:
            if (places := self.covered(start, end)) and not any(traits[places.start : places.stop]):
                for at in places:
                    traits[at] = f"{kind}{name} {at == places[0]:d}{at == places[-1]:d}"
        self.context.append(traits)


def words_of(text: str) -> list[str]:
    return [piece.lower() for piece, _ in _split(text)]


def pieces_of(document: Document, aspects: Sequence[Aspect], limit: int) -> Pieces:
    """Of the tokens that end within `limit` characters."""
    text, end = document.text, 0
    forms, starts, ends, gaps = [BREAK] * REACH, [0] * REACH, [0] * REACH, [""] * REACH
    amounts = []
    for sentence in document.sentences:
        if sentence[0].end > limit:
            break
        between = text[end : sentence[0].start]
        gap = "g|" if between.strip() else "g."
        if end and ("\n" in between or "<" in between):
            forms.append(BREAK)
            starts.append(end)
            ends.append(end)
            gaps.append("")
        for token in sentence:
            start = token.start
            if token.end > limit:
                break
            gaps.append(gap or ("g+" if start == end else "g " if start == end + 1 else "g  "))
            end, gap = token.end, ""
            written = text[start:end]
            parts = _split(written)
            if len(parts) == 1 or written.lower() != token.word:
                forms.append(written if written.lower() == token.word else token.word)
                starts.append(start)
                ends.append(end)
            else:
                for part, offset in parts:
                    if offset:
                        gaps.append("g-" if start + offset == ends[-1] else "g_")
                    forms.append(part)
                    starts.append(start + offset)
                    ends.append(start + offset + len(part))
            if token.tag and (amount := _amount(token.form, token.tag)):
                amounts.append((amount, start, end))
    forms += [BREAK] * REACH
    starts += [end] * REACH
    ends += [end] * REACH
    gaps += [""] * REACH
    pieces = Pieces(forms, [form.lower() for form in forms], starts, ends)
    pieces.context += [gaps, [">" + gap for gap in (*gaps[1:], "")], *_places(pieces.words, gaps)]
    pieces.mark("q", amounts)
    pieces.mark("k", _codes(text[:end]))
    pieces.amounts = [(own[0], own[-1]) for _, start, end in amounts if (own := pieces.covered(start, end))]
    pieces.mark("r", _roles([aspect for aspect in aspects if aspect.end <= limit]))
    return pieces


def _places(words: Sequence[str], gaps: Sequence[str]) -> list[list[str]]:
    """Each piece's word in the text, its part of its line, and whether it came before."""
    places, parts, repeats = [], [], []
    place = line = part = 0
    seen: set[str] = set()
    uses = Counter(words)
    for word, gap in zip(words, gaps, strict=True):
        if word == BREAK:
            line, part = line + bool(place), 0
        elif gap != "g-":
            place += gap != "g+" or not place
            part += word in _PARTING or gap in ("g|", "g  ") or (gap == "g." and place > 1)
        places.append("p" + _PLACES[min(max(place - 1, 0), len(_PLACES) - 1)])
        parts.append(f"l{min(line, 2)}{min(part, 3)}")
        repeats.append("" if uses[word] < 2 or len(word) < 2 else "u again" if word in seen else "u first")
        seen.add(word)
    return [places, parts, repeats]


def _codes(text: str) -> Iterator[tuple[str, int, int]]:
    """Runs of letters and digits, by what they hold, how long they are and whether they come twice."""
    for match in _CODE.finditer(text):
        code = match[0]
        sort = "upper" if code.isupper() else "digits" if code.lower() == code.upper() else "mixed"
        yield f"{sort} {min(len(code) // 3, 3)} {text.count(code, 0, 500) > 1:d}", match.start(), match.end()


def _roles(aspects: Sequence[Aspect]) -> Iterable[tuple[str, int, int]]:
    for place, aspect in enumerate(aspects):
        order = "first" if not place else "later"
        yield f"{order} head", aspect.head.start, aspect.head.end
        for modifier in aspect.modifiers:
            kind = "term" if aspect.term.start <= modifier.start < aspect.head.start else modifier.type
            yield f"{order} {kind}", modifier.start, modifier.end


@lru_cache(maxsize=50_000)
def _split(written: str) -> tuple[tuple[str, int], ...]:
    parts = []
    for match in _PIECE.finditer(written):
        offset = match.start()
        for part in _CASE_JOINT.split(match[0]):
            parts.append((part, offset))
            offset += len(part)
    return tuple(parts)


@lru_cache(maxsize=10_000)
def _amount(form: str, tag: str) -> str:
    quantity = read_quantity(form, tag) if tag in ("CD", "MEASURE", "PRICE") else None
    if quantity is None:
        return ""
    return dimension(quantity.unit) if quantity.unit else quantity.kind


@lru_cache(maxsize=50_000)
def rarity(form: str) -> str:
    """A word's frequency in general English, with its case."""
    return (
        f"{int(english.zipf(form.lower()))}{form[0].isupper():d}{form.isupper():d}" if form.isalpha() else ""
    )


@lru_cache(maxsize=50_000)
def form_traits(form: str) -> tuple[tuple[str, ...], ...]:
    """What a form says of each piece within REACH, from the one before it to the one after."""
    word = form.lower()
    letters = "".join("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in form)
    shape = _RUNS.sub(r"\1\1\2", letters)[:8]
    rare = rarity(form)
    own = (f"w={word}", f"s={shape}", f"z={rare}", f"a={word[:3]}", f"e={word[-3:]}", "any")
    return (
        (f"w+2={word}", f"s+2={shape}"),
        (f"w+1={word}", f"s+1={shape}", f"z+1={rare}"),
        own,
        (f"w-1={word}", f"s-1={shape}", f"z-1={rare}"),
        (f"w-2={word}", f"s-2={shape}"),
    )
