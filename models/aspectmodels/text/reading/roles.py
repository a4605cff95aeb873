"""The roles that a token can have. The weights depend on their order."""

from enum import IntEnum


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
