"""Tokens tagged in the test, and aspects written as the paper draws them."""

from aspectmodels.aspects.phrases import CountedPhrase, singular
from aspectmodels.text.document import Document, Token


def document(tagged):
    """One sentence from "two/CD bedrooms/NNS"."""
    tokens, offset = [], 0
    for form, tag in (item.rsplit("/", 1) for item in tagged.split()):
        word = form.lower()
        tokens.append(Token(form, word, offset, offset + len(form), tag, "", singular(word, tag)))
        offset += len(form) + 1
    return Document(" ".join(token.form for token in tokens), "en", [tokens])


def phrase(tagged, uses=1):
    tokens = document(tagged).sentences[0]
    words, tags = tuple(t.word for t in tokens), tuple(t.tag for t in tokens)
    return CountedPhrase(words, tags, tokens[-1].lemma, uses)


def drawn(aspect):
    """property{victorian, bedroom{#two}}, with "!" before a negated head."""
    parts = [
        drawn(m.aspect) if m.aspect else "#" * (m.type == "quantifier") + m.text.lower()
        for m in aspect.modifiers
    ]
    return "!" * aspect.negated + aspect.head.text.lower() + ("{" + ", ".join(parts) + "}" if parts else "")


def spans(aspects):
    for aspect in aspects:
        yield from (aspect, aspect.head, aspect.term, *aspect.modifiers)
        yield from spans(m.aspect for m in aspect.modifiers if m.aspect)
