"""Keys and their values, as in "Fuel: diesel". The measures among them are named with the other measures."""

from collections.abc import Iterator
from itertools import takewhile

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, unbroken
from aspectmodels.facets.induced.kinds import GENERAL, kind_value
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.values import TRUTHS, spelling
from aspectmodels.text.quantities import QUANTITY_TAGS, read_quantity

_MAX_KEY_WORDS, _MAX_VALUE_TOKENS = 4, 6
_ENDS = frozenset({*",;.!(", "..."})
_SCORE = 0.9
_NO_KEYS = WORDS["abstract"].union(
    WORDS["days"], WORDS["offering"], WORDS["dimension-words"], ["condition"]
) - {"type", "style", "size", "finish", "number", "system"}


def key_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for key, pair in advert.pairs:
        value = list(takewhile(lambda token: token.word not in _ENDS, unbroken(pair.value)))
        if (
            not key
            or key.count(" ") >= _MAX_KEY_WORDS
            or not 0 < len(value) <= _MAX_VALUE_TOKENS
            or not _names_something(key)
        ):
            continue
        first, start, end = value[0], value[0].start, value[-1].end
        text = advert.document.text[start:end]
        quantity = read_quantity(first.form, first.tag) if first.tag in QUANTITY_TAGS else None
        if len(value) == 1 and first.word in TRUTHS:
            yield Claim(key, TRUTHS[first.word], pair.key[0].start, end, _SCORE, "common", "boolean")
        elif key in GENERAL:
            yield Claim(key, kind_value(key, text, lore), start, end, _SCORE, "general")
        elif quantity and len(value) == 1 and quantity.kind in ("count", "year"):
            yield Claim(key, quantity.value, start, end, _SCORE, "common", "number")
        elif (
            not (quantity and (quantity.unit or len(value) == 1))
            and first.tag != "ADD"
            and advert.holds(start, end)
        ):
            yield Claim(key, spelling(text), start, end, _SCORE)


def _names_something(key: str) -> bool:
    return len(key) > 1 and key.rpartition(" ")[2] not in _NO_KEYS
