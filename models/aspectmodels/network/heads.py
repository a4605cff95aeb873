"""What the network's heads choose among. The weights depend on the order of each."""

from enum import IntEnum
from itertools import accumulate
from typing import get_args

from aspectmodels.core.events import Status


class Role(IntEnum):
    """As in "a bright, two double bedroom flat", and "the kitchen is very spacious"."""

    OUTSIDE = 0
    HEAD = 1
    # Before the head. A joint is a comma, hyphen or conjunction between modifiers.
    JOINT = 2
    QUALIFIER = 3
    MORE = 4
    COUNT = 5
    # In a nested aspect.
    INNER_QUALIFIER = 6
    INNER_MORE = 7
    INNER_COUNT = 8
    INNER_HEAD = 9
    # After the head. A link is a copula or a colon, or stands between values.
    LINK = 10
    VALUE = 11
    MORE_VALUE = 12
    COUNT_VALUE = 13


STATUSES: tuple[Status, ...] = get_args(Status)

# Penn tags, as spaCy's English pipeline gives them.
TAGS = [
    "XX",
    "NN",
    "NNS",
    "NNP",
    "NNPS",
    "JJ",
    "JJR",
    "JJS",
    "VB",
    "VBD",
    "VBG",
    "VBN",
    "VBP",
    "VBZ",
    "MD",
    "RB",
    "RBR",
    "RBS",
    "RP",
    "CC",
    "CD",
    "DT",
    "PDT",
    "EX",
    "IN",
    "TO",
    "POS",
    "PRP",
    "PRP$",
    "WDT",
    "WP",
    "WP$",
    "WRB",
    "UH",
    "FW",
    "LS",
    "SYM",
    "$",
    ".",
    ",",
    ":",
    "HYPH",
    "-LRB-",
    "-RRB-",
    "``",
    "''",
    "NFP",
    "ADD",
    "AFX",
]

# The general facet names, after the empty one of a token that is in no facet.
NAMES = [
    "",
    "other",
    "feature",
    "lacks",
    "faulty",
    "nearby",
    "type",
    "brand",
    "model",
    "trim",
    "code",
    "year",
    "title",
    "creator",
    "fits",
    "audience",
    "age",
    "colour",
    "material",
    "pattern",
    "finish",
    "shape",
    "part colour",
    "part material",
    "part size",
    "style",
    "size",
    "cut",
    "format",
    "mechanism",
    "condition",
    "price",
    "warranty",
    "dimensions",
    "length",
    "width",
    "height",
    "depth",
    "diameter",
    "thickness",
    "weight",
    "volume",
    "pack",
    "load",
    "power",
    "voltage",
    "battery",
    "mileage",
    "transmission",
    "fuel",
    "drivetrain",
    "engine size",
    "cylinder",
    "door",
    "seat",
    "gear",
    "owner",
    "title status",
    "bedroom",
    "bathroom",
    "guest",
    "area",
    "lot area",
    "floor",
    "furnishing",
    "tenure",
    "storage",
    "memory",
    "processor",
    "graphics",
    "screen size",
    "resolution",
    "operating system",
    "carrier",
    "flavour",
    "ingredient",
    "origin",
    "cuisine",
    "alcohol",
]
NO_NAME, OTHER = 0, 1

# Each head's number of classes, in the order of the scores' columns. `begins` marks a facet's first token.
HEADS = {"roles": len(Role), "statuses": len(STATUSES), "names": len(NAMES), "begins": 2, "tags": len(TAGS)}
COLUMNS = {
    head: slice(end - size, end)
    for (head, size), end in zip(HEADS.items(), accumulate(HEADS.values()), strict=True)
}
