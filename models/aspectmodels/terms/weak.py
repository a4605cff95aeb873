"""Weak examples: what the stream itself says of a word's use, with no labels."""

from aspectmodels.text.document import Document

KIND = "w"


def weak_keys(document: Document) -> list[str]:
    return [
        f"{KIND}\t{token.lemma}\tVERB"
        for sentence in document.sentences
        for token in sentence
        if token.pos == "VERB"
    ]
