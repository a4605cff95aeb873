"""Repairs of the tags that a tagger trained on edited prose gets wrong in fragments.

The evidence is the neighbouring words, the classes that a dictionary allows, and, once a model is
learned, how the corpus uses the word.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english


class Role(NamedTuple):
    """The percentages of a word's uses in which it heads a noun phrase, and modifies a head."""

    head: int
    modifier: int


UNKNOWN_ROLE = Role(-1, -1)
VAGUE, TIME = "VAGUE", "TIME"

_VAGUE_WORDS = english.words("vague")
_FINISHING = english.words("compounds")
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS"})
_ADJECTIVES = frozenset({"JJ", "JJR", "JJS"})
_NOMINAL = _NOUNS | _ADJECTIVES
_FINITE = frozenset({"VB", "VBP", "VBZ"})
_PARTICIPLES = frozenset({"VBG", "VBN", "VBD"})
_CONTENT = _NOMINAL | _FINITE | _PARTICIPLES | {"RB", "FW", "UH", "LS", "XX"}
_SETTLED = frozenset({"DT", "PARTICLE", ".", "CC", "TO", "PRP", "MEASURE", "PRICE", "ADD"})
_ARTICLES = frozenset({"a", "an", "the", "my", "your", "our", "their", "its", "his"})
_AUXILIARIES = frozenset({"be", "have", "do"})
_BEFORE_A_VERB = frozenset({"TO", "MD", "PRP", "WDT", "WP"})
_PARTICLES = frozenset({"in", "down", "up", "out", "off", "on", "over", "through"})
# Whom an article is for qualifies it, as in "men's watch"; other possessors are determiners.
_WEARERS = frozenset({"men", "women", "ladies", "kids", "children", "boys", "girls", "child", "man", "woman"})
_PLACING = frozenset({"within", "amid", "amidst", "among", "amongst", "back", "behind", "over", "across"})
_TIME = re.compile(r"\d+:\d|\d+[ap]m$|[ap]\.m\.$")
_YEAR_OR_CODE = re.compile(r"(?:18|19|20)\d\d$|\d+(?!x$)[^\d.,/ +¼½¾×]|[^\W\d]+\d")
_PLAIN_TAGS = {"/": "CC", "&": "CC", "+": "CC", "w/": "IN", "w/o": "IN", "x": "SYM", ":": ":", "24/7": "JJ"}
_PLAIN_TAGS |= dict.fromkeys(("im", "ive", "dont", "doesnt", "didnt", "cant", "wont", "isnt", "thats"), "MD")
_SPECIAL = frozenset({*_PLAIN_TAGS, *_VAGUE_WORDS, "-", "'s", "'", ",", "no"})


def repaired_tags(sentence: Sentence, roles: Mapping[str, Role]) -> list[str]:
    """Tags for chunking. NNP comes to mean "still capitalised after recasing"."""
    # The padding also serves as the tag before the first word.
    tags = [token.tag for token in sentence] + ["", "", ""]
    for index, token in enumerate(sentence):
        tag, word = tags[index], token.word
        if word in _SPECIAL:
            tags[index] = _special_tag(sentence, tags, index)
        elif tag in _SETTLED or (
            tag == "NN" and token.classes == "n" and token.form == word and tags[index + 1] not in ("CC", ",")
        ):
            continue
        elif word.isalpha() and tag != "CD":
            if tag in _CONTENT:
                tags[index] = _content_tag(sentence, tags, index, roles)
            elif word in _PARTICLES and _is_phrasal_modifier(sentence, tags, index, roles):
                tags[index - 1 : index + 1] = "VBN", "PARTICLE"
            elif tag == "IN" and tags[index + 1] == "NN" and tags[index + 2] in _NOUNS:
                # "off street parking", where the corpus also writes "off-street".
                tags[index] = "RB" if f"{word}-{sentence[index + 1].word}" in roles else tag
                tags[index + 1] = "JJ" if tags[index] == "RB" else "NN"
        else:
            tags[index] = _irregular_tag(sentence, tags, index, roles)
    del tags[-3:]
    return tags


def _special_tag(sentence: Sentence, tags: list[str], index: int) -> str:
    word, tag = sentence[index].word, tags[index]
    if word == ",":
        return "JOINT" if tags[index - 1] == "NN" and _awaits_head(sentence, tags, index) else ","
    if word == "no":
        # In "a no smoking house" it is half of a qualifier, and denies no house.
        if index and sentence[index - 1].word == "a" and tags[index + 2] in _NOUNS:
            tags[index + 1] = "PARTICLE"
            return "JJ"
        return "DT"
    if word == "-":
        return "HYPH" if index and sentence[index - 1].end == sentence[index].start else "SYM"
    if word[0] == "'":
        if index and sentence[index - 1].word in _WEARERS:
            tags[index - 1] = "NN"
            return "POS"
        return "PRP$" if tag == "POS" else tag if tag.startswith("VB") else "SYM"
    if word in _PLAIN_TAGS:
        return _PLAIN_TAGS[word]
    return "RB" if tag in ("RBR", "RBS") and tags[index + 1] in ("JJ", "VBN") else VAGUE


