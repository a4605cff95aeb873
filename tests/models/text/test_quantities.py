from fractions import Fraction

import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.text.batch import columns_of
from aspectmodels.text.quantities import (
    QUANTITY_TAGS,
    Quantity,
    convert,
    dimension,
    quantity_at,
    read_quantity,
    scan,
)
from aspectmodels.text.quantities.units import SPELLINGS
from aspectmodels.text.tokenizer import tokenize

laws = settings(max_examples=200, derandomize=True, deadline=None)


def quantities(text):
    return [
        quantity_at(columns_of(sentence), range(len(sentence)), at, token.tag)
        for sentence in tokenize(text)
        for at, token in enumerate(sentence)
        if token.tag in QUANTITY_TAGS
    ]


def said(text):
    """Each quantity in the text, as "range (10, 12) kg", and "?" for one with no value."""
    parts = ((q.kind, q.value, q.unit, q.bound) if q else "?" for q in quantities(text))
    return "; ".join(" ".join(str(part) for part in own if part is not None) for own in parts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 3/4 bath", "count 0.75"),
        ("2-1/2 baths", "count 2.5"),
        ("1½ storeys", "count 1.5"),
        ("2 and 1/2 floors", "count 2.5"),
        ('5/16" bolts', "measure 0.3125 in"),
        ("2/3 of an acre", "measure 0.666667 acre"),
        ("half a mile of fence", "measure 0.5 mi"),
        ("three quarters of an inch", "measure 0.75 in"),
        ("one and a quarter acres", "measure 1.25 acre"),
        ("one half bath", "count 1"),
        ("half price", ""),
        ("a 6/12 month lease", "count 6; measure 12 month"),
        ("3bd/2.25ba", "count 3; count 2.25"),
        ("3bd2.5ba", "count 3; count 2.5"),
        ("strap,.75in", "measure 0.75 in"),
        ("Screen Size13.3 Inches", "measure 13.3 in"),
        ("USB3.0 and 802.11ac", ""),
        ("two thousand five hundred books", "count 2500"),
        ("a hundred and five seats", "count 105"),
        ("two three-bedroom flats", "count 2; count 3"),
        ("half a dozen eggs", "count 6"),
        ("several hundred metres", ""),
        ("Coupe 911 98 000 km", "count 911; measure 98000 km"),
        ("a 2 450 sq ft plot", "measure 2450 sqft"),
        ("2 500 GB drives", "count 2; measure 500 GB"),
        ("245 851km, new tires", "measure 245851 km"),
        ("Mazda 3 120 000 km", "count 3; measure 120000 km"),
        ("2012 150 km", "year 2012; measure 150 km"),
        ("3 100ft cables", "count 3; measure 100 ft"),
        ("$12 500 obo, or 12 500 000 €", "price 12500 USD; price 12500000 EUR"),
        ("$20 100 pieces", "price 20 USD; count 100"),
        ("$50 250 GB", "price 50 USD; measure 250 GB"),
        ("a cellar of 2\u202f500 bottles", "count 2500"),
        ("1.250.000 km", "measure 1250000 km"),
        ("1,20,000 km", "measure 120000 km"),
        ("sizes 4,5,6", "count 4; count 5; count 6"),
        ("87.5K mi", "measure 87500 mi"),
        ("odometer 95k", "count 95000"),
        ("4K screen, 18k gold, 3000K bulb", ""),
        ("rated to -15 °C", "measure -15 °C"),
        ("from -5 to 35°C", "range (-5, 35) °C"),
        ("minus 18 degrees", "measure -18 °"),
        ("-40F", "measure -40 °F"),
        ("-90cm wide\n-2 shelves", "measure 90 cm; count 2"),
        ("+/-3dB", "measure 3 dB"),
        ("6x330ml cans", "count 6; measure 330 ml"),
        ("4 x 60W bulbs", "count 4; measure 60 W"),
        ("2 x 50cm shelves", "count 2; measure 50 cm"),
        ("1 x 3.5mm jack", "count 1; measure 3.5 mm"),
        ("3 x 2m rug", "dimensions (3, 2) m"),
        ("5 x 7 in prints", "dimensions (5, 7) in"),
        ("60*40*35cm", "dimensions (60, 40, 35) cm"),
        ("9 ft by 6 ft", "dimensions (9, 6) ft"),
        ("W80 x D40 x H202cm", "dimensions (80, 40, 202) cm"),
        ("30W 18D 42H", "dimensions (30, 18, 42)"),
        ("2m long x 90cm wide", "dimensions (200, 90) cm"),
        ("5 ft 6 in tall", "measure 5.5 ft"),
        ("6 ft 3 seater", "measure 6 ft; count 3"),
        ("3 lb 8 oz", "measure 3.5 lb"),
        ("10-12 kg", "range (10, 12) kg"),
        ("500g to 1.5kg", "range (0.5, 1.5) kg"),
        ("between 5 and 8 minutes by bus", "range (5, 8) min"),
        ("80-90k miles", "range (80000, 90000) mi"),
        ("2-3 bedrooms", "range (2, 3)"),
        ("Phone 12 - 64GB", "count 12; measure 64 GB"),
        ("Bedroom 2 - 4m x 3m", "count 2; dimensions (4, 3) m"),
        ("call 555-0188", ""),
        ("holds up to 25 kg", "measure 25 kg at_most"),
        ("over 900 sq ft", "measure 900 sqft at_least"),
        ("laid out over three floors", "count 3"),
        ("ages 3+", "count 3 at_least"),
        ("12 months or more", "measure 12 month at_least"),
        ("$1,450 or 1 300 € or £1.2m", "price 1450 USD; price 1300 EUR; price 1200000 GBP"),
        ("$8k obo", "price 8000 USD"),
        ("£300-£350", "range (300, 350) GBP"),
        ("950pcm", "price 950"),
        ("built in 1987 in brick", "year 1987"),
        ("a 27 in monitor", "measure 27 in"),
        ("I have 12 in stock", "count 12"),
        ("seats 10 in comfort", "count 10"),
        ("off Route 55 in Canton", "count 55"),
        ("8.4 fl. oz, 5000mAh, 7200 RPM", "measure 8.4 floz; measure 5000 mAh; measure 7200 rpm"),
        ("550 MB/s or 100 Mb/s", "measure 550 MB/s; measure 100 Mbps"),
        ("64.500 km", "?"),
        ("€12.500", "?"),
        ("2/3 bedrooms", "?"),
        ("3/4 minutes away", "?"),
        ('1.125" nut', "measure 1.125 in"),
    ],
)
def test_each_way_to_write_a_quantity(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize("space", " \xa0\u2009\u202f")
def test_a_space_of_any_kind_parts_two_numbers_where_a_plain_one_does(space):
    texts = "iPhone 6_128GB", "iPhone 6_128 GB", "size 10_100% cotton", "2012_150 km"
    assert [len(quantities(text.replace("_", space))) for text in texts] == [2] * 4


@pytest.mark.parametrize(
    ("unit", "wordings"),
    [
        (
            "CAD",
            "$_ CAD|$_cad|$_ (CAD)|CAD $_|cad $_|Cdn$ _|$CAD _|C$_|CA$_|_$ CAD|_ C$|_cad|CAD _|$_ Canadian.",
        ),
        ("AUD", "AU$_|A$_|AU $_|$_ AUD|_ Australian dollars|_ dollars AUD"),
        ("NZD", "NZ$_|$_ NZD"),
        ("USD", "US$_|US $_|$_ US|$_usd|USD _|_ U.S. dollars"),
        ("$", "$_|_$|_ dollars|A $_ fee|$_ CAN DELIVER|$_ US size|$_ Canadian Tire card|Irvine CA $_|$_plus"),
    ],
)
def test_a_dollar_is_named_on_either_side_of_its_sum_or_is_bare(unit, wordings):
    for wording in wordings.split("|"):
        for number in ("3600", "3,600", "3 600")[: 3 if unit != "$" else 2]:
            [found] = quantities(wording.replace("_", number))
            assert (found.value, found.unit_where("$")) == (3600, unit), wording


def test_a_range_has_one_currency_and_software_has_none():
    assert said("$20-$30 CAD or C$20-$30") == "range (20, 30) CAD; range (20, 30) CAD"
    assert said("CAD 3D and Auto CAD 2019") == "year 2019"
    assert quantities("Size 6 US $35")[1].is_bare


settings_of_a_quantity = st.sampled_from(["{}", "Has {} overall.", "({})", "Size: {}, used", "<li>{}</li>"])
units = st.sampled_from(["km", "kg", "sq ft", "miles", "mAh", "lbs"])
separators = st.sampled_from(["", *", \xa0\u2009\u202f"])
lengths = st.sampled_from(["cm", "mm", "ft", "m"])


@laws
@given(st.integers(1, 999_999), separators, st.sampled_from(["", " "]), units, settings_of_a_quantity)
def test_a_measure_reads_back_however_its_thousands_are_parted(number, separator, gap, unit, setting):
    written = f"{number:,}".replace(",", separator)
    expected = Quantity("measure", number, SPELLINGS[unit.lower().replace(" ", "_")])
    assert quantities(setting.format(f"{written}{gap}{unit}")) == [expected]


@laws
@given(st.integers(0, 99), st.integers(1, 15), st.sampled_from(" -"), settings_of_a_quantity)
def test_a_fraction_is_one_value(whole, sixteenths, joint, setting):
    part = Fraction(sixteenths, 16)
    written = f"{whole}{joint}{part}" if whole else str(part)
    assert quantities(setting.format(f"{written} inch")) == [Quantity("measure", whole + float(part), "in")]


@laws
@given(
    st.lists(st.integers(13, 300), min_size=2, max_size=3),
    st.sampled_from(["x", " x ", "×", "*", " by ", " X "]),
    lengths,
    st.booleans(),
    settings_of_a_quantity,
)
def test_dimensions_keep_their_sides_in_order(sides, times, unit, each_has_unit, setting):
    written = times.join(f"{side}{unit * each_has_unit}" for side in sides) + f" {unit}" * (not each_has_unit)
    assert quantities(setting.format(written)) == [Quantity("dimensions", tuple(sides), unit)]


@laws
@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from(["-", "–", " to ", "~"]), lengths)
def test_a_range_rises_and_is_never_negative(low, high, dash, unit):
    found = quantities(f"{low}{dash}{high} {unit}")
    if low < high:
        assert found == [Quantity("range", (low, high), unit)]
    else:
        assert all(each.kind != "range" and each.value > 0 for each in found)


