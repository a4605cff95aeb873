"""The spellings and misspellings of a head."""

import re
from collections.abc import Container, Mapping

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from aspectmodels.text.en import english

_MIN_TARGET_USES = 5
# Each rare head is compared with these many common ones, so that time stays linear in the heads.
_MAX_TARGETS = 3000
_REGIONAL = re.compile(r"(?<=\w{3})our(?=$|ite|ing)|(?<=\w\w[tb])re$|(?<=\w{4})isation$")
_AMERICAN = {"our": "or", "re": "er", "isation": "ization"}


def spelling_variants(uses: Mapping[str, int], spelt_right: Container[str]) -> dict[str, str]:
    """Each head that is another's spelling (hyphens, British or American) or misspelling, to that one."""
    ranked = sorted(uses, key=lambda head: (-uses[head], head))
    commonest: dict[str, str] = {}
    variants = {}
    for head in ranked:
        plain = _REGIONAL.sub(lambda ending: _AMERICAN[ending[0]], head) if english.zipf(head) > 2 else head
        if (usual := commonest.setdefault(plain.replace("-", ""), head)) != head:
            variants[head] = usual
    targets = [head for head in commonest.values() if uses[head] >= _MIN_TARGET_USES and _is_word(head)]
    del targets[_MAX_TARGETS:]
    for head in ranked:
        if head not in variants and head not in spelt_right and _may_be_slip(head):
            max_edits = 2 if len(head) > 9 and english.zipf(head) == english.RAREST_ZIPF else 1
            near = process.extract(
                head, targets, scorer=DamerauLevenshtein.distance, score_cutoff=max_edits, limit=1
            )
            if near and _is_slip(head, near[0][0], uses):
                variants[head] = near[0][0]
    return {head: variants.get(usual, usual) for head, usual in variants.items()}


def _is_word(word: str) -> bool:
    """Common misspellings are in the frequency list too, but far down."""
    return english.zipf(word) >= 2.3


def _may_be_slip(word: str) -> bool:
    """The shorter a word, the likelier it is that its neighbour is another word."""
    rare_enough = english.zipf(word) < 2.1 if len(word) > 6 else english.zipf(word) == english.RAREST_ZIPF
    return len(word) >= 5 and word.isascii() and word.isalpha() and rare_enough


def _is_slip(word: str, intended: str, uses: Mapping[str, int]) -> bool:
    rarer = english.zipf(word) <= max(english.RAREST_ZIPF, english.zipf(intended) - 2)
    # An added ending makes another word, or is what is left of a longer one that was cut off.
    same_ends = word[0] == intended[0] and (word[-1] == intended[-1] or len(word) <= len(intended))
    return rarer and same_ends and uses[intended] >= 5 * uses[word]
