"""Repairs of tags that a tagger trained on edited prose gets wrong in fragments."""

import re
from collections.abc import Mapping
from typing import Literal

from aspectmodels.text import english
from aspectmodels.text.document import Sentence

# What a word mostly is in a corpus: the head of a phrase, a modifier, or no part of one.
Role = Literal["head", "modifier", "outside"]

VAGUE = "VAGUE"
_VAGUE_WORDS = english.words("vague")
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS"})
_ADJECTIVES = frozenset({"JJ", "JJR", "JJS"})
_FINITE = frozenset({"VB", "VBP", "VBZ", "VBD"})
_CONTENT = _NOUNS | _ADJECTIVES | _FINITE | {"VBG", "VBN", "RB", "FW", "UH", "LS", "XX"}
_OPENS_PHRASE = frozenset({"a", "an", "the", "my", "your", "our", "their", "its", "his"})
_AUXILIARIES = frozenset({"be", "have", "do"})
_NOT_A_NOUN_AFTER = frozenset({"TO", "MD", "PRP", "WDT", "WP"})
# Whom an article is for qualifies it, as in "men's watch"; other possessors are determiners.
_WEARERS = frozenset({"men", "women", "ladies", "kids", "children", "boys", "girls", "child", "man", "woman"})
_YEAR_OR_CODE = re.compile(r"(?:18|19|20)\d\d$|\d+[^\d.,/ +¼½¾]|[^\W\d]+\d")
_PLAIN_TAGS = {"/": "CC", "&": "CC", "+": "CC", "-": "HYPH", "w/": "IN", "w/o": "IN", "x": "SYM", ":": ":"}


def repaired_tags(sentence: Sentence, roles: Mapping[str, Role]) -> list[str]:
    """Tags for chunking. NNP comes to mean "still capitalised after recasing"."""
    tags = [token.tag for token in sentence]
    tags += ("", "")
    for index, token in enumerate(sentence):
        tag, word = tags[index], token.word
        if word in _PLAIN_TAGS:
            spaced = word == "-" and (not index or sentence[index - 1].end != token.start)
            tags[index] = "SYM" if spaced else _PLAIN_TAGS[word]
        elif tag == "POS" or (word == "'s" and index and sentence[index - 1].word in _WEARERS):
            tags[index] = "POS" if index and sentence[index - 1].word in _WEARERS else "PRP$"
        elif tag == "CD":
            if not word[0].isalnum() or (len(word) > 3 and _YEAR_OR_CODE.match(word)):
                tags[index] = "NNP" if word[0].isalnum() else "SYM"
        elif word in _VAGUE_WORDS:
            intensifies = tag in ("RBR", "RBS") and tags[index + 1] in ("JJ", "VBN")
            tags[index] = "RB" if intensifies else VAGUE
        elif not word[0].isalnum():
            if tag in _CONTENT:
                tags[index] = "SYM"
        elif tag in _CONTENT or ("-" in word and tag not in ("MEASURE", "PRICE", "ADD")):
            tags[index] = _content_tag(sentence, tags, index, roles.get(word))
    return tags[:-2]


def _content_tag(sentence: Sentence, tags: list[str], index: int, role: Role | None) -> str:
    token, tag = sentence[index], tags[index]
    before, after = tags[index - 1], tags[index + 1]
    word = token.word
    if token.form != word and (index or tag in _NOUNS) and tag not in _ADJECTIVES:
        return "NNPS" if tag in ("NNS", "NNPS") else "NNP"
    noun = "NNS" if word[-1] == "s" and word[-2:] not in ("ss", "us", "is") else "NN"
    opened = index > 0 and (sentence[index - 1].word in _OPENS_PHRASE or before in _ADJECTIVES)
    continues = after in _NOUNS or after in _ADJECTIVES
    if tag in _NOUNS or tag in ("FW", "XX", "LS"):
        if before in _NOUNS and (role == "outside" or (noun == "NNS" and _takes_object(sentence, index))):
            return "VBZ"
        if role == "modifier" and after in ("CC", ",") and tags[index + 2] in _NOUNS | _ADJECTIVES:
            return "JJ" if before not in _NOUNS and before not in _ADJECTIVES else noun
        return tag if tag in ("NN", "NNS") else noun
    if token.lemma in _AUXILIARIES:
        return tag
    if tag in _ADJECTIVES:
        if role == "head" and not continues and before != "RB" and not _follows_verb(sentence, index):
            return noun
        ends_compound = (
            before == "NN" and not continues and after not in ("IN", "TO", ",", "CC", "VBN", "VBG")
        )
        return noun if role is None and ends_compound and _is_opened(sentence, tags, index) else tag
    if tag in ("VBG", "VBN", "VBD"):
        return _participle_tag(sentence, tags, index, role, opened)
    if "-" in word and tag not in _FINITE:
        return "JJ" if continues or role != "head" else noun
    if tag in _FINITE:
        if opened or (before == "CD" and role != "outside"):
            return noun
        if role == "head" and before not in _NOT_A_NOUN_AFTER and not _takes_object(sentence, index):
            return noun
        if role == "modifier" and continues and before not in _NOT_A_NOUN_AFTER:
            return "NN" if before != "RB" else tag
    return tag


def _participle_tag(sentence: Sentence, tags: list[str], index: int, role: Role | None, opened: bool) -> str:
    """VBG and VBN are kept for participles that can modify a noun; the others become plain verbs."""
    word, before, after = sentence[index].word, tags[index - 1], tags[index + 1]
    gerund = word.endswith("ing")
    continues = after in _NOUNS or after in _ADJECTIVES
    stands_alone = gerund and not continues and not _takes_object(sentence, index)
    if stands_alone and (role == "head" or (opened and after not in (",", "CC", "CD", "VBN", "VBG"))):
        return "NN"
    participle = "VBG" if gerund else "VBN"
    if opened or before == "CD" or "-" in word or role in ("modifier", "head"):
        return participle
    if role == "outside" or before in _NOUNS or before in _NOT_A_NOUN_AFTER:
        return "VB"
    return participle if not gerund or after in ("NN", "NNS") else "VB"


def _takes_object(sentence: Sentence, index: int) -> bool:
    return index + 1 < len(sentence) and sentence[index + 1].word in _OPENS_PHRASE


def _follows_verb(sentence: Sentence, index: int) -> bool:
    return index > 0 and sentence[index - 1].lemma == "be"


def _is_opened(sentence: Sentence, tags: list[str], index: int) -> bool:
    """Whether a determiner or a number opens the run of modifiers that ends at `index`."""
    for first in range(index - 1, max(index - 7, -1), -1):
        if tags[first] not in _NOUNS and tags[first] not in _ADJECTIVES:
            return tags[first] in ("DT", "CD", "PRP$", "HYPH")
    return False
