"""Roles that a sentence's structure settles, whatever the reader thinks.

The reader sees a few words to each side, and has met few rows of keys, packs or model numbers.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aspectmodels.aspects.cpmi import Words
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.pairs import Pair, row_pairs
from aspectmodels.text.reading.roles import Role

Chances = NDArray[np.float64]

# A sentence with none of these, and no number, is left as it is.
CONSTRAINING_WORDS = frozenset({":", "new"})

_CERTAIN = np.eye(len(Role))
# The score of a head that only structure makes one.
_SETTLED_HEAD = 0.8
_BEFORE, _AFTER = slice(Role.JOINT, Role.LINK), slice(Role.LINK, None)
_ANSWERS = english.groups("pairs")["yes"] | english.groups("pairs")["no"]
_DEGREES_OF_NEW = english.groups("grammar")["almost"] | {"brand"}
_NOUN_TAGS = ("NN", "NNP", "VBG")


def constrain(text: str, sentence: Sentence, words: Words, tags: Words, chances: Chances) -> None:
    """Changes the sentence's `chances`, which have a row for each token and a column for each role."""
    if "CD" in tags:
        for at in [at for at, tag in enumerate(tags[:-1]) if tag == "CD"]:
            _number(sentence, tags, chances, at)
    if "new" in words:
        for at in [at for at in range(1, len(words)) if words[at] == "new"]:
            _degree_of_new(words, chances, at)
    if ":" in words and (words.count(":") > 1 or len(words) <= 4):
        places = {token.start: at for at, token in enumerate(sentence)}
        for pair in row_pairs(text, sentence):
            _key_and_value(pair, tags, chances, places[pair.key[0].start], places[pair.value[0].start])


def _role(chances: Chances, at: int) -> int:
    return int(chances[at].argmax())


def _make_head(chances: Chances, at: int) -> None:
    score = max(chances[at, Role.HEAD], _SETTLED_HEAD)
    chances[at] = score * _CERTAIN[Role.HEAD] + (1 - score) * _CERTAIN[Role.OUTSIDE]


def _move(rows: Chances, roles: Sequence[int] | slice, to: Role) -> None:
    moved = rows[:, roles].sum(axis=1)
    rows[:, roles] = 0
    rows[:, to] += moved


def _number(sentence: Sentence, tags: Words, chances: Chances, at: int) -> None:
    number, following = sentence[at], sentence[at + 1]
    if number.word[-1] in "x×*" and number.word[0].isdigit():
        if tags[at + 1] == "MEASURE" and Role.JOINT < _role(chances, at + 1) < Role.LINK:
            # "2 x 9V batteries".
            chances[at : at + 2] = _CERTAIN[[Role.COUNT, Role.QUALIFIER]]
    elif at and tags[at - 1] in ("NN", "NNP") and _ends_a_name(sentence, tags, chances, at):
        # A count comes before the nouns of its phrase, so in "Series 7 straps" it is part of a name.
        if _role(chances, at - 1) != Role.MORE:
            chances[at - 1] = _CERTAIN[Role.QUALIFIER]
        chances[at] = _CERTAIN[Role.MORE]
    elif following.start == number.end and _is_in_shorthand(sentence, at):
        counted = _role(chances, at + 1)
        if counted in (Role.OUTSIDE, Role.HEAD):
            chances[at] = _CERTAIN[Role.COUNT]
            _make_head(chances, at + 1)
        else:
            chances[at : at + 2] = _CERTAIN[[Role.INNER_COUNT, Role.INNER_HEAD]]


def _ends_a_name(sentence: Sentence, tags: Words, chances: Chances, at: int) -> bool:
    """Not in "3-door", nor in a row of counts: "Oakland 3 bedrooms 2 baths"."""
    name, number = sentence[at - 1], sentence[at]
    if sentence[at + 1].start == number.end or "CD" in tags[at + 2 : at + 4]:
        return False
    if number.start != name.end + 1 or not number.word.isdigit() or _role(chances, at) != Role.COUNT:
        return False
    # "iPad 4 covers" are no iPad, though "Table 4 chairs" has a table.
    is_brand = not (name.form.islower() or name.form.istitle() or name.form.isupper() or name.word[-1] == "s")
    return is_brand or _role(chances, at - 1) in (Role.OUTSIDE, Role.QUALIFIER, Role.MORE)


def _is_in_shorthand(sentence: Sentence, at: int) -> bool:
    """As in "2br/1ba", where counts are glued to what they count."""
    for slash, other in ((at + 2, at + 3), (at - 1, at - 3)):
        if 0 <= other < len(sentence) - 1 and sentence[slash].word == "/" and sentence[other].tag == "CD":
            return sentence[at + 1].word.isalpha() and sentence[other + 1].start == sentence[other].end
    return False


def _degree_of_new(words: Words, chances: Chances, at: int) -> None:
    """ "Like new" is one modifier, and never "new"."""
    first = at - 1 - (words[at - 1] == "-")
    first -= first > 0 and words[first] == "brand" and words[first - 1] in _DEGREES_OF_NEW
    if first < 0 or words[first] not in _DEGREES_OF_NEW:
        return
    role = _role(chances, at)
    if role in (Role.QUALIFIER, Role.MORE):
        chances[first], chances[first + 1 : at + 1] = _CERTAIN[Role.QUALIFIER], _CERTAIN[Role.MORE]
    elif role in (Role.VALUE, Role.MORE_VALUE):
        chances[first], chances[first + 1 : at + 1] = _CERTAIN[Role.VALUE], _CERTAIN[Role.MORE_VALUE]
    else:
        chances[first : at + 1] = _CERTAIN[Role.OUTSIDE]


def _key_and_value(pair: Pair, tags: Words, chances: Chances, key: int, value: int) -> None:
    """A key is no part of the value before it, nor a value of the key after it."""
    head, last = key + len(pair.key) - 1, value + len(pair.value) - 1
    _move(chances[key : head + 1], _AFTER, Role.OUTSIDE)
    is_count = last == value and tags[value] == "CD" and singular(pair.key[-1].word) != pair.key[-1].word
    is_answer = last == value and pair.value[0].word in _ANSWERS
    if (is_count or is_answer) and tags[head] in _NOUN_TAGS:
        _make_head(chances, head)
    if is_answer:
        chances[head + 1 : value + 1] = _CERTAIN[Role.OUTSIDE]
    elif is_count:
        chances[head + 1 : value], chances[value] = _CERTAIN[Role.LINK], _CERTAIN[Role.COUNT_VALUE]
    else:
        _move(chances[last : last + 1], _BEFORE, Role.VALUE)
