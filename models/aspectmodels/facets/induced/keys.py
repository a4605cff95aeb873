"""Keys and their values, as in "Fuel: diesel". The measures among them are named with the other measures."""

from collections.abc import Iterator
from itertools import takewhile

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, number, truth, unbroken
from aspectmodels.facets.induced.items import kind_value
from aspectmodels.facets.induced.kinds import GENERAL
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.values import TRUTHS, quantity_in, spelling

_MAX_KEY_WORDS, _MAX_VALUE_TOKENS = 4, 5
_ENDS = frozenset({*",;.!(", "..."})
KEY_SCORE = 0.9
_UNWORDED = frozenset({"MEASURE", "PRICE", "ADD"})
_NO_KEYS = WORDS["abstract"].union(
    WORDS["days"], WORDS["offering"], WORDS["dimension-words"], ["condition"]
) - {"type", "style", "size", "finish", "number", "system"}


def key_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for key, pair in advert.pairs:
        value = list(takewhile(lambda token: token.word not in _ENDS, unbroken(pair.value)))
        if not _names_something(key) or not 0 < len(value) <= _MAX_VALUE_TOKENS:
            continue
        first, span = value[0], (value[0].start, value[-1].end)
        text = advert.document.text[slice(*span)]
        if len(value) == 1 and first.word in TRUTHS:
            yield truth(key, TRUTHS[first.word], (pair.key[0].start, first.end), KEY_SCORE)
        elif key in GENERAL:
            yield Claim(key, kind_value(key, text, lore), *span, KEY_SCORE, "general")
        elif (
            # "Bathrooms: 2 full" is a count.
            (quantity := quantity_in(first.form if key in lore.counted else text))
            and not quantity.unit
            and not isinstance(quantity.value, tuple)
        ):
            yield number(key, quantity.value, span, KEY_SCORE)
        elif _UNWORDED.isdisjoint(token.tag for token in value) and advert.holds(*span):
            yield Claim(key, spelling(text), *span, KEY_SCORE)


def _names_something(key: str) -> bool:
    words = key.split()
    return len(key) > 1 and len(words) <= _MAX_KEY_WORDS and words[-1] not in _NO_KEYS and words[0] != "call"
