"""Keys and their values: "Colour: red Size: M", table cells, definition lists, a value on the next line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.en import english
from aspectmodels.text.quantities import QUANTITY_TAGS

MAX_KEY_TOKENS = 5

_WORDS = english.groups("pairs")
_ANSWERS = _WORDS["yes"] | _WORDS["no"]
_COLONS = frozenset(":=")
_DASHES = frozenset({"-", "–", "—", "--"})
_SEPARATORS = _DASHES | frozenset(",;/.!([")
_CLOSERS = _SEPARATORS | frozenset({"?", "...", ":"})
_CELL = re.compile(r"<(tr|th|td|dt|dd|/table|/dl)\b", re.IGNORECASE)


class Pair(Struct, frozen=True):
    key: list[Token]
    value: list[Token]


def pairs(document: Document) -> list[Pair]:
    """In the order of their values. The tokens need no tags but the tokenizer's."""
    text, sentences = document.text, document.sentences
    found = list(_in_tables(text, sentences)) if "<" in text and _CELL.search(text) else []
    taken = {token.start for pair in found for token in (*pair.key, *pair.value)}
    free = [sentence for sentence in sentences if sentence[0].start not in taken] if taken else sentences
    is_value = False
    for sentence, following in zip(free, [*free[1:], []], strict=False):
        own = list(row_pairs(text, sentence))
        found += own
        if not is_value and following and (pair := _across(text, sentence, following, bool(own))):
            found.append(pair)
            is_value = True
        else:
            is_value = False
    return sorted(found, key=lambda pair: pair.value[0].start)


def row_pairs(text: str, sentence: Sentence) -> Iterator[Pair]:
    """Those within one sentence."""
    colons = [at for at, token in enumerate(sentence) if token.word in _COLONS]
    if not colons:
        yield from _dashed(sentence)
        if "\t" in text[sentence[0].end : sentence[-1].start]:
            yield from _tabbed(text, sentence)
        return
    key = _last_key(text, sentence[: colons[0]])
    for colon, following in pairwise([*colons, len(sentence)]):
        between = sentence[colon + 1 : following]
        next_key = _next_key(text, between) if following < len(sentence) else []
        if key and (value := _trimmed(between[: len(between) - len(next_key)])):
            yield Pair(key, value)
        key = next_key if _is_key(next_key) else []


def _dashed(sentence: Sentence) -> Iterator[Pair]:
    """A dash means many things, so only before a bare answer: "Pets - no"."""
    for at in range(1, len(sentence) - 1):
        if sentence[at].word in _DASHES and _is_answer(sentence[at + 1 : at + 2]):
            ends = at + 2 == len(sentence) or sentence[at + 2].word in _CLOSERS - _DASHES
            first = max((i + 1 for i in range(at) if sentence[i].word in _SEPARATORS), default=0)
            if ends and sentence[at + 1].start > sentence[at].end and _is_key(sentence[first:at]):
                yield Pair(sentence[first:at], [sentence[at + 1]])


def _tabbed(text: str, sentence: Sentence) -> Iterator[Pair]:
    """A table that was pasted as text."""
    tabs = [at for at in range(1, len(sentence)) if "\t" in text[sentence[at - 1].end : sentence[at].start]]
    if len(tabs) == 1 and _is_key(sentence[: tabs[0]]) and (value := _trimmed(sentence[tabs[0] :])):
        yield Pair(sentence[: tabs[0]], value)


def _last_key(text: str, tokens: Sentence) -> Sentence:
    """The key that ends these tokens: all since a separator, or else a last few with capitals."""
    key = tokens[_after_separator(text, tokens) :]
    if len(key) > MAX_KEY_TOKENS or not _is_key(key):
        key = key[_opening_capital(key) :] if key[-1:] and key[-1].form[0].isupper() else []
    return key if _is_key(key) else []


def _next_key(text: str, between: Sentence) -> Sentence:
    """Of the tokens between two colons, those that are the second key and not the first value."""
    if first := _after_separator(text, between):
        return _last_key(text, between[first:])
    for at in reversed(range(max(0, len(between) - 4), len(between) - 1)):
        is_closed = between[at].tag in QUANTITY_TAGS or (at == 0 and between[at].word in _ANSWERS)
        if is_closed and not (between[at + 1].form.islower() and between[-1].form[0].isupper()):
            return between[at + 1 :]
    first = _opening_capital(between)
    if 0 < first < len(between):
        return between[first:]
    # With no other sign a key is one word, or two if the last needs the other: "Screen Size".
    return between[-2:] if len(between) > 2 and between[-1].word in _WORDS["attributes"] else between[-1:]


def _after_separator(text: str, tokens: Sentence) -> int:
    """Feeds often turn a line break into two spaces."""
    depth = 0
    for at in reversed(range(len(tokens))):
        token = tokens[at]
        depth += token.word == ")"
        is_spaced = at > 0 and token.start > tokens[at - 1].end
        if depth:
            depth -= token.word == "("
        elif token.word in _SEPARATORS and (is_spaced or token.word not in "-/"):
            return at + 1
        elif at and text[tokens[at - 1].end : token.start].count(" ") > 1:
            return at
    return 0


