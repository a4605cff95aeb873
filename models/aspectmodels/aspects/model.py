"""What induction knows of one domain's aspects. These types are stored in model files."""

from msgspec import Struct, field

from aspectmodels.text.en.retagging import Role

# A pattern's element is a run of symbols: lower-case words, tags, or one reference to a cluster.
Element = tuple[str, ...]
REFERENCE = "@"


class AspectPattern(Struct, frozen=True, array_like=True, order=True):
    """A structured aspect pattern. `head` is a cluster's lemma, or a tag once generalised."""

    head: str
    tail: tuple[Element, ...]

    def __str__(self) -> str:
        elements = [e[0][1:].upper() if e[0].startswith(REFERENCE) else " ".join(e) for e in self.tail]
        return f"<{{{', '.join(elements)}}}, {self.head}>"


class ScoredPattern(Struct, frozen=True, array_like=True):
    """`score` is in [0, 1]. `nu` is the paper's score, and None where that is infinite."""

    pattern: AspectPattern
    count: int
    score: float
    nu: float | None = None


class ModifierCount(Struct, frozen=True):
    text: str
    type: str
    count: int


class ValueCount(Struct, frozen=True):
    value: int | float | tuple[int | float, ...]
    unit: str | None
    count: int


class HeadStats(Struct, frozen=True, omit_defaults=True):
    """One head. `odds` are the log-odds that it names a feature, before its occurrence is seen.

    `variant_of` is the lemma whose label it takes; `counted_as`, the one it takes with a number.
    """

    count: int
    odds: float
    variant_of: str | None = None
    counted_as: str | None = None
    modifiers: tuple[ModifierCount, ...] = ()
    values: tuple[ValueCount, ...] = ()


class Grammar(Struct, frozen=True):
    """How the domain's words combine. Pairs are two words joined by a space."""

    roles: dict[str, Role] = field(default_factory=dict)
    bonds: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    counted_features: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()


class AspectModel(Struct, frozen=True):
    """`words` is the size of the corpus, and `evaluative` how much it reads like reviews.

    The paper preset learns no `grammar`.
    """

    words: int = 0
    heads: dict[str, HeadStats] = field(default_factory=dict)
    patterns: tuple[ScoredPattern, ...] = ()
    grammar: Grammar | None = field(default_factory=Grammar)
    evaluative: float = 0.0
