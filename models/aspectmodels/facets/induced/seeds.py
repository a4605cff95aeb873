"""Colour, material, size, audience and condition: facets that any goods can have, in general English."""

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
_LINKS = frozenset({"is", "are", "in", "of", "from"})
_USED = frozenset({"gently", "lightly", "barely", "slightly"})
_CONDITION_WORDS = frozenset({"new", "like-new", "brand-new", "used", "refurbished", *WORDS["states"]})
_FIRST_WORDS = frozenset({*(words.split()[0] for words in SEEDS), *_CONDITION_WORDS})
_GRADES = dict.fromkeys(WORDS["grades"], "excellent") | {"great": "very good", "decent": "fair"}
_GRADES |= {grade: grade for grade in ("good", "fair", "poor")}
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
        done = -1
        for at in [at for at, token in enumerate(sentence) if token.word in _FIRST_WORDS]:
            word, following = sentence[at].word, word_at(sentence, at + 1)
            if at <= done or advert.is_named(sentence[at].start):
                continue
            if word in _CONDITION_WORDS:
                claim = _condition(advert, sentence, at, lore)
            else:
                both = f"{word}{'' if following == chr(39) + 's' else ' '}{following}"
                seed, done = SEEDS.get(both) or SEEDS.get(word), at + (both in SEEDS)
                claim = _seed(advert, sentence, at, done, seed, lore) if seed else None
            if claim and advert.holds(claim.start, claim.end):
                yield claim


def _seed(
    advert: Advert, sentence: Sentence, first: int, last: int, seed: tuple[str, str], lore: Lore
) -> Claim | None:
    facet, value = seed
    start, end, before = sentence[first].start, sentence[last].end, word_at(sentence, first - 1)
    following = word_at(sentence, last + 1)
    if facet == "audience":
        is_titled = sentence[first].start < _TITLE_CHARS and advert.document.text[start].isupper()
        is_stated = is_titled or before == "for" or sentence[first].word != value or following == "'s"
        return Claim(facet, value, start, end, 0.8 if is_titled else 0.5) if is_stated else None
    if SEEDS.get(following, ("",))[0] == facet:
        return None
    owner, key = advert.owner(sentence[last]), advert.keys.get(start)
    if (
        key in _ITS_OWN
        or following in _ITS_OWN
        and not (owner and not advert.is_item(owner, lore.items) and owner.head.lemma not in _ITS_OWN)
    ):
        return Claim(facet, value, start, end, 0.75, "general")
    if key:
        return None
    if owner:
        if advert.is_item(owner, lore.items) or owner.head.lemma in _ITS_OWN:
            return Claim(facet, value, start, end, 0.7, "general")
        return Claim(f"{thing(owner)} {facet}", value, start, end, owner.score)
    shaded = first - (before in WORDS["shades"])
    is_said = word_at(sentence, shaded - 1) in _LINKS and ends_phrase(sentence, last)
    return (
        Claim(facet, value, start, end, 0.55, "general")
        if is_said or stands_alone(sentence, shaded, last)
        else None
    )


def _condition(advert: Advert, sentence: Sentence, at: int, lore: Lore) -> Claim | None:
    """As "very good condition", "like new" and "Condition: used" say it of the item, and "new tyres" does not."""
    word, before = sentence[at].word, word_at(sentence, at - 1)
    first = last = at
    if word in WORDS["states"]:
        near = [at + 2] if word_at(sentence, at + 1) in (":", "is", "-") else []
        grades = [own for own in (*range(at - 1, at - 5, -1), *near) if word_at(sentence, own) in _GRADES]
        if not grades or (word == "shape" and grades[0] != at - 1):
            return None
        first, last, value = min(grades[0], at), max(grades[0], at), _GRADES[sentence[grades[0]].word]
        if word_at(sentence, grades[0] - 1) == "very" and value == "good":
            first, value = min(first, grades[0] - 1), "very good"
        subject = next((a for t in reversed(sentence[:first]) if (a := advert.heads.get(t.end))), None)
        if (
            subject
            and not advert.is_item(subject, lore.items)
            and word_at(sentence, first - 2) in ("is", "are")
        ):
            return None
    else:
        is_like = word == "like-new" or (
            word == "new" and before in ("like", "almost", "practically", "nearly", "as")
        )
        value = "like new" if is_like else "new" if word.endswith("new") else word
        first -= (is_like and word == "new") or before == "brand" or before in _USED
        owner, following = advert.owner(sentence[at]), word_at(sentence, at + 1)
        if any(
            token.tag == "PRICE" or token.word in ("bought", "purchased")
            for token in sentence[max(at - 4, 0) : at + 2]
        ):
            return None
        is_stated = (
            following in WORDS["states"]
            or advert.keys.get(sentence[at].start) == "condition"
            or stands_alone(sentence, first, last)
            or (
                first < at
                and value != "used"
                and not owner
                and (ends_phrase(sentence, at) or following == "in")
            )
            or (before in _USED and not owner)
        )
        if not is_stated and not (
            owner and advert.is_item(owner, lore.items) and (first < at or value != "new")
        ):
            return None
    return Claim(
        "condition",
        value,
        sentence[first].start,
        sentence[last].end,
        0.6 if value == "used" else 0.8,
        "general",
    )
