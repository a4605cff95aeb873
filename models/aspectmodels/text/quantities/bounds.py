"""The words around a quantity that make it a limit: "up to 10 kg", "2 years or more"."""

from msgspec.structs import replace

from aspectmodels.core.events import Bound
from aspectmodels.text.batch import Columns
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


def quantity_at(tokens: Columns, sentence: range, at: int, tag: str) -> Quantity | None:
    """The quantity in this row, with the bound that its neighbours in the sentence give it."""
    quantity = read_quantity(tokens.forms[at], tag)
    if quantity is None or quantity.bound or isinstance(quantity.value, tuple):
        return quantity
    before = tuple([word for word in tokens.words[max(sentence.start, at - _LONGEST) : at] if word != ":"])
    bound = next((_BEFORE[before[i:]] for i in range(len(before)) if before[i:] in _BEFORE), None)
    if before[-1:] == ("over",) and quantity.kind == "count" and quantity.value < _LEAST_COUNT_OVER:
        bound = None
    # "5 min" is a time, and in "2 kg max load 90 kg" the word looks ahead.
    after = tuple(tokens.words[at + 1 : min(at + _LONGEST, sentence.stop)])
    if not bound and after:
        bound = _AFTER.get(after) or (_AFTER.get(after[:1]) if not after[-1][0].isalnum() else None)
    return replace(quantity, bound=bound) if bound else quantity