def _opening_capital(tokens: Sentence) -> int:
    """Where the last capitals begin, with the lower-case words after them: "navy Heel height"."""
    at = len(tokens)
    while at > max(0, len(tokens) - 2) and tokens[at - 1].form.islower():
        at -= 1
    end = at
    while at and tokens[at - 1].form[0].isupper():
        at -= 1
    return at if at < end and len(tokens) - at <= 3 else len(tokens)


def _across(text: str, sentence: Sentence, following: Sentence, has_pairs: bool) -> Pair | None:
    """A key that ends one line or cell, and the value that is the next."""
    if any(token.word in _COLONS for token in following):
        return None
    value = _trimmed(following)
    if sentence[-1].word in _COLONS:
        colons = [at for at, token in enumerate(sentence[:-1]) if token.word in _COLONS]
        key = _next_key(text, sentence[colons[-1] + 1 : -1]) if colons else _last_key(text, sentence[:-1])
    elif has_pairs or len(sentence) > MAX_KEY_TOKENS:
        return None
    elif sentence[-1].word == "?":
        key = sentence[:-1] if _is_answer(value) else []
    else:
        is_named = all(token.tag not in QUANTITY_TAGS for token in sentence)
        key = (
            sentence
            if (is_named and _is_answer(value)) or _are_two_columns(text, sentence, following)
            else []
        )
    return Pair(key, value) if value and _is_key(key) else None


def _are_two_columns(text: str, left: Sentence, right: Sentence) -> bool:
    """Whether the two, with a bar between them, fill a line."""
    before, after = text[max(0, left[0].start - 4) : left[0].start], text[right[-1].end : right[-1].end + 4]
    is_line = left[0].start <= 2 or "\n" in before
    return is_line and text[left[-1].end : right[0].start].strip() == "|" and after.strip(" |")[:1] in "\r\n"


def _in_tables(text: str, sentences: Sequence[Sentence]) -> Iterator[Pair]:
    """A row of headings names the cells below it. In any other row, keys and values take turns."""
    headings: list[Sentence] = []
    for row in _rows(text, sentences):
        kinds, cells = [kind for kind, _ in row], [_trimmed(cell) for _, cell in row]
        if not row or (len(row) > 1 and set(kinds) == {"th"}):
            headings = cells
            continue
        is_named = len(row) == 2 and _is_key(cells[0]) and not _is_answer(cells[0])
        if "dd" in kinds:
            couples = [(cells[0], cell) for cell in cells[1:]]
        elif len(headings) == len(row) and "th" not in kinds and not (is_named and _is_generic(headings)):
            couples = list(zip(headings, cells, strict=True))
        else:
            couples = list(zip(cells[::2], cells[1::2], strict=False))
        yield from (Pair(key, value) for key, value in couples if value and _is_key(key))


def _is_generic(headings: Sequence[Sentence]) -> bool:
    """As over a column of keys and one of values: "Feature", "Details"."""
    return any(token.word in _WORDS["headings"] for heading in headings for token in heading)


def _rows(text: str, sentences: Sequence[Sentence]) -> Iterator[list[tuple[str, Sentence]]]:
    """Each cell's tag and tokens. A term and its definitions are a row, and an empty row ends a table."""
    row: list[tuple[str, Sentence]] = []
    end = 0
    for sentence in [*sentences, None]:
        for tag in _CELL.findall(text, end, sentence[0].start if sentence else len(text)):
            tag = tag.lower()
            if row and tag in ("tr", "dt", "/table", "/dl"):
                yield row
                row = []
            if tag[0] == "/":
                yield []
            elif tag != "tr":
                row.append((tag, []))
        if sentence:
            end = sentence[-1].end
            if row:
                row[-1][1].extend(sentence)
    yield row


def _trimmed(tokens: Sentence) -> Sentence:
    first, end = 0, len(tokens)
    while end and tokens[end - 1].word in _CLOSERS:
        end -= 1
    while first < end and tokens[first].word in _DASHES:
        first += 1
    return tokens[first:end]


def _is_key(tokens: Sentence) -> bool:
    """A short name, and no clause such as "The flat has"."""
    return (
        0 < len(tokens) <= MAX_KEY_TOKENS
        and any(token.form[0].isalpha() and token.tag not in QUANTITY_TAGS for token in tokens)
        and not _is_answer(tokens)
        and all(token.word not in _WORDS["clause"] and token.word not in (".", "!") for token in tokens)
    )


def _is_answer(tokens: Sentence) -> bool:
    if len(tokens) == 2 and tokens[0].word == "not":
        return True
    return len(tokens) == 1 and (tokens[0].word in _ANSWERS or tokens[0].tag in QUANTITY_TAGS)
