"""Modifiers after the head: "the kitchen is very spacious" and "Colour: navy blue"."""

import re
from collections.abc import Sequence

from aspectmodels.aspects.default.grouping import group
from aspectmodels.aspects.model import Grammar
from aspectmodels.aspects.tree import Tree
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.en.retagging import UNKNOWN_ROLE

_ATTRIBUTES = english.words("attributes")
_PROPERTY = r"(?:R{0,2}[JV]|MJ?)"
_ADJECTIVES = re.compile(rf"{_PROPERTY}(?:(?:,&?|&){_PROPERTY}){{0,5}}(?![NSPJG])")
_VALUE = re.compile(r"[RJVGNSPCM]{1,5}(?![RJVGNSPCM])(?:[,&][RJVNSP]{1,2}(?=[,&]|x?$)){0,5}")
_NOT_A_PROPERTY_BEFORE = frozenset({"by", "to", "as", "than", "of", "that"})
_NO_VALUE = frozenset({"yes", "no", "none", "n", "y", "not", "n/a", "na"})


def predicates(sentence: Sentence, kinds: str, head: int, lemma: str, grammar: Grammar) -> Sequence[Tree]:
    """The modifiers that follow the head at `head`, placed in the sentence."""
    if head + 1 >= len(sentence):
        return ()
    link, start = sentence[head + 1], head + 2
    end: int | None
    if link.word in (":", "=") or (link.word in ("-", "–") and lemma in _ATTRIBUTES):
        end = _value_end(sentence, kinds, start, lemma)
    elif lemma in _ATTRIBUTES and kinds[head + 1] == "M":
        start, end = head + 1, head + 2 + (kinds[head + 2 : head + 3] == "J")
    elif link.lemma == "be":
        end = _adjectives_end(sentence, kinds, start, grammar)
    else:
        return ()
    if end is None:
        return ()
    words = [token.word for token in sentence[:end]]
    return group(words, kinds[:end], start, end, grammar)


def _adjectives_end(sentence: Sentence, kinds: str, start: int, grammar: Grammar) -> int | None:
    match = _ADJECTIVES.match(kinds, start)
    if not match:
        return None
    end = match.end()
    following = sentence[end].word if end < len(sentence) else "."
    last = sentence[end - 1].word
    # A participle with a complement is a passive verb: "is located in".
    descriptive = kinds[end - 2] == "R" and grammar.roles.get(last, UNKNOWN_ROLE).modifier >= 50
    passive = kinds[end - 1] == "V" and following.isalpha() and not descriptive
    if passive or following in _NOT_A_PROPERTY_BEFORE:
        joint = max(kinds.rfind("&", start, end), kinds.rfind(",", start, end))
        return joint if joint > start else None
    return end


def _value_end(sentence: Sentence, kinds: str, start: int, key: str) -> int | None:
    """After other keys than names of properties, nouns are a list of features: "Kitchen: oven, hob"."""
    match = _VALUE.match(kinds, start)
    if not match or sentence[start].word in _NO_VALUE:
        return None
    if key in _ATTRIBUTES:
        return match.end()
    first_value = re.split("[,&]", match[0])[0]
    return start + len(first_value) if first_value[-1] in "JVMCP" else None
