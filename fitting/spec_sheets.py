"""Lists of keys and values, made of the labelled values. Shops write many, and few are labelled."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchmarks.evaluation import Row

from aspectmodels.facets import names
from fitting.notation import with_facets

SHEETS = 2500
_KEYS = {
    "brand": ("brand", "make", "manufacturer"),
    "colour": ("colour", "color"),
    "flavour": ("flavour", "flavor"),
    "code": ("SKU", "part number", "item no"),
    "mileage": ("mileage", "odometer"),
    "memory": ("memory", "RAM"),
    "origin": ("origin", "country of origin", "region"),
    "fits": ("fits", "compatible with"),
    "load": ("load", "weight capacity"),
    "volume": ("volume", "capacity"),
    "pack": ("pack", "quantity"),
    "creator": ("artist", "creator"),
    "bedroom": ("bedrooms", "beds"),
    "bathroom": ("bathrooms", "baths"),
    **{name: (f"{name}s",) for name in ("door", "seat", "gear", "cylinder", "owner", "guest")},
}
_UNKEYED = {"other", "lacks", "faulty", "nearby", *names.PARTS}
_LINKS = (": ", ": ", ": ", ":", " - ", "\n", " ")
_JOINTS = ("\n", "\n", ", ", ". ", " ", " | ")
_BOUNDS = ("up to ", "approx ", "about ", "max ")


def spec_sheets(rows: Sequence[Row]) -> Iterator[Row]:
    """Every name is as likely as another, so that the rare ones are learned too."""
    values = defaultdict(list)
    for row in rows:
        for facet in row["facets"]:
            (start, end), *_ = facet["spans"]
            if facet["name"] not in _UNKEYED and not set("{}\n") & set(written := row["text"][start:end]):
                values[facet["name"]].append(written)
    coin, keyed = random.Random(0), [*sorted(values), *["feature"] * 5]
    for _ in range(SHEETS):
        link, joint = coin.choice(_LINKS), coin.choice(_JOINTS)
        lines = [_line(name, link, values, coin) for name in coin.sample(keyed, coin.randint(1, 4))]
        title = f"{{type:{coin.choice(values['type'])}}}{coin.choice(_JOINTS)}" if coin.random() < 0.6 else ""
        yield with_facets(title + (joint if link != "\n" else link).join(lines))


def _line(name: str, link: str, values: Mapping[str, Sequence[str]], coin: random.Random) -> str:
    value = coin.choice(values[name])
    if name == "feature":
        label, answer = coin.choice((("feature", "Yes"), ("lacks", "No")))
        return f"{{{label}:{value}}}: {answer}"
    if name in names.COUNTS:
        value = str(coin.randint(1, 8))
    bound = coin.choice(_BOUNDS) if name in names.USUAL_UNITS and coin.random() < 0.15 else ""
    key = coin.choice((str.capitalize, str.title, str.lower))(coin.choice(_KEYS.get(name, (name,))))
    return f"{key}{link}{bound}{{{name}:{value}}}"