def _awaits_head(sentence: Sentence, tags: list[str], comma: int) -> bool:
    """Whether a comma parts two modifiers, as in "a three bedroom, first floor flat"."""
    number = comma - 3 if tags[comma - 2] in ("HYPH", "JJ") else comma - 2
    if number < 1 or tags[number] != "CD":
        return False
    opening = number - 1
    while opening > max(0, number - 5) and tags[opening] in ("JJ", "RB", "VBN", "VBG", ","):
        opening -= 1
    return sentence[opening].word in ("a", "an", "this")


def _irregular_tag(sentence: Sentence, tags: list[str], index: int, roles: Mapping[str, Role]) -> str:
    """Numbers, codes, punctuation and hyphenated words."""
    word, tag = sentence[index].word, tags[index]
    if not word[0].isalnum():
        if tag == "CD" and word[-1].isdigit():
            return tag
        return "SYM" if tag in _CONTENT or tag == "CD" else tag
    if _TIME.match(word):
        return TIME
    if word[0].isdigit() and word.endswith(("st", "nd", "rd", "th", "0s", "0's")):
        return "JJ"
    if _YEAR_OR_CODE.match(word) and "-" not in word:
        return "YEAR" if word.isdigit() else "NNP"
    if tag == "CD" and (
        word[0].isnumeric() or word.partition("-")[0].partition(" ")[0] in english.table("numbers")
    ):
        return tag
    if "-" in word and tag not in _NOMINAL and tag not in _PARTICIPLES:
        tags[index] = "JJ"
    return _content_tag(sentence, tags, index, roles) if tags[index] in _CONTENT or tag == "CD" else tag


def _content_tag(sentence: Sentence, tags: list[str], index: int, roles: Mapping[str, Role]) -> str:
    token, tag = sentence[index], tags[index]
    word = token.word
    if (
        token.form != word
        and (index or tag in _NOUNS or not token.classes)
        and (tag not in _ADJECTIVES or "a" not in token.classes)
    ):
        return "NNPS" if tag in ("NNS", "NNPS") else "NNP"
    if token.lemma in _AUXILIARIES:
        return tag
    if word == "set" and _is_placed(sentence, index):
        return "VB"
    role = roles.get(word, UNKNOWN_ROLE)
    noun = "NNS" if word[-1] == "s" and word[-2:] not in ("ss", "us", "is") else "NN"
    if tag in _NOUNS or tag in ("FW", "XX", "LS", "CD"):
        return _noun_tag(sentence, tags, index, role, tag if tag in ("NN", "NNS") else noun)
    if "n" in token.classes and _reads_as_noun(sentence, tags, index, role):
        return noun
    if tag in _PARTICIPLES:
        return _participle_tag(sentence, tags, index, role)
    if tag in _ADJECTIVES:
        if word in _FINISHING and tags[index - 1] == "NN" and "n" not in token.classes:
            tags[index - 1] = "RB"
        elif (token.classes == "n" and tags[index - 1] != "RB") or (
            role.head >= 40 and not token.classes and tags[index + 1] not in _NOUNS
        ):
            return noun
    elif tag in _FINITE and token.classes and "v" not in token.classes:
        return "JJ" if "a" in token.classes else noun if "n" in token.classes else tag
    return tag


def _noun_tag(sentence: Sentence, tags: list[str], index: int, role: Role, noun: str) -> str:
    token = sentence[index]
    before, after, classes = tags[index - 1], tags[index + 1], token.classes
    if classes and "n" not in classes and role.head < 60 and not (noun == "NN" and after in _NOUNS):
        if token.word.endswith(("ing", "ed")) and "v" in classes:
            return noun if token.word[-1] == "g" else "VBN"
        return "JJ" if "a" in classes else "VB" if "v" in classes else "RB"
    if before in _NOUNS and "v" in classes:
        agrees = (noun == "NNS") != (before == "NNS")
        if (agrees and _takes_object(sentence, index)) or _is_outside(role):
            return "VB"
    elif before not in _NOMINAL and after in ("CC", ",") and tags[index + 2] in _NOMINAL and noun == "NN":
        shares_head = after == "CC" and tags[index + 3] in _CONTENT and role.modifier >= 40
        if shares_head or (role.modifier > 2 * role.head >= 0 and "a" in classes):
            return "JJ"
    return noun


