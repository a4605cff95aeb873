"""Tokens, sentences and documents. Tokens point into the untouched text."""

from msgspec import Struct, field


class Token(Struct, gc=False):
    """`form` is the normalised spelling that the tagger saw, and `word` is that in lower case.

    `tag` is a Penn tag in English; `pos` is a universal one in every language. `lemma` is lower case.
    `classes` holds a letter for each word class that a dictionary allows: n, v, a and r for adverbs.
    """

    form: str
    word: str
    start: int
    end: int
    tag: str = ""
    pos: str = ""
    lemma: str = ""
    classes: str = ""


Sentence = list[Token]


class Document(Struct):
    """`spellings` holds the count keys of the words as they were written, before recasing."""

    text: str
    lang: str
    sentences: list[Sentence]
    spellings: list[str] = field(default_factory=list)
