"""Noun phrases as count keys: what a listing contributes to aspect induction, and its reading back."""

from collections.abc import Iterator, Mapping, Sequence
from sys import intern

from msgspec import Struct

from aspectmodels.core.counts import of_kind
from aspectmodels.core.presets import Preset
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.en.chunking import letters, noun_phrases
from aspectmodels.text.en.retagging import repaired_tags

PHRASE = "p"

# What stands before a phrase. The letters are stored in count keys: add to them, never change them.
AFTER_ARTICLE, AFTER_WITH, AFTER_PLACE, AFTER_PREPOSITION, AFTER_VERB, IN_LIST, AFTER_OTHER = "dwlpvc_"
AFTER_OWNER, AFTER_THIS, AFTER_A = "mta"
# What follows it.
BEFORE_OF, BEFORE_PREDICATE, BEFORE_OTHER = "ob_"

_PLACE_PREPOSITIONS = frozenset({"in", "at", "near", "to", "from", "of", "on", "by", "off"})
_LEFT = {"DT": AFTER_ARTICLE, "PRP$": AFTER_ARTICLE, "IN": AFTER_PREPOSITION, "CC": IN_LIST, ",": IN_LIST}


class CountedPhrase(Struct, frozen=True, gc=False):
    """A noun phrase, lower case, whose last word is its head."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    lemma: str
    left: str
    right: str
    in_dictionary: bool
    uses: int


def phrase_keys(document: Document, preset: Preset) -> Iterator[str]:
    """A key holds the words, their tags, three letters for the setting, and the lemma if it differs."""
    for sentence in document.sentences:
        tags = repaired_tags(sentence, {}) if preset == "default" else [token.tag for token in sentence]
        for first, head in noun_phrases(letters(tags)):
            words = "|".join([token.word for token in sentence[first : head + 1]])
            lemma = noun_lemma(sentence[head], tags[head])
            shown = "" if lemma == sentence[head].word else lemma
            setting = "".join(surroundings(sentence, tags, first, head)) + "?!"[bool(sentence[head].classes)]
            yield f"{PHRASE}\t{words}\t{' '.join(tags[first : head + 1])}\t{setting}{shown}"


def counted_phrases(counts: Mapping[str, int]) -> list[CountedPhrase]:
    phrases = []
    shared_tags: dict[str, tuple[str, ...]] = {}
    for (joined, spaced, rest), uses in of_kind(counts, PHRASE):
        words = tuple(map(intern, joined.split("|")))
        tags = shared_tags.get(spaced) or shared_tags.setdefault(spaced, tuple(spaced.split(" ")))
        lemma = intern(rest[3:]) or words[-1]
        phrases.append(CountedPhrase(words, tags, lemma, rest[0], rest[1], rest[2] == "!", uses))
    return phrases


def head_of(key: str) -> str:
    _, words, _, rest = key.split("\t")
    return rest[3:] or words.rpartition("|")[2]


def noun_lemma(token: Token, tag: str) -> str:
    """The singular, also of a word that the tagger took for a verb or a name."""
    return token.lemma if token.tag == "NNS" else singular(token.word, tag)


def singular(word: str, tag: str) -> str:
    if tag not in ("NNS", "NNPS") or not word.endswith("s") or len(word) < 3:
        return word
    if word.endswith("oes") and len(word) > 6:
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


def surroundings(sentence: Sentence, tags: Sequence[str], first: int, head: int) -> tuple[str, str]:
    return _left(sentence, tags, first), _right(sentence, tags, head)


def _left(sentence: Sentence, tags: Sequence[str], first: int) -> str:
    if not first:
        return IN_LIST
    word, tag = sentence[first - 1].word, tags[first - 1]
    if word in ("with", "w/") or (tag == "DT" and first > 1 and sentence[first - 2].word == "with"):
        return AFTER_WITH
    if word in ("my", "his", "her", "your"):
        return AFTER_OWNER
    if word == "this":
        return AFTER_THIS
    if word in ("a", "an"):
        return AFTER_A
    if word in _PLACE_PREPOSITIONS:
        return AFTER_PLACE
    return _LEFT.get(tag) or (AFTER_VERB if tag.startswith("VB") else AFTER_OTHER)


def _right(sentence: Sentence, tags: Sequence[str], head: int) -> str:
    if head + 2 < len(sentence):
        if sentence[head + 1].word == "of":
            return BEFORE_OF
        if sentence[head + 1].lemma == "be":
            following = [tag for tag in tags[head + 2 : head + 5] if tag != "RB"]
            if following and following[0].startswith("JJ"):
                return BEFORE_PREDICATE
    return BEFORE_OTHER
