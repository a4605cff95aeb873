"""The default segmentation: a phrase's words grouped into modifiers by grammar and learned bonds."""

import re
from collections.abc import Mapping, Sequence

from aspectmodels.aspects.model import REFERENCE, AspectPattern, Element, Grammar
from aspectmodels.aspects.tree import Tree
from aspectmodels.text.en import english
from aspectmodels.text.en.chunking import phrase_letters

_FINISHING = english.words("compounds")
_LEANING = english.words("leading")
_COLOURS = english.words("colours")
_SHADES = english.words("shades")
_EXTENTS = frozenset({"old", "long", "wide", "high", "tall", "deep", "thick"})
_COUNTED = re.compile(r"(?:C[-&])?C-?(?:R?[JVG]){0,2}[NS]")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)|first|second|third|[a-z]+(?:[nxf]|ur|eigh|ie)th")
_LEVELS = frozenset({"floor", "century", "generation", "gen", "edition", "class", "hand", "row", "level"})
_GENERAL_TAGS = {
    "JJ": "JJ",
    "JJR": "JJ",
    "JJS": "JJ",
    "CD": "CD",
    "MEASURE": "MEASURE",
    "NNP": "NNP",
    "NNPS": "NNP",
}
_NAMING = frozenset({"NN", "NNS", "NNP", "NNPS", "VBG"})
_SEPARATORS = ",;&-"


def segment(words: Sequence[str], tags: tuple[str, ...], grammar: Grammar) -> Tree:
    """The tree of a noun phrase, whose last word is its head."""
    head = len(words) - 1
    kinds = phrase_letters(tags)
    modifiers: list[Tree] = []
    position = 0
    for number in _COUNTED.finditer(kinds, 0, head) if "C" in kinds else ():
        if _is_nested(words, kinds, position, number.start(), number.end() - 1, grammar):
            inner = group(words, kinds, number.start(), number.end() - 1, grammar)
            modifiers += group(words, kinds, position, number.start(), grammar)
            modifiers.append(Tree(number.start(), number.end() - 1, True, tuple(inner)))
            position = number.end()
    modifiers += group(words, kinds, position, head, grammar)
    return Tree(modifiers[0].first if modifiers else head, head, True, tuple(modifiers))


def _is_nested(
    words: Sequence[str], kinds: str, start: int, number: int, noun: int, grammar: Grammar
) -> bool:
    """Whether the number counts the noun after it ("3 door car") or the head ("3 car doors")."""
    if words[noun] in _FINISHING:
        return False
    if words[noun] in grammar.counted_features or kinds[noun - 1] == "-":
        return True
    if number > start and kinds[number - 1] in "PN":
        return False
    return (
        kinds[-1] != "S"
        and words[number] not in ("1", "one")
        and f"{words[noun]} {words[-1]}" not in grammar.names
    )


def group(words: Sequence[str], kinds: str, start: int, end: int, grammar: Grammar) -> list[Tree]:
    """Plain modifiers over [start, end): words that express one property are one modifier."""
    modifiers: list[Tree] = []
    for at in range(start, end):
        if kinds[at] in _SEPARATORS:
            continue
        hyphenated = at > start + 1 and kinds[at - 1] == "-" and kinds[at] != "C"
        if hyphenated or (
            at > start and kinds[at - 1] not in _SEPARATORS and _joins(words, kinds, at, grammar)
        ):
            modifiers[-1] = Tree(modifiers[-1].first, at)
        else:
            modifiers.append(Tree(at, at))
    return modifiers


def _joins(words: Sequence[str], kinds: str, at: int, grammar: Grammar) -> bool:
    """Whether the word at `at` continues the modifier before it."""
    before, word = words[at - 1], words[at]
    pair = kinds[at - 1 : at + 1]
    if kinds[at + 1 : at + 2] == "s":
        return False
    if pair[1] in "sU" or pair[0] == "R" or pair == "PP":
        return True
    if pair == "JN" and _ORDINAL.fullmatch(before) and word in _LEVELS:
        return True
    if pair[0] == "M":
        return word in _EXTENTS
    if "C" in pair:
        # A number that cannot count the head belongs to the name before it: "Series 7 watch".
        return (pair in ("PC", "NC") and (kinds[-1] != "S" or "." in word)) or word in _FINISHING
    if pair[1] in "MR" or pair[0] in "sU":
        return False
    return (
        f"{before} {word}" in grammar.bonds
        or before in _LEANING
        or (pair == "NV" and (at < 2 or kinds[at - 2] != "J"))
        or (word in _FINISHING and (pair[0] != "J" or pair[1] == "N"))
        or (word in _COLOURS and before in _SHADES)
    )


def shape(tree: Tree, words: Sequence[str], tags: Sequence[str], labels: Mapping[int, str]) -> AspectPattern:
    """The pattern that describes a tree. `labels` names the head at each position that has one."""
    tail: list[Element] = []
    for part in tree.modifiers:
        general = _GENERAL_TAGS.get(tags[part.first])
        if part.is_aspect:
            tail.append((REFERENCE + labels[part.last],))
        elif general and (part.first == part.last or general in ("NNP", "MEASURE")):
            tail.append((general,))
        else:
            tail.append(tuple(words[part.first : part.last + 1]))
    return AspectPattern(labels[tree.last], tuple(tail))


def term_start(words: Sequence[str], tags: Sequence[str], tree: Tree, grammar: Grammar) -> int:
    """Where the fixed name that ends in the head begins: "battery life", "hard drive"."""
    start = tree.last
    for modifier in reversed(tree.modifiers):
        if modifier.is_aspect or modifier.last != start - 1:
            break
        compound = _NAMING.issuperset(tags[modifier.first : start])
        if not compound and f"{words[modifier.last]} {words[start]}" not in grammar.names:
            break
        start = modifier.first
    return start
