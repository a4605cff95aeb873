"""What a domain's sample tells the finders of facets. It is stored in model files."""

from msgspec import Struct


class Lore(Struct, frozen=True):
    # For the kinds: a trait for each common word and pair of the openings, and the spelling of each word of a name.
    openings: dict[str, str] = {}
    spellings: dict[str, str] = {}
    brands: frozenset[str] = frozenset()
    # The chance that each kind needs here, and the types of two words that sellers agree on.
    least: dict[str, float] = {}
    types: frozenset[str] = frozenset()
    # Heads that name the thing on offer, that are usually counted, and that are offered for their own sake.
    items: frozenset[str] = frozenset()
    counted: frozenset[str] = frozenset()
    features: frozenset[str] | None = None
    # Dimensions of which a listing has one measure, and heads whose measures are nonetheless their own.
    single: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()
    # Common heads other than the item's: the "seat" of "seat height".
    nouns: frozenset[str] = frozenset()
    # "ram storage": a head and a dimension that go together. `amounts` names "512 GB" where nothing else does.
    measured: frozenset[str] = frozenset()
    amounts: dict[str, str] = {}
    # Words that name the number before them, as "loads" does, and after them, as "sleeps" does.
    after_numbers: frozenset[str] = frozenset()
    before_numbers: frozenset[str] = frozenset()
    # The facet of a head and its modifier, joined by a space, and of a word that describes the item.
    groups: dict[str, str] = {}
    loose: dict[str, str] = {}
