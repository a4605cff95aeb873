"""The item's condition. "Very good condition" and "like new" say it, and "new tyres" does not."""

from collections.abc import Iterator

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, ends_phrase, stands_alone, word_at
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.text.document import Sentence

_AGES = {
    "new": "new",
    "brand-new": "new",
    "like-new": "like new",
    "used": "used",
    "refurbished": "refurbished",
}
_GRADES = dict.fromkeys(WORDS["grades"], "excellent") | {"great": "very good", "decent": "fair"}
_GRADES |= {grade: grade for grade in ("good", "fair", "poor")}
_CUES = WORDS["states"].union(_AGES)

# The value, and its first and last token.
_Found = tuple[str, int, int] | None


def condition_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for sentence in advert.document.sentences:
        for at in [at for at, token in enumerate(sentence) if token.word in _CUES]:
            if found := (_age if sentence[at].word in _AGES else _grade)(advert, sentence, at, lore):
                value, start, end = found[0], sentence[found[1]].start, sentence[found[2]].end
                if advert.holds(start, end) and not advert.is_named(start):
                    yield Claim("condition", value, start, end, 0.6 if value == "used" else 0.8, "general")


def _grade(advert: Advert, sentence: Sentence, at: int, lore: Lore) -> _Found:
    after = [at + 2] if word_at(sentence, at + 1) in (":", "is", "-") else []
    before = range(at - 1, at - (2 if sentence[at].word == "shape" else 5), -1)
    grade = next((own for own in (*before, *after) if word_at(sentence, own) in _GRADES), None)
    if grade is None:
        return None
    value, first = _GRADES[sentence[grade].word], min(grade, at)
    if value == "good" and word_at(sentence, grade - 1) == "very":
        value, first = "very good", min(first, grade - 1)
    # "The battery is in good condition."
    subject = advert.heads.get(sentence[first - 3].end) if first >= 3 else None
    if subject and sentence[first - 2].word in ("is", "are") and not advert.is_item(subject, lore.items):
        return None
    return value, first, max(grade, at)


def _age(advert: Advert, sentence: Sentence, at: int, lore: Lore) -> _Found:
    word, before, following = sentence[at].word, word_at(sentence, at - 1), word_at(sentence, at + 1)
    is_like = word == "new" and before in WORDS["almost"]
    value = "like new" if is_like else _AGES[word]
    first = at - (is_like or before == "brand" or before in WORDS["gently"])
    # "Bought new for $900."
    if any(t.tag == "PRICE" or t.word in ("bought", "purchased") for t in sentence[max(at - 4, 0) : at + 2]):
        return None
    if owner := advert.owner(sentence[at]):
        is_stated = advert.is_item(owner, lore.items) and (first < at or word != "new")
    else:
        is_stated = first < at and (value == "used" or ends_phrase(sentence, at) or following == "in")
    is_keyed = following in WORDS["states"] or advert.keys.get(sentence[at].start) == "condition"
    return (value, first, at) if is_stated or is_keyed or stands_alone(sentence, first, at) else None
