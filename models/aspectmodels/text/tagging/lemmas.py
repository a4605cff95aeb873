"""What spaCy's attribute ruler and lemmatizer make of one word and its tag, mostly with no `Doc` built."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from spacy.language import Language
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc, Token

from aspectmodels.text.en.dictionary import Dictionary
from aspectmodels.text.tagging.tagger import forget_lemmas

_ANY_WORD = "word"


class TaggedWord(NamedTuple):
    tag: str
    pos: str
    lemma: str
    classes: str


class Lemmas:
    def __init__(self, nlp: Language, tags: Sequence[str]) -> None:
        self._nlp = nlp
        self._dictionary = Dictionary(nlp)
        self._ruler = nlp.get_pipe("attribute_ruler")
        self._lemmatizer: Any = nlp.get_pipe("lemmatizer")
        rules = cast(AttributeRuler, self._ruler).patterns
        self._named = frozenset(_strings([rule["patterns"] for rule in rules]))
        # The ruler treats alike all the words that its rules do not name.
        self._usual = {
            tag: (token.tag_, SimpleNamespace(pos=token.pos, pos_=token.pos_, morph=token.morph))
            for tag, token in zip(tags, self._analysed([(_ANY_WORD, tag) for tag in tags]), strict=True)
        }

    def read(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], TaggedWord]:
        """The reading of each word under its tag."""
        readings, named = {}, []
        for form, tag in pairs:
            if form.lower() in self._named:
                named.append((form, tag))
                continue
            final_tag, token = self._usual[tag]
            token.text = token.orth = form
            readings[form, tag] = self._reading(
                form, final_tag, token.pos_, self._lemmatizer.lemmatize(token)[0]
            )
        if named:
            with self._nlp.memory_zone():
                for pair, found in zip(named, self._analysed(named), strict=True):
                    readings[pair] = self._reading(pair[0], found.tag_, found.pos_, found.lemma_)
        forget_lemmas(self._nlp)
        return readings

    def _reading(self, form: str, tag: str, pos: str, lemma: str) -> TaggedWord:
        word = form.lower()
        return TaggedWord(tag, pos, lemma.lower() or word, self._dictionary.classes(word))

    def _analysed(self, pairs: Sequence[tuple[str, str]]) -> list[Token]:
        # A comma between the words keeps rules that read two words from firing across them.
        words = [word for form, _ in pairs for word in (form, ",")]
        tags = [each for _, tag in pairs for each in (tag, ",")]
        return list(self._lemmatizer(self._ruler(Doc(self._nlp.vocab, words, tags=tags))))[::2]


def _strings(rules: object) -> Iterator[str]:
    if isinstance(rules, str):
        yield rules.lower()
    elif isinstance(rules, dict | list):
        for part in rules.values() if isinstance(rules, dict) else rules:
            yield from _strings(part)
