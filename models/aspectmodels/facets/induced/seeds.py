"""Colour, material, size and audience: facets that any goods can have, in general English."""

from collections.abc import Iterator

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, ends_phrase, stands_alone, thing, word_at
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english

# The facet and the value of each word or two.
SEEDS = {
    entry.rpartition("=")[2].replace("_", " "): (name, entry.partition("=")[0].replace("_", " "))
    for name, *entries in english.rows("facets")
    for entry in entries
}
FACETS = frozenset({*(name for name, _ in SEEDS.values()), "condition"})

_ITS_OWN = frozenset({*FACETS, "color", "finish", "construction", "paint", "exterior", "upholstery"})
_FIRST_WORDS = frozenset(words.split()[0] for words in SEEDS)
_TITLE_CHARS = 160


def seed_value(facet: str, words: str) -> str | None:
    """The last seed of this facet among the words: "dark olive green" is green."""
    own = words.replace("/", " ").split()
    phrases = [
        " ".join(own[first:end]) for end in range(len(own), 0, -1) for first in (max(end - 2, 0), end - 1)
    ]
    return next((SEEDS[phrase][1] for phrase in phrases if SEEDS.get(phrase, ("",))[0] == facet), None)


def seed_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for sentence in advert.document.sentences:
        last = -1
        for first in [at for at, token in enumerate(sentence) if token.word in _FIRST_WORDS]:
            word, following = sentence[first].word, word_at(sentence, first + 1)
            both = word + following if following == "'s" else f"{word} {following}"
            if first <= last or not (seed := SEEDS.get(both) or SEEDS.get(word)):
                continue
            last = first + (both in SEEDS)
            start, end = sentence[first].start, sentence[last].end
            find = _audience if seed[0] == "audience" else _quality
            found = find(advert, sentence, first, last, seed, lore)
            if found and not advert.is_named(start) and advert.holds(start, end):
                name, score = found
                is_general = name == seed[0] != "audience"
                yield Claim(name, seed[1], start, end, score, "general" if is_general else "common")


def _audience(
    advert: Advert, sentence: Sentence, first: int, last: int, seed: tuple[str, str], _: Lore
) -> tuple[str, float] | None:
    start = sentence[first].start
    if start < _TITLE_CHARS and advert.document.text[start].isupper():
        return seed[0], 0.8
    is_stated = word_at(sentence, first - 1) == "for" or last > first or seed[1] == "unisex"
    return (seed[0], 0.5) if is_stated or start < _TITLE_CHARS else None


def _quality(
    advert: Advert, sentence: Sentence, first: int, last: int, seed: tuple[str, str], lore: Lore
) -> tuple[str, float] | None:
    """The item's own, or a part's under that part's name: "floor material"."""
    facet, following = seed[0], word_at(sentence, last + 1)
    if SEEDS.get(following, ("",))[0] == facet:
        return None
    owner, key = advert.owner(sentence[last]), advert.keys.get(sentence[first].start)
    if key:
        return (facet, 0.75) if key in _ITS_OWN else None
    if owner and not advert.is_item(owner, lore.items) and owner.head.lemma not in _ITS_OWN:
        # That of a "carbon frame" is the frame's.
        part = thing(owner).removeprefix(f"{sentence[last].word} ")
        return f"{part} {facet}", owner.score
    if owner or following in _ITS_OWN:
        return facet, 0.7
    first -= word_at(sentence, first - 1) in WORDS["shades"]
    is_said = word_at(sentence, first - 1) in WORDS["linking"] and ends_phrase(sentence, last)
    return (facet, 0.55) if is_said or stands_alone(sentence, first, last) else None
