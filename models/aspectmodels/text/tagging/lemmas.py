"""What spaCy's attribute ruler and lemmatizer make of words that are tagged already."""

from collections.abc import Sequence
from itertools import chain, filterfalse
from operator import attrgetter

from spacy.language import Language
from spacy.tokens import Doc

from aspectmodels.text.document import Sentence
from aspectmodels.text.tagging.tagger import SHAPE_POS, forget_lemmas

CACHED_WORDS = 60_000
_WORD_AND_TAG = attrgetter("word", "tag")


class Lemmatiser:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._known: dict[tuple[str, str], tuple[str, str]] = {}

    def lemmatise(self, sentences: Sequence[Sentence]) -> None:
        """Fill in each token's `pos` and `lemma`."""
        if len(self._known) > CACHED_WORDS:
            self._known.clear()
        tokens = list(chain.from_iterable(sentences))
        pairs = list(map(_WORD_AND_TAG, tokens))
        if new := set(filterfalse(self._known.__contains__, pairs)):
            self._known |= {(word, tag): (SHAPE_POS[tag], word) for word, tag in new if tag in SHAPE_POS}
            self._learn([pair for pair in new if pair[1] not in SHAPE_POS])
        for token, own in zip(tokens, map(self._known.__getitem__, pairs), strict=True):
            token.pos, token.lemma = own

    def _learn(self, pairs: Sequence[tuple[str, str]]) -> None:
        # A comma between the words keeps rules that read two words from firing across them.
        words = [own for word, _ in pairs for own in (word, ",")]
        tags = [own for _, tag in pairs for own in (tag, ",")]
        ruler, lemmatizer = map(self._nlp.get_pipe, ("attribute_ruler", "lemmatizer"))
        with self._nlp.memory_zone():
            doc = lemmatizer(ruler(Doc(self._nlp.vocab, words, tags=tags)))
            for pair, token in zip(pairs, list(doc)[::2], strict=True):
                self._known[pair] = token.pos_, token.lemma_.lower() or pair[0]
        forget_lemmas(self._nlp)
