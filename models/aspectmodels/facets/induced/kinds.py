"""The item's brand, model, code, type and the like, from the opening of its listing.

A span model that was fitted on many kinds of goods finds them, told how the domain uses each word.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from zlib import decompress

import msgspec

from aspectmodels.facets.induced.advert import OPENING_CHARS, Advert, Claim, Standing
from aspectmodels.facets.induced.seeds import SEEDS
from aspectmodels.facets.spans.pieces import BREAK, PLACES, REACH, ROLES, Pieces, pieces_of, rarity
from aspectmodels.facets.spans.scoring import Choice, SpanScorer, SpanWeights

WEIGHTS = files("aspectmodels.facets.induced").joinpath("kinds.bin")
# Any listing may have these. The others count only in a domain that often has them.
GENERAL = frozenset({"brand", "model", "code", "type", "colour", "material"})
LEAST_CHANCE = 0.25

_SEEDED = {word: f"S{facet}" for words, (facet, _) in SEEDS.items() for word in words.split()}
_MIN_LISTINGS = 3


@cache
def shipped_kinds() -> SpanScorer:
    return SpanScorer(msgspec.msgpack.decode(decompress(WEIGHTS.read_bytes()), type=SpanWeights))


def opening(advert: Advert) -> Pieces:
    return pieces_of(advert.document, advert.outermost, OPENING_CHARS)


def informed(pieces: Pieces, openings: Mapping[str, str]) -> Pieces:
    """Add what the domain says of each word, and of its bonds to the words around it."""
    known = [openings.get(word, "___") for word in pieces.words]
    bonds = [openings.get(f"{word} {following}", "__") for word, following in pairwise([*pieces.words, ""])]
    pieces.context += [
        [
            f"t{place}{rarity(form)}" if place < "pe" else ""
            for place, form in zip(pieces.context[PLACES], pieces.forms, strict=True)
        ],
        [_SEEDED.get(word, "") for word in pieces.words],
        ["d" + own[0] for own in known],
        [f"m{own[0]}{role}" if role else "" for own, role in zip(known, pieces.context[ROLES], strict=True)],
        ["o" + own for own in known],
        ["n" + own for own in (*known[1:], "")],
        ["b" + bond for bond in bonds],
        ["c" + bond for bond in ("", *bonds[:-1])],
    ]
    return pieces


def learn_openings(texts: Sequence[Pieces]) -> dict[str, str]:
    """For a word, how common it is, how often it opens a text, and how often it has a capital."""
    listings, first, capital = Counter[str](), Counter[str](), Counter[str]()
    paired = Counter[tuple[str, str]]()
    for pieces in texts:
        forms = dict(zip(reversed(pieces.words), reversed(pieces.forms), strict=True))
        listings.update(forms.keys())
        first[pieces.words[REACH]] += 1
        capital.update(word for word, form in forms.items() if form[0].isupper())
        paired.update(set(pairwise(pieces.words)))
    traits = {
        word: _grade(count / len(texts), 0.02, 0.08, 0.3)
        + _grade(first[word] / count, 0.1, 0.6)
        + _grade(capital[word] / count, 0.5, 0.9)
        for word, count in listings.items()
        if count >= _MIN_LISTINGS and word != BREAK
    }
    for (word, following), count in paired.items():
        if count >= _MIN_LISTINGS and BREAK not in (word, following):
            shares = (count / listings[own] for own in (word, following))
            traits[f"{word} {following}"] = "".join(_grade(share, 0.3, 0.8) for share in shares)
    return traits


def _grade(share: float, *steps: float) -> str:
    return str(sum(share >= step for step in steps))


def find_kinds(adverts: Sequence[Advert], texts: Sequence[Pieces], scorer: SpanScorer) -> None:
    """Fill in each advert's `kinds`, with the words as they are written."""
    for advert, pieces, found in zip(adverts, texts, scorer.choose(texts), strict=True):
        advert.kinds = {}
        for kind, (first, last, chance) in sorted(
            ((kind, _best(pieces, choices)) for kind, choices in found.items()),
            key=lambda own: (-own[1].chance, own[0]),
        ):
            start, end = pieces.starts[first], pieces.ends[last]
            is_taken = any(start < other.end and other.start < end for other in advert.kinds.values())
            if chance >= LEAST_CHANCE and not is_taken and advert.holds(start, end):
                standing: Standing = "general" if kind in GENERAL else "common"
                advert.kinds[kind] = Claim(
                    kind, advert.document.text[start:end], start, end, chance, standing
                )


def _best(pieces: Pieces, choices: Sequence[Choice]) -> Choice:
    """The likeliest words. Their other mentions vouch for them, and so by half does a span a little off."""
    chances: dict[str, Choice] = {}
    for choice in choices:
        key = pieces.key(choice.first, choice.last)
        held = chances.get(key)
        chances[key] = held._replace(chance=held.chance + choice.chance) if held else choice
    best = max(chances.values(), key=lambda choice: choice.chance)
    near = (
        c.chance for c in chances.values() if c is not best and c.first <= best.last and best.first <= c.last
    )
    return best._replace(chance=min(1.0, best.chance + sum(near) / 2))
