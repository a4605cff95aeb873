"""Numbers and measures: how they are written, and what they are worth."""

import re
import unicodedata
from functools import lru_cache

from aspectmodels.text.en import english

Number = int | float
Value = Number | tuple[Number, ...]

QUANTITY_TAGS = ("MEASURE", "CD")

_NAMES = english.table("numbers")
_SPELLINGS = english.table("units")
_UNITS = {spelling.replace("_", ""): unit for spelling, unit in _SPELLINGS.items()}


def _unit_pattern() -> str:
    """The spelling "in" is a unit only where it cannot be the preposition: glued on, or before no word."""
    spellings = sorted(_SPELLINGS, key=len, reverse=True)
    long = "|".join(re.escape(s).replace("_", r"\.?[ -]?") for s in spellings if len(s) > 1 and s != "in")
    letters = "".join(s for s in spellings if len(s) == 1 and s.isalpha())
    ends = r"(?:(?=[xX×] ?\d)|(?![^\W_]|'[a-z]))"
    return rf"""(?:[ -]?(?:(?i:{long})|[{letters}]){ends}|(?:(?i:-?in)|[ ]in(?![ ]\w(?![ \d]))){ends}
        |''|[ ]?"(?![^\W\dxXLWHD])|'(?!s\b)|[ ]?[%°])"""


_ONES = "|".join(name for name, value in _NAMES.items() if 0 < int(value) < 10)
_TENS = "|".join(name for name, value in _NAMES.items() if int(value) >= 20)
NUMBER_NAME = rf"(?ai:(?:{_TENS})[ -](?:{_ONES})|{'|'.join(_NAMES)})\b"
NUMERAL = r"""(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)(?:\.\d{1,6})?
    |(?:\d{1,3}[ -])?\d{1,2}/(?:[2348]|16|32)(?=[ -]?(?:["']|in(?:ch|\.)))|1/2(?![\d/])
    |\d{1,3}[ ]?[¼½¾]|\d{1,3}[ ]1/2(?![\d/])|[¼½¾]|\d{1,12}(?:[.,]\d{1,6})?|(?<![^ (])\.\d{1,3})"""

_UNIT = _unit_pattern()
_FEET_AND_INCHES = r"""\d{1,3}(?:'|ft)[ ]?\d{1,2}(?!\d)(?:\.\d)?(?:"|''|ins?\b)?"""
_AXIS = r"(?:[ ]?\(?(?i:[lwhd]|long|wide|high|deep|tall)(?![a-wyzA-WYZ])\)?)?"
_SIDE = rf"(?:{_FEET_AND_INCHES}|{NUMERAL}{_UNIT}?){_AXIS}"
MEASURE = rf"""(?:{_SIDE}(?:[ ]?[xX×][ ]?{_SIDE}){{1,3}}(?![^\W_])|{_FEET_AND_INCHES}
    |(?:{NUMERAL}(?:[-–]|[ ]to[ ]))??{NUMERAL}\+?{_UNIT}(?:(?<=["'])[LWHD]\b)?)"""
NAMED_MEASURE = rf"{NUMBER_NAME}(?=[ -][^\W\d_]{{3}}){_UNIT}"

_PART = re.compile(
    rf"(?P<feet>{_FEET_AND_INCHES})|(?P<number>{NUMERAL}|{NUMBER_NAME})\+?(?P<unit>{_UNIT})?", re.VERBOSE
)
_NUMBER = re.compile(rf"{NUMERAL}|{NUMBER_NAME}", re.VERBOSE)
_INCHES_IN = {"in": 1, "ft": 12}
_MILLIMETRES_IN = {"mm": 1, "cm": 10, "m": 1000}


@lru_cache(maxsize=4096)
def quantity(text: str, tag: str) -> tuple[Value | None, str | None]:
    """The value and unit of a token tagged as a number or a measure."""
    if tag == "MEASURE":
        return measure_value(text)
    return number_value(text.rstrip("+xX× ")) if tag == "CD" else None, None


def number_value(text: str) -> Number | None:
    """The worth of "two", "twenty-one", "1,200", "2,5" or "1 1/2"; None for anything else."""
    return _worth(text) if _NUMBER.fullmatch(text) else None


def _worth(text: str) -> Number:
    if text[0].isalpha():
        return sum(int(_NAMES[name]) for name in re.split("[ -]", text.lower()))
    total = 0.0
    for part in re.findall(r"[¼½¾]|[\d.,/]+", text):
        if part in "¼½¾":
            total += unicodedata.numeric(part)
        elif "/" in part:
            numerator, denominator = part.split("/")
            total += int(numerator) / int(denominator)
        else:
            total += float(re.sub(r",(?=\d{3}(?!\d))", "", part).replace(",", "."))
    return _plain(total)


def measure_value(text: str) -> tuple[Value | None, str | None]:
    """A measure's value and unit. Dimensions and ranges give several values in one unit."""
    parts = [_part(match) for match in _PART.finditer(text)]
    units = [unit for _, unit in parts if unit]
    unit = units[-1] if units else None
    scale = _INCHES_IN if unit in _INCHES_IN else _MILLIMETRES_IN
    if not parts or (len(set(units)) > 1 and not scale.keys() >= set(units)):
        return None, None
    values = tuple(
        _plain(value * scale[own] / scale[unit] if own and unit and own != unit else value)
        for value, own in parts
    )
    return values[0] if len(values) == 1 else values, unit


def _part(match: re.Match[str]) -> tuple[float, str | None]:
    if match["feet"]:
        feet, inches = re.findall(r"[\d.]+", match["feet"])
        return int(feet) + float(inches) / 12, "ft"
    spelling = re.sub(r"[ .-]", "", match["unit"] or "")
    return _worth(match["number"]), _UNITS.get(spelling) or _UNITS.get(spelling.lower())


def _plain(value: float) -> Number:
    return int(value) if value == int(value) else round(value, 4)
