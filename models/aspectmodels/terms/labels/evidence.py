"""What is kept of a label: its tagged text, from which any preset derives the rows of its contexts."""

from collections.abc import Container
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from aspectmodels.core.records import FacetExample, Label
from aspectmodels.terms.passage import Passage, read_passage
from aspectmodels.text.document import Document, Token

EVIDENCE_FORMAT = 1

_MAY_BE_NOUN = frozenset({"ADJ", "ADV", "VERB"})


class Judgement(NamedTuple):
    """A candidate, the passage's tokens at which it occurs, and whether it is a term there."""

    term: str
    start: int
    end: int
    label: bool


class LabelEvidence(Struct, frozen=True, dict=True):
    """A token is its form, start, end, tag, part of speech and lemma.

    An occurrence is its start, end, label and, if the label names one, candidate.
    `group` is the document that the label says it comes from. A label that is only an `example` has no text
    or tokens beside that.
    """

    id: str | int
    group: str | None
    exhaustive: bool
    lang: str
    text: str
    sentences: list[list[tuple[str, int, int, str, str, str]]]
    occurrences: list[tuple[int, int, bool, str | None]]
    format: int = EVIDENCE_FORMAT
    example: FacetExample | UnsetType = UNSET

    @property
    def judges_terms(self) -> bool:
        return self.exhaustive or bool(self.occurrences)

    @cached_property
    def digest(self) -> str:
        """Of what it says of terms."""
        return blake2b(msgspec.json.encode(replace(self, example=UNSET)), digest_size=12).hexdigest()

    @cached_property
    def document(self) -> Document:
        sentences = [[Token(t[0], t[0].lower(), *t[1:]) for t in sentence] for sentence in self.sentences]
        return Document(self.text, self.lang, sentences)

    @cached_property
    def passage(self) -> Passage:
        return read_passage(self.document)

    @cached_property
    def judgements(self) -> list[Judgement]:
        passage = self.passage
        judgements = []
        for start, end, label, term in self.occurrences:
            first, last = passage.tokens_at(start, end)
            # A span of markup alone covers no token.
            if first < last:
                name = " ".join((term or passage.name(first, last)).lower().split())
                judgements.append(Judgement(name, first, last, label))
        return judgements

    def with_nouns(self, ends: Container[int]) -> "LabelEvidence":
        """Tags the words that end at these offsets as nouns, but no inflected one: its name would change."""
        sentences = [
            [
                (form, start, end, "NN", "NOUN", lemma)
                if end in ends and pos in _MAY_BE_NOUN and lemma == form.lower()
                else (form, start, end, tag, pos, lemma)
                for form, start, end, tag, pos, lemma in sentence
            ]
            for sentence in self.sentences
        ]
        return self if sentences == self.sentences else replace(self, sentences=sentences)


def label_evidence(label: Label, document: Document) -> LabelEvidence:
    """Of a label on one occurrence, only the sentence around it is kept."""
    sentences, first, last = document.sentences, 0, len(label.text)
    if label.occurrences and not label.exhaustive:
        first = min(occurrence.start for occurrence in label.occurrences)
        last = max(occurrence.end for occurrence in label.occurrences)
        sentences = [s for s in sentences if s[0].start < last and first < s[-1].end]
        if sentences:
            first, last = min(first, sentences[0][0].start), max(last, sentences[-1][-1].end)
    return LabelEvidence(
        label.id,
        label.document,
        label.exhaustive,
        label.lang,
        label.text[first:last],
        [[(t.form, t.start - first, t.end - first, t.tag, t.pos, t.lemma) for t in s] for s in sentences],
        [(o.start - first, o.end - first, o.label, o.term) for o in label.occurrences],
        example=label.example or UNSET,
    )


def example_evidence(label: Label) -> LabelEvidence:
    """Of a label that judges no term, and so needs no tagger."""
    return LabelEvidence(
        label.id, label.document, False, label.lang, "", [], [], example=label.example or UNSET
    )
