"""The lists of phrases on either side of a cue, and where a reader would take them to stop."""

import re
from collections.abc import Container, Sequence, Set
from typing import NamedTuple

from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.quantities import QUANTITY_TAGS

WORDS = english.groups("grammar")
NOUN, MODIFIER, DETERMINER, CONJUNCTION, COMMA, PREPOSITION, VERB, OTHER = "NJD&,PVx"
NOTHING = range(0)

_CLOSED = {
    word: letter
    for name, letter in (
        ("other", OTHER),
        ("preposition", PREPOSITION),
        ("copula", VERB),
        ("auxiliary", VERB),
        ("conjunction", CONJUNCTION),
        ("determiner", DETERMINER),
    )
    for word in WORDS[name]
} | {",": COMMA, "i": OTHER, "we": OTHER, "you": OTHER, "they": OTHER}
_MODIFYING_TAGS = frozenset({"JJ", "JJR", "JJS", "VBN", "RB", "POS", *QUANTITY_TAGS})
_LINKING = (
    WORDS["copula"] | WORDS["auxiliary"] | WORDS["adverb"] | {":", "-", "–", "(", "located", "situated"}
)
_EXAMPLES = frozenset({"including", "like", "such", "as"})
_SINGULAR_VERBS = frozenset({"is", "was", "does", "has", "'s"})
_RUN_TOGETHER = re.compile(r"[a-z]{4}[A-Z0-9]")
_MAX_ITEMS = 12


class _Item(NamedTuple):
    """A phrase in a list, with the words that join it to the one before."""

    joint: tuple[str, ...]
    first: int
    end: int


