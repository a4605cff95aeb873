"""Noun chunks as count keys: what a listing contributes to the paper's induction, and its reading back."""

from collections.abc import Iterator, Mapping
from sys import intern

from msgspec import Struct

from aspectmodels.core.counts import of_kind
from aspectmodels.text.document import Document, Token
from aspectmodels.text.en.chunking import letters, noun_phrases

PHRASE = "p"

# The first release wrote three letters here, which nothing reads any more.
_UNUSED = "___"


class CountedPhrase(Struct, frozen=True, gc=False):
    """A noun phrase, lower case, whose last word is its head."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    lemma: str
    uses: int


def phrase_keys(document: Document) -> Iterator[str]:
    """A key holds the words, their tags, and the lemma if it differs."""
    for sentence in document.sentences:
        tags = [token.tag for token in sentence]
        for first, head in noun_phrases(letters(tags)):
            words = "|".join([token.word for token in sentence[first : head + 1]])
            lemma = noun_lemma(sentence[head], tags[head])
            shown = "" if lemma == sentence[head].word else lemma
            yield f"{PHRASE}\t{words}\t{' '.join(tags[first : head + 1])}\t{_UNUSED}{shown}"


def counted_phrases(counts: Mapping[str, int]) -> list[CountedPhrase]:
    phrases = []
    shared_tags: dict[str, tuple[str, ...]] = {}
    for (joined, spaced, rest), uses in of_kind(counts, PHRASE):
        words = tuple(map(intern, joined.split("|")))
        tags = shared_tags.get(spaced) or shared_tags.setdefault(spaced, tuple(spaced.split(" ")))
        lemma = intern(rest[3:]) or words[-1]
        phrases.append(CountedPhrase(words, tags, lemma, uses))
    return phrases


def heads_in(counts: Mapping[str, int]) -> list[str]:
    return [rest[3:] or words.rpartition("|")[2] for (words, _, rest), _ in of_kind(counts, PHRASE)]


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
