"""A tokenizer and sentence splitter for noisy text. Tokens keep their offsets in the source.

Every repetition in the pattern is bounded or consumes what it scans, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from aspectmodels.text.document import Sentence, Token
from aspectmodels.text.en import english
from aspectmodels.text.markup import visible_text
from aspectmodels.text.quantities.grammar import OPENING, OPENING_WORD, scan
from aspectmodels.text.quantities.numbers import NUMBER_NAMES
from aspectmodels.text.quantities.quantity import MEASURE_TAG
from aspectmodels.text.quantities.units import GLUED_UNITS, any_of

# Tokens that the tokenizer recognises by their shape keep their tags: this one, and the quantities'.
ADDRESS_TAG = "ADD"

MAX_WORD_CHARS = 64
MAX_SENTENCE_TOKENS = 200

_WORD = r"[^\W_][^\W_]*+(?:[\u0300-\u036f\xad]++[^\W_]*+)*+"
_PLAIN_WORD = rf"(?!{OPENING_WORD})[A-Za-z][a-z]{{0,30}}+(?=[ ,\n]|\.(?:[ \n]|$))"
# A hyphen joins words, but not a word to a count or a measure. "USB3.0" keeps its decimals.
_HYPHEN = rf"-(?!{any_of(NUMBER_NAMES)}[ -]|(?<=\w{{3}}-)(?<!\d{{2}}-)\d[\d.]{{0,8}}+{any_of(GLUED_UNITS)}\b)"
_OTHER = rf"""
      (?P<initials>(?:[A-Za-z]\.){{2,6}}(?![a-z]{{2}})|[wW]/o\b|[wW]/(?![dD]\b)|[aA]/[cC]\b|[nN]/[aA]\b
        | [A-Z]&[A-Z]\b | (?<=\d)[A-Za-z]{{2,8}}(?=\d(?:\.\d\d?)?[A-Za-z]{{2}})
        | [A-Za-z][a-z]{{2,30}}+(?=\d{{1,4}}\.\d))
    | (?P<word>{_WORD}(?:{_HYPHEN}{_WORD}|'(?!(?i:s|re|ve|ll|d|m)\b){_WORD}|(?<=\d)\.(?=\d){_WORD})*+)
    | (?P<clitic>(?<=\w)'(?i:s|re|ve|ll|d|m)\b)
    | (?P<stop>[.!?…]++)
    | (?P<mark>-{{2,}}+|[,;:()\[\]"'/&+%$£€\#@=–—-])
    | (?P<ornament>[^\w \n,;:()\[\]"'/&$£€.!?−-]++|_++|−)
    | $"""
# Most of a text is runs of plain words, commas and full stops, which pass the costly branches by.
_TOKEN = re.compile(
    rf"""[ ]*+(?:
      (?P<plain>{_PLAIN_WORD}(?:[ ]{_PLAIN_WORD})*+)
    | (?P<line>\n[\n ]*+)
    | (?=[^,.]|\.[^ \n])(?:
      (?P<{ADDRESS_TAG}>(?:https?://|www\.)[^\s<>"|\0]*[^\s<>"|\0.,;:!?)]
        | [\w.+-]{{1,64}}+@[\w-]{{1,64}}+(?:\.[a-zA-Z]{{2,20}}){{1,3}}
        | [\w-]{{2,64}}+\.(?:com|net|org|co\.uk)\b)
    | (?P<code>(?=\d)(?:24/7|4[xX]4\b|\d{{1,2}}:\d\d(?i:[ap]m)?|\d\d?/\d\d?/(?:20)?\d\d\b
            | \d{{1,4}}(?i:st|nd|rd|th|[ap]m|'?s)\b(?:-{_WORD})*+ | \d{{1,4}}-(?i:in)-\d\b)
        | (?i:one-(?=o[fn]|way|time|stop)){_WORD}(?:-{_WORD})*+)
    | (?P<quantity>(?={OPENING})))
    | {_OTHER})""",
    re.VERBOSE,
)
_NO_QUANTITY = re.compile(_OTHER, re.VERBOSE)
_SILENT_ORNAMENTS = frozenset("®™©")
_CASE_JOINT = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_ELISION = re.compile(r"(?i)(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)'")
_ABBREVIATIONS = english.words("abbreviations")
_LOWER_CASE_NEXT = re.compile(r" +[a-z]")


def tokenize(source: str, lang: str = "en") -> list[Sentence]:
    """Split into sentences. Markup, bullets and emoji end a sentence and leave no token."""
    visible = visible_text(source)
    text = visible.text
    sentences: list[Sentence] = []
    tokens: Sentence = []
    for kind, start, end in _stretches(text):
        form = text[start:end]
        ends_sentence = False
        if kind == "plain":
            for word in form.split(" "):
                end = start + len(word)
                tokens.append(Token(word, word.lower(), start, end))
                start = end + 1
        elif kind == "word":
            tokens.extend(_word_tokens(form, start, lang))
        elif form == "'" and lang == "fr" and tokens and _ELISION.fullmatch(text, tokens[-1].start, end):
            elided = tokens[-1].form + form
            tokens[-1] = Token(elided, elided.lower(), tokens[-1].start, end)
        elif kind == "line" or kind == "ornament":
            ends_sentence = form not in _SILENT_ORNAMENTS
        elif kind == "stop":
            if tokens and not _is_inside_sentence(form, tokens[-1], text, end):
                form = "..." if form.startswith(("..", "…")) else form[0]
                tokens.append(Token(form, form, start, end))
                ends_sentence = True
        elif tokens or kind != "mark" or form in "(\"'":
            form = form[:MAX_WORD_CHARS]
            tokens.append(Token(form, form.lower(), start, end, kind if kind.isupper() else ""))
        if ends_sentence and tokens:
            sentences += _pieces(tokens)
            tokens = []
    if tokens:
        sentences += _pieces(tokens)
    if visible.marks:
        for sentence in sentences:
            for token in sentence:
                token.start, token.end = visible.source_offset(token.start), visible.source_offset(token.end)
    return sentences


def _stretches(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. A kind in capitals is a tag."""
    end = 0
    while match := _TOKEN.search(text, end):
        if match.lastgroup == "quantity":
            start = match.end()
            if quantity := scan(text, start):
                end = quantity.end
                yield quantity.tag, start, end
                continue
            match = _NO_QUANTITY.search(text, start) or match
        if (kind := match.lastgroup) is None:
            return
        start, end = match.span(kind)
        yield kind, start, end


def _pieces(tokens: Sentence) -> list[Sentence]:
    if len(tokens) <= MAX_SENTENCE_TOKENS:
        return [tokens]
    return [tokens[at : at + MAX_SENTENCE_TOKENS] for at in range(0, len(tokens), MAX_SENTENCE_TOKENS)]


def _is_inside_sentence(stop: str, before: Token, text: str, end: int) -> bool:
    """True for an abbreviation's full stop, and for emphasis as in "ORIGINAL!!! cupboards"."""
    if stop == ".":
        if before.tag == MEASURE_TAG:
            return bool(_LOWER_CASE_NEXT.match(text, end))
        return before.word in _ABBREVIATIONS
    return stop[0] == "!" and before.form.isupper() and bool(_LOWER_CASE_NEXT.match(text, end))


def _word_tokens(word: str, start: int, lang: str) -> list[Token]:
    if len(word) > MAX_WORD_CHARS:
        form = word[:MAX_WORD_CHARS]
        return [Token(form, form.lower(), start, start + len(word), ADDRESS_TAG)]
    tokens = []
    for left, right in pairwise([0, *_joints(word, lang), len(word)]):
        form = word[left:right].replace("\xad", "")
        tokens.append(Token(form, form.lower(), start + left, start + right))
    return tokens


def _joints(word: str, lang: str) -> list[int]:
    """Where one written word is two: "do|n't", "l'|eau", "garden|Large"."""
    if lang == "fr":
        elision = _ELISION.match(word)
        return [elision.end()] if elision else []
    if len(word) > 3 and word[-3:].lower() == "n't":
        return [len(word) - 3]
    parts = _CASE_JOINT.split(word)
    if len(parts) != 2 or english.zipf(word.lower()) > english.RAREST_ZIPF:
        return []
    return [len(parts[0])] if all(english.zipf(part.lower()) >= 3.5 for part in parts) else []
