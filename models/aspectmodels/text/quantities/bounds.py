"""The words around a quantity that make it a limit: "up to 10 kg", "2 years or more"."""

from collections.abc import Sequence

from msgspec.structs import replace

from aspectmodels.core.events import Bound
from aspectmodels.text.document import Token
from aspectmodels.text.en import english
from aspectmodels.text.quantities.grammar import read_quantity
from aspectmodels.text.quantities.quantity import Quantity

_BOUNDS: tuple[Bound, ...] = ("at_least", "at_most")
_BEFORE, _AFTER = (
    {
        tuple(phrase.split("_")): bound
        for bound in _BOUNDS
        for phrase in english.groups("bounds")[f"{bound}-{side}"]
    }
    for side in ("before", "after")
)
_LONGEST = 3
# "Arranged over three floors" has exactly three.
_LEAST_COUNT_OVER = 10


def quantity_at(sentence: Sequence[Token], at: int, tag: str | None = None) -> Quantity | None:
    """The token's quantity, with the bound that its neighbours give it. `tag` stands in for its own."""
    quantity = read_quantity(sentence[at].form, tag or sentence[at].tag)
    if quantity is None or quantity.bound or isinstance(quantity.value, tuple):
        return quantity
    before = tuple([token.word for token in sentence[max(0, at - _LONGEST) : at] if token.word != ":"])
    bound = next((_BEFORE[before[i:]] for i in range(len(before)) if before[i:] in _BEFORE), None)
    if before[-1:] == ("over",) and quantity.kind == "count" and quantity.value < _LEAST_COUNT_OVER:
        bound = None
    # "5 min" is a time, and in "2 kg max load 90 kg" the word looks ahead.
    after = tuple([token.word for token in sentence[at + 1 : at + _LONGEST]])
    if not bound and after:
        bound = _AFTER.get(after) or (_AFTER.get(after[:1]) if not after[-1][0].isalnum() else None)
    return replace(quantity, bound=bound) if bound else quantity
