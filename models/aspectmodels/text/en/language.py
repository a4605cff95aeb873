"""Which sentences are English, by how common their words are in English and in other languages."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

from aspectmodels.text.en import english

# Those in Latin letters. Any other script tells by itself.
_LANGUAGES = "ca cs da de es fi fr hu id it nb nl pl pt ro sv tr vi"
_LAST_LATIN, _UNSPACED = "\u024f", "\u0e00"
# wordfreq lists words in hundredths of a Zipf step, from 9 down.
_RAREST_ZIPF = 3.8
_MAX_LEAD = 2.0
# How many words' worth of foreignness settle a whole text, and one sentence in an English text.
_TEXT_LEAD, _SENTENCE_LEAD = 5.5, 7.0


def english_sentences(leads: Sequence[float]) -> list[bool]:
    """From the summed `foreignness` of each of a text's sentences. A short one goes with the rest."""
    if sum(leads) >= _TEXT_LEAD:
        return [lead <= -_MAX_LEAD for lead in leads]
    return [lead < _SENTENCE_LEAD for lead in leads]


def foreignness(word: str) -> float:
    """Above 0 for a word that is commoner in another language, and below for an English one."""
    word = unicodedata.normalize("NFKC", word).lower()
    if not word.isalpha():
        return 0.0
    if word[0] > _LAST_LATIN and not "\u1e00" <= word[0] <= "\u1eff":
        # Chinese, Japanese and Thai put no spaces between words.
        return max(_TEXT_LEAD / 2, 1.5 * len(word) * (word[0] >= _UNSPACED)) if len(word) > 1 else 0.0
    if len(word) == 1:
        return 0.0
    own, other = english.zipf(word), _foreign_zipfs().get(word)
    # All languages borrow from English, and names are common wherever they are from.
    lead = other - own - 1 if other else min(0.0, 2.5 - own)
    return max(-_MAX_LEAD, min(_MAX_LEAD, lead))


@cache
def _foreign_zipfs() -> Mapping[str, float]:
    from wordfreq import available_languages, read_cBpack

    zipfs: dict[str, float] = {}
    for language in _LANGUAGES.split():
        ranks = read_cBpack(available_languages("small")[language])
        for rank, words in enumerate(ranks[: round(100 * (9 - _RAREST_ZIPF))]):
            for word in words:
                zipfs[word] = max(zipfs.get(word, 0.0), 9 - rank / 100)
    return zipfs
