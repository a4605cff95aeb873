"""How a search compares words."""

from itertools import filterfalse
from unicodedata import combining, normalize


def folded(text: str) -> str:
    """Without case or accents."""
    text = text.casefold()
    return text if text.isascii() else "".join(filterfalse(combining, normalize("NFKD", text)))