ONES = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


@laws
@given(st.integers(1, 9), st.integers(20, 99), st.sampled_from(["and ", ""]), st.sampled_from(" -"))
def test_a_number_in_words_is_one_value(hundreds, rest, conjunction, joint):
    tens = f"{TENS[rest // 10 - 2]}{joint}{ONES[rest % 10]}".rstrip(joint)
    written = f"{ONES[hundreds]} hundred {conjunction}{tens} rooms"
    assert quantities(written) == quantities(written.upper()) == [Quantity("count", 100 * hundreds + rest)]


PIECES = (
    "1|2|12|45|000|200|2019|,|.|/|-|–|+| | | |x|*|by|to|½|1/2|3/4|k|m|cm|in|ft|'|\"|W|L|H|°C|dB|$|€|kg|GB|"
    "two|hundred|half|a|and|dozen|minus|between|chairs|CAD|US|C$|(|)|0|٣|ſ|K|\n"
)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join))
def test_a_token_alone_says_what_it_said_in_its_text(text):
    for sentence in tokenize(text):
        for token in sentence:
            if token.tag in QUANTITY_TAGS:
                assert read_quantity(token.form, token.tag) == scan(text, token.start).quantity


PINT_NAMES = {
    "acre": "international_acre",
    "in": "inch",
    "sqft": "ft**2",
    "sqyd": "yd**2",
    "sqm": "m**2",
    "cuft": "ft**3",
    "cum": "m**3",
    "pt": "pint",
    "day": "day",
    "min": "minute",
    "h": "hour",
    "Mbps": "Mbit/s",
    "Gbps": "Gbit/s",
    "MP": "megapixel",
    "px": "pixel",
    "Nm": "N*m",
    "lbft": "lbf*ft",
    "km/h": "km/hour",
    "cfm": "ft**3/minute",
    "gpm": "gal/minute",
    "°C": "degC",
    "°F": "degF",
}


