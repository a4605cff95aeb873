"""How common a word is in the language at large."""

from functools import lru_cache


@lru_cache(maxsize=50_000)
def zipf(word: str, lang: str) -> float:
    """The base-10 logarithm of its uses in a billion words: 0 if unknown, above 7 for "the"."""
    # Imported late: a domain with no labels never needs it here.
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, lang))
