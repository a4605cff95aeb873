"""Facets: with no labels, with a schema of examples, and with sellers' fields.

Example: python -m benchmarks.facets --data DIR
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from benchmarks.evaluation import Row, data_parser, print_table, read, scorer
from fitting import kinds

import aspectmodels
from aspectmodels import Overrides, learner
from aspectmodels.aspects.methods import aspect_keys, induce_aspects
from aspectmodels.core.records import parse_listing
from aspectmodels.core.schema import FacetRule
from aspectmodels.facets.deriver import Deriver
from aspectmodels.facets.induced.advert import Advert
from aspectmodels.facets.induction import FindAspects, induce_facets
from aspectmodels.facets.sample import sample_key
from aspectmodels.facets.spans.scoring import SpanScorer
from aspectmodels.pipelines import fetch_vectors
from aspectmodels.text.document import Document
from aspectmodels.text.tokenizer import tokenize

SETS = ("oa-mine", "ae-110k", "wdc-pave", "sellers")
LABELLED = (10, 30, 100)
FOLDS, EXAMPLES, COMMONEST = 3, 5, 50
CORPORA = ("apartments", "computers", "furniture", "realestate")
# The corpora of `DIR/listings` that hold the same goods as a category, and are left out with it.
KIN = {
    "computers-and-accessories": ("computers",),
    "grocery-and-gourmet-food": ("groceries",),
    "breakfast-cereal": ("groceries",),
    "tea": ("groceries",),
    "sunscreen": ("beauty",),
    "shorts": ("clothing",),
    "baseball-caps": ("clothing",),
    "rentals": ("apartments", "realestate"),
    "stays": ("lodging",),
    "dining": ("restaurants",),
}


def _documents(rows: Sequence[Row]) -> list[Document]:
    return [Document(row["text"], "en", tokenize(row["text"])) for row in rows]


@dataclass
class Category:
    set: str
    name: str
    train: list[Row]
    test: list[Row]
    kinds: SpanScorer | None = None

    @cached_property
    def find(self) -> FindAspects:
        counts = Counter(key for own in aspect_keys("default", _documents(self.train)) for key in own)
        return learner.aspect_reader(induce_aspects("default", counts, Overrides()), Overrides())

    def events(self, labelled: int | None, overrides: Overrides | None = None) -> list[Row]:
        """After learning from all training texts, of which the first `labelled` keep their fields."""
        overrides = overrides or Overrides()
        fields = [parse_listing(row).attributes for row in self.train[:labelled]]
        fields += [{}] * (len(self.train) - len(fields))
        counts = Counter(sample_key(row["text"], own) for row, own in zip(self.train, fields, strict=True))
        model = induce_facets(counts, self.find, overrides, self.kinds)
        assert model
        documents = _documents(self.test)
        adverts = list(map(Advert, documents, self.find(documents)))
        found = Deriver(model, overrides, self.kinds).derive(adverts, [{}] * len(adverts))
        return [
            {"id": row["id"], "facets": msgspec.to_builtins(own)}
            for row, own in zip(self.test, found, strict=True)
        ]

    def schema(self) -> Overrides:
        """Each field's name and commonest values, as one who knows the shop would write them."""
        values: dict[str, Counter[str]] = defaultdict(Counter)
        for row in self.train:
            for name, own in parse_listing(row).attributes.items():
                values[name].update(str(value)[:100] for value in own)
        rules = {
            name: FacetRule(values=tuple(value for value, _ in own.most_common(EXAMPLES)))
            for name, own in values.items()
        }
        return Overrides(facets=rules)


def categories(data: Path, development: bool) -> list[Category]:
    found = []
    for name in SETS:
        for path in sorted(data.glob(f"facets/{name}/*-train.jsonl")):
            category, train = path.stem.removesuffix("-train"), read(path)
            if development:
                test = [row | {"gold": parse_listing(row).attributes} for row in train[::4]]
                train = [row for at, row in enumerate(train) if at % 4]
            else:
                test = read(path.with_name(f"{category}-test.jsonl"))
            found.append(Category(name, category, train, test))
    return found


def leave_out(data: Path, every: Sequence[Category]) -> None:
    """Gives each category kinds that were fitted with neither it nor its kin."""
    examples = kinds.examples(data)
    for fold in range(FOLDS):
        own = every[fold::FOLDS]
        names = {name for category in own for name in (category.name, *KIN.get(category.name, ()))}
        fitted = SpanScorer(kinds.fitted(examples, names))
        for category in own:
            category.kinds = fitted


def figures(
    data: Path, every: Sequence[Category], events: Callable[[Category], list[Row]]
) -> list[list[str]]:
    """F1 and precision of each set: with the product's names paired to the gold's, and as they stand."""
    paired, named = [], []
    for name in SETS:
        own = [category for category in every if category.set == name]
        gold, found = [row for c in own for row in c.test], [event for c in own for event in events(c)]
        for cells, is_paired in ((paired, True), (named, False)):
            score = scorer(data).facets(gold, found, filled_only=name == "sellers", found=is_paired)
            cells.append(f"{score['f1']} ({score['p']:.0f})")
    return [paired, named]


def stability(data: Path) -> None:
    rows = []
    for name in CORPORA:
        listings = read(data / "listings" / f"{name}.jsonl")
        half, whole = (
            aspectmodels.learn(listings[:end]).domains[name].facets for end in (len(listings) // 2, None)
        )
        assert half and whole
        commonest = sorted(half.definitions.items(), key=lambda item: -item[1].listings)[:COMMONEST]
        kept = [
            (later := whole.definitions.get(facet)) and (later.type, later.unit) == (own.type, own.unit)
            for facet, own in commonest
        ]
        rows.append([name, f"{sum(map(bool, kept))} of {len(kept)}"])
    print_table("The commonest facets at half a corpus that keep name, type and unit", ("", "kept"), rows)


def main() -> None:
    parts = ("none", "schema", "curve", "all", "stability")
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="print only this part")
    parser.add_argument("--development", action="store_true", help="score a quarter of each training file")
    arguments = parser.parse_args()
    data, wanted = arguments.data, arguments.only or parts
    fetch_vectors()
    if set(wanted) != {"stability"}:
        every = categories(data, arguments.development)
        leave_out(data, every)
        runs: list[tuple[str, str, Callable[[Category], list[Row]]]] = [
            ("none", "no labels", lambda c: c.events(0)),
            ("schema", f"a schema of {EXAMPLES} values a facet", lambda c: c.events(0, c.schema())),
            *(("curve", f"{n} listings with fields", lambda c, n=n: c.events(n)) for n in LABELLED),
            ("all", "all listings with fields", lambda c: c.events(None)),
        ]
        rows = (
            [f"{title}, {view}", *cells]
            for part, title, events in runs
            if part in wanted
            for view, cells in zip(("names paired", "own names"), figures(data, every, events), strict=True)
        )
        print_table("F1 (precision)", ("", *SETS), rows)
    if "stability" in wanted:
        stability(data)


if __name__ == "__main__":
    main()