def test_every_conversion_agrees_with_pint():
    registry, known = pint.UnitRegistry(), sorted(set(SPELLINGS.values()))
    # Pint's own acre is that of the old US survey foot.
    registry.define("international_acre = 4840 * yard ** 2")
    couples = [(a, b) for a in known for b in known if a != b and convert(7, a, b) is not None]
    assert len(couples) > 300
    for unit, other in couples:
        # The second is so large that rounding to four decimals hides no error in a size.
        for value, error in ((7, 1e-4), (1e24, 1e-12)):
            expected = registry.Quantity(value, PINT_NAMES.get(unit, unit)).m_as(PINT_NAMES.get(other, other))
            assert convert(value, unit, other) == pytest.approx(expected, rel=error), (unit, other)
    assert (convert(0.25, "acre", "sqft"), convert(500, "gal", "floz")) == (10890, 64000)


def test_only_like_converts_to_like():
    assert convert((1, 2.5), "m", "cm") == (100, 250)
    assert [convert(1, "kg", "m"), convert((1, 2), "USD", "EUR"), convert(1, None, "m")] == [None] * 3
    assert [dimension(unit) for unit in ("mi", "GB", "USD", None)] == ["length", "storage", "price", "number"]


def test_every_spelling_of_a_unit_is_read():
    for spelling, unit in SPELLINGS.items():
        written = spelling.replace("_", " ")
        if not written.endswith("$"):
            assert said(f"2.5{written}" if spelling != "w" else "25w").endswith(f"5 {unit}"), spelling