def _reads_as_noun(sentence: Sentence, tags: list[str], index: int, role: Role) -> bool:
    """Whether a word that can be a noun, but was not tagged as one, is one here."""
    tag, before, after = tags[index], tags[index - 1], tags[index + 1]
    previous = sentence[index - 1] if index else None
    if before in _BEFORE_A_VERB or tag in ("JJR", "JJS") or (previous and previous.lemma == "be"):
        return False
    if tag != "JJ" and _completes_fragment(sentence, tags, index):
        return True
    opened = bool(previous and previous.word in _ARTICLES) or (before == "JJ" and _is_opened(tags, index))
    if tag in _FINITE:
        if opened or (before == "CD" and not (tag == "VBZ" and sentence[index - 1].word == "one")):
            return not _is_outside(role)
        usual = role.head >= 30 or (role.head + role.modifier >= 60 and after in _NOUNS)
        return (
            usual
            and before != "RB"
            and not _takes_object(sentence, index)
            and after not in ("JJ", "CD", "PRP")
        )
    if after in _NOUNS or after in ("JJ", "CD", "HYPH") or (tag != "JJ" and _takes_object(sentence, index)):
        return False
    listed = after in (",", "CC") and tags[index + 2] in ("JJ", "VBN", "RB") and before != "NN"
    if (
        opened
        and not listed
        and after not in ("VBG", "VBN")
        and tag != "VBN"
        and role.modifier <= 5 * role.head + 5
    ):
        return True
    if (
        tag in ("JJ", "RB")
        and after != "TO"
        and not _is_outside(role)
        and _follows_counted_singular(tags, index)
    ):
        return True
    if role.head >= 40:
        return before != "RB" and not (listed and before != "JJ" and role.modifier >= 20)
    return role.head >= 8 and not listed and before in ("NN", "NNP", "VBN") and tag != "VBD"


def _follows_counted_singular(tags: list[str], index: int) -> bool:
    """A number and a singular noun still wait for their head: "a two bedroom flat"."""
    return index > 1 and tags[index - 1] == "NN" and "CD" in tags[max(0, index - 3) : index - 1]


def _completes_fragment(sentence: Sentence, tags: list[str], index: int) -> bool:
    """Whether the word and a noun make up a line with no verb: "Buckle clasp." or "Solid case back."."""
    if not index:
        return tags[1] == "NN" and tags[2] in (".", ":", "")
    ends = index <= 3 and tags[index - 1] == "NN" and tags[index + 1] in (".", "")
    return ends and tags[index] not in _PARTICIPLES and all(tag in _NOMINAL for tag in tags[:index])


def _participle_tag(sentence: Sentence, tags: list[str], index: int, role: Role) -> str:
    """VBG and VBN are kept for participles that can modify a noun; the others become plain verbs."""
    word, before = sentence[index].word, tags[index - 1]
    participle = "VBG" if word.endswith("ing") else "VBN"
    if index and (sentence[index - 1].word in _ARTICLES or before in ("JJ", "CD")):
        return participle
    if "-" in word or (before == "RB" and participle == "VBN") or role.head + role.modifier >= 30:
        return participle
    # "a tree lined street", "2 car attached garage"
    between_nouns = participle == "VBN" and before == tags[index + 1] == "NN"
    if between_nouns and (sentence[index - 2].word in ("a", "an") or _follows_counted_singular(tags, index)):
        return participle
    if before in _NOUNS or before in _BEFORE_A_VERB:
        return "VB"
    if participle == "VBN":
        return participle if tags[index] == "VBN" or not _is_outside(role) else "VB"
    is_noun = "n" in sentence[index].classes and not _is_outside(role)
    return participle if is_noun and tags[index + 1] in ("NN", "NNS") else "VB"


def _is_phrasal_modifier(sentence: Sentence, tags: list[str], index: int, roles: Mapping[str, Role]) -> bool:
    """As in "built in wardrobe" and "screw down crown", where no subject stands before the verb."""
    if not index or tags[index + 1] not in ("NN", "NNS", "JJ") or "v" not in sentence[index - 1].classes:
        return False
    before = tags[index - 2] if index > 1 else ""
    if f"{sentence[index - 1].word}-{sentence[index].word}" in roles:
        return before not in _NOUNS and before not in _BEFORE_A_VERB and sentence[index - 2].lemma != "be"
    return tags[index] == "RP" and before in ("", "DT", "JJ") and tags[index + 1] != "JJ"


def _is_outside(role: Role) -> bool:
    return 0 <= role.head + role.modifier < 30


def _is_placed(sentence: Sentence, index: int) -> bool:
    """Whether a place follows, which makes "set" a participle: "a house set in a village"."""
    following = sentence[index + 1].word if index + 1 < len(sentence) else ""
    return following in _PLACING or (following in ("in", "on") and _takes_object(sentence, index + 1))


def _takes_object(sentence: Sentence, index: int) -> bool:
    return index + 1 < len(sentence) and sentence[index + 1].word in _ARTICLES


def _is_opened(tags: list[str], index: int) -> bool:
    """Whether a determiner or a number opens the adjectives before `index`."""
    for first in range(index - 1, max(index - 6, -1), -1):
        if tags[first] not in ("JJ", "RB", "VBN", "NN"):
            return tags[first] in ("DT", "CD", "PRP$", "HYPH")
    return False