class Clause:
    """One sentence. `heads` and `bound` hold the offsets of aspects' heads, and of words that go on a
    modifier. Both may be empty, as may the tags.
    """

    def __init__(
        self,
        sentence: Sentence,
        words: tuple[str, ...],
        tags: Sequence[str],
        heads: Container[int],
        bound: Container[int],
    ) -> None:
        self.tokens, self.words, self.tags = sentence, words, tags
        self._heads, self._bound = heads, bound

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def tag(self, at: int) -> str:
        return self.tags[at] if 0 <= at < len(self.tags) else ""

    def follows(self, at: int, words: Set[str], within: int) -> bool:
        return not words.isdisjoint(self.words[max(0, at - within) : at])

    def is_supposed(self, at: int) -> bool:
        """In a question, or after "if" with no comma since."""
        opening = max((before for before in range(at) if self.words[before] == ","), default=0)
        return self.words[-1] == "?" or self.follows(at, WORDS["condition"], at - opening)

    def is_head(self, at: int) -> bool:
        return 0 <= at < len(self.words) and self.tokens[at].start in self._heads

    def is_bound(self, at: int) -> bool:
        return at < len(self.words) and self.tokens[at].start in self._bound

    def is_plural(self, at: int) -> bool:
        word = self.word(at)
        return len(word) > 3 and word[-1] == "s" and word[-2] not in "siu'" and self.part(at) == NOUN

    def part(self, at: int) -> str:
        """The word's part in a phrase, as one letter."""
        word = self.word(at)
        if not word:
            return OTHER
        tag = self.tags[at]
        if self.is_head(at):
            return NOUN
        if tag in _MODIFYING_TAGS and (word not in _CLOSED or tag == "POS"):
            return MODIFIER
        if letter := _CLOSED.get(word):
            # "No off street parking".
            return MODIFIER if letter == PREPOSITION and self.is_bound(at + 1) else letter
        if not word[0].isalnum():
            is_hyphen = word == "-" and at > 0 and self.tokens[at].start == self.tokens[at - 1].end
            return MODIFIER if is_hyphen else OTHER
        return VERB if tag[:2] in ("VB", "MD") and tag != "VBG" else NOUN

    def phrase_after(self, at: int) -> int:
        """Where the phrase that begins here ends, with any that "of" adds. `at` if there is none."""
        first = at
        while self.part(at) == DETERMINER or (at > first and self.word(at) == "of"):
            at += 1
        opening, end = at, first
        while True:
            part = self.part(at)
            is_verb = part == VERB and (at > opening or self.word(at) in _CLOSED)
            if part in (COMMA, CONJUNCTION) and at > opening and end == first and self._is_adjective(at + 1):
                at += 1
                continue
            if is_verb or part not in (NOUN, MODIFIER, VERB) or (end > first and self._opens_another(at)):
                break
            at += 1
            end = at if part != MODIFIER else end
        if end == first:
            return at if at > opening else first
        is_linked = self.word(end) == "of" and self.word(end + 1) != "any"
        is_linked = is_linked or (self.word(end - 1), self.word(end)) == ("access", "to")
        return max(end, after) if is_linked and (after := self.phrase_after(end + 1)) > end + 1 else end

    def _has_gap(self, at: int) -> bool:
        """Feeds often turn a line break into two spaces."""
        return 0 < at < len(self.tokens) and self.tokens[at].start > self.tokens[at - 1].end + 1

    def _is_adjective(self, at: int) -> bool:
        return self.part(at) == MODIFIER and self.tags[at] not in QUANTITY_TAGS

    def _opens_another(self, at: int) -> bool:
        """In lists with no commas: "no pets hardwood floors"."""
        before, token = self.tokens[at - 1], self.tokens[at]
        if self.is_head(at - 1) or self._has_gap(at) or _RUN_TOGETHER.search(before.form):
            return True
        if self.part(at - 1) != NOUN or self.is_bound(at) or token.word in ("-", "'s"):
            return False
        is_recased = token.form.istitle() and before.form.islower()
        return is_recased or self.part(at) == MODIFIER or (self.is_plural(at - 1) and not self.is_head(at))

    def list_after(self, at: int, *, wide: bool, examples: bool = False) -> range:
        """The phrases from here on. "No" carries over "or", and a `wide` cue over "and" too.

        With `examples`, it goes on after "such as".
        """
        at += self.word(at) == ":"
        items = self._items_after(at, examples)
        if len(items) > 1 and self._is_subject(items[-1]):
            # "Close to shops and parks, the flat has".
            commas = [index for index, item in enumerate(items) if "," in item.joint]
            items = items[: commas[-1] if commas else -1]
        closing = ("and", "&", "or", "nor", "/", "+", "plus") if wide else ("or", "nor", "/")
        closed = max(
            (i for i, item in enumerate(items) if item.joint[-1:] and item.joint[-1] in closing), default=0
        )
        end = items[0].end if items else at
        for index, item in enumerate(items[1:], 1):
            if not self._goes_on(item, index <= closed, wide):
                break
            end = item.end
        return range(at, end)

    def _items_after(self, at: int, examples: bool) -> list[_Item]:
        items: list[_Item] = []
        joint: tuple[str, ...] = ()
        while len(items) < _MAX_ITEMS and (end := self.phrase_after(at)) > at:
            items.append(_Item(joint, at, end))
            at = end
            while self.part(at) in (COMMA, CONJUNCTION) or (examples and self.word(at) in _EXAMPLES):
                at += 1
            if not (joint := self.words[end:at]):
                break
        return items

    def _is_subject(self, item: _Item) -> bool:
        if item.joint[-1] in ("or", "nor", "/"):
            return False
        is_offered = self.word(item.end) in ("included", "provided", "available")
        return (
            is_offered
            or self.part(item.end) == VERB
            or (self.part(item.first) == VERB and self._has_object(item))
        )

    def _has_object(self, item: _Item) -> bool:
        return item.end > item.first + 1 or self.part(item.end) in (DETERMINER, PREPOSITION)

    def _goes_on(self, item: _Item, is_closed: bool, wide: bool) -> bool:
        if self.part(item.first) == VERB and self._has_object(item):
            return False
        if item.joint[-1] in ("or", "nor", "/") or item.joint[-1] in _EXAMPLES:
            return True
        is_described = self.part(item.first) == MODIFIER
        if not wide:
            # "No chain, large garden" and "no lift and a garden" are two facts each.
            is_bare = item.end == item.first + 1
            return (is_closed and not is_described) or (item.joint in (("and",), ("&",)) and is_bare)
        if item.joint != (",",):
            return True
        if self.tags[item.first] == "CD" or (is_described and not self.is_plural(item.end - 1)):
            return is_closed and self.word(item.first) == "new"
        return is_closed or (self.is_plural(item.end - 1) and not is_described)

    def subject_before(self, end: int) -> range:
        """The phrases that the words from `end` on are said of."""
        at = end
        while at > 0 and self.word(at - 1) in _LINKING and not self.is_head(at - 1):
            at -= 1
        first = self._phrase_before(at)
        if first == at or (self._has_gap(at) and self.part(at) == VERB):
            return NOTHING
        # In "the zip on the pocket is broken", it is the zip.
        while self.word(first - 1) in ("of", "on", "in", "for") and (
            at < end or self.word(first - 1) == "in"
        ):
            outer = self._phrase_before(first - 1)
            if self.word(first - 1) == "of":
                first = min(outer, first - 1)
            elif outer < first - 1:
                first, at = outer, first - 1
            else:
                break
        is_one = not _SINGULAR_VERBS.isdisjoint(self.words[at:end])
        return range(first if is_one else self._list_before(first), at)

    def _phrase_before(self, end: int) -> int:
        if self.part(end - 1) != NOUN:
            return end
        at = end - 1
        while self.part(at - 1) in (NOUN, MODIFIER) and not self.is_head(at - 1):
            if self._has_gap(at):
                break
            at -= 1
        while self.part(at - 1) == DETERMINER:
            at -= 1
        return at

    def _list_before(self, last: int) -> int:
        """A comma joins only in a list that has its "and": not in "bed frame, mattress sold separately"."""
        first = last
        for _ in range(_MAX_ITEMS):
            end = first
            while self.part(end - 1) in (COMMA, CONJUNCTION):
                end -= 1
            is_joined = end < first and (first < last or self.words[end:first] not in ((",",), ("/",)))
            if not is_joined or (earlier := self._phrase_before(end)) == end:
                break
            opener = self.word(earlier - 1)
            is_object = opener == "with" or (self.part(earlier - 1) == VERB and opener not in WORDS["copula"])
            if is_object:
                # "A flat with a balcony and shops nearby".
                return last
            first = earlier
        return first
