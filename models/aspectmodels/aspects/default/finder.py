"""Finds aspects by default: the fitted reader reads a text again, with what the model says of its words.

With an empty model this answers for a new domain.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from aspectmodels.aspects.building import build_aspect
from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.default.decoding import Decoder, Phrase, probabilities
from aspectmodels.aspects.default.describing import Describer
from aspectmodels.aspects.default.evidence import Witness
from aspectmodels.aspects.default.insisting import Insistence
from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.negation import inherits_negation, is_negated, may_negate, with_lemmas
from aspectmodels.core.events import Aspect
from aspectmodels.core.overrides import Overrides
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.reading.reader import TextReader, groups, shipped_reader

_CACHED_PHRASES = 10_000


class ReaderFinder:
    usual_min_score = 0.5
    needs_tags = False

    def __init__(self, model: AspectModel, overrides: Overrides, reader: TextReader | None = None) -> None:
        self._reader = reader or shipped_reader()
        self._witness = Witness(model)
        self._describe = lru_cache(_CACHED_PHRASES)(Describer(model, self._witness.patterns).describe)
        self._insistence = Insistence(overrides)

    def find(self, documents: Sequence[Document], min_score: float) -> list[list[Aspect]]:
        return [found for group in groups(documents) for found in self._in_group(group, min_score)]

    def is_foreign(self, document: Document) -> bool:
        return bool(document.sentences) and not self._reader.read([document])[0].sentences

    def _in_group(self, documents: Sequence[Document], min_score: float) -> Iterator[list[Aspect]]:
        readings = self._reader.read(documents)
        words = tuple(chain.from_iterable(reading.words for reading in readings))
        tags = tuple(chain.from_iterable(reading.tags for reading in readings))
        states, sizes = np.concatenate([r.states for r in readings]), [len(r.words) for r in readings]
        chances = probabilities(
            self._reader.network.read_again(states, sizes, self._witness.evidence(words, tags))
        )
        self._insistence.apply(words, tags, chances)
        decoder = Decoder(chances, words)
        for document, reading, offset in zip(documents, readings, accumulate(sizes, initial=0), strict=False):
            aspects: list[Aspect] = []
            for first, sentence in reading.sentences:
                rows = slice(offset + first, offset + first + len(sentence))
                if phrases := decoder.phrases(rows.start, rows.stop, min_score):
                    aspects += self._in_sentence(document.text, sentence, words[rows], tags[rows], phrases)
            yield aspects

    def _in_sentence(
        self, text: str, sentence: Sentence, words: Words, tags: Words, phrases: Sequence[Phrase]
    ) -> Iterator[Aspect]:
        cued = with_lemmas(sentence, tags) if may_negate(words) else []
        denied_head = None
        for start, roles, score in phrases:
            span = slice(start, start + len(roles))
            tree, own_tags, readings = self._describe(words[span], tags[span], roles)
            head = start + tree.last
            negated = bool(cued) and (
                is_negated(cued, tags, start, head)
                or (denied_head is not None and inherits_negation(cued, denied_head, start, head))
            )
            denied_head = head if negated else None
            tokens = list(map(_without_times, sentence[span])) if "CD" in own_tags else sentence[span]
            if negated:
                # In "Pool: No", the value is the denial.
                tree = tree.with_modifiers(*(part for part in tree.modifiers if part.last < tree.last))
            yield build_aspect(text, tokens, own_tags, tree, readings, round(score, 3), negated)


def _without_times(token: Token) -> Token:
    """The count in "2 x chairs" is the 2."""
    number = token.word.rstrip("x× ")
    if number == token.word or not number.isdigit():
        return token
    return Token(number, number, token.start, token.start + len(number))
