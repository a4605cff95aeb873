from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.text.quantities import read_quantity
from aspectmodels.text.tokenizer import MAX_SENTENCE_TOKENS, MAX_WORD_CHARS, tokenize

PIECES = [
    *[
        "1",
        "3",
        "07",
        "1,200",
        "2.5",
        "2,5",
        "½",
        "1/2",
        "3/4",
        "x",
        "X",
        "'",
        '"',
        "''",
        "-",
        ".",
        "...",
        "!",
        "/",
        "%",
        "+",
        "£",
        "$",
        "m",
        "mm",
        "ft",
        "in",
        "sq",
        "cm",
        "two",
        "twenty",
        "one",
        "Five",
    ],
    *[
        "bed",
        "Garden",
        "n't",
        "'s",
        "&amp;",
        "&#39;",
        "&nbsp;",
        "&amp;lt;",
        "&bogus;",
        "<b>",
        "</b>",
        "<br/>",
        "<",
        ">",
        "🏡",
        "®",
        "é",
        "ſ",
        "İ",
        "K",
        "٣",
        "\\n",
    ],
    *(" ", " ", " ", "\n", "\r\n", "\t", "\x00", "\xad", "\u0301", "|"),
]
noisy_text = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=60)


def forms(text, lang="en"):
    return " // ".join("|".join(token.form for token in sentence) for sentence in tokenize(text, lang))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Fantastic 2 Beds OXFORD property.Don't miss it!",
            "Fantastic|2|Beds|OXFORD|property|. // Do|n't|miss|it|!",
        ),
        ("Refitted in 2019.Large garden", "Refitted|in|2019|. // Large|garden"),
        ("3bed 2br 2BR two-bedroom", "3|bed|2|br|2|BR|two|-|bedroom"),
        ("B535K 5G 4K 1080p 4th 24/7", "B535K|5G|4K|1080p|4th|24/7"),
        ("850sqft, 42 mm, 1,200 sq. ft. flat", "850sqft|,|42 mm|,|1,200 sq. ft|flat"),
        ("2 in London", "2|in|London"),
        ("ORIGINAL!!! cupboards", "ORIGINAL|cupboards"),
        ("approx. 5 desks", "approx|5|desks"),
        ("<ul><li>Double&nbsp;garage</li><li>A <b>big</b> shed</li></ul>", "Double|garage // A|big|shed"),
        ("<style>p {color: red}</style>caf&amp;eacute;", "café"),
        ("🏡🔥 Sunny balcony • lift\r\ngym", "Sunny|balcony // lift // gym"),
        ("en-suite Wi-Fi men’s Gore-Tex® boots", "en-suite|Wi-Fi|men|'s|Gore-Tex|boots"),
        ("a quiet gardenLarge MacBook", "a|quiet|garden|Large|MacBook"),
        ("£1,250pcm see www.example.com/a.b.", "£1,250pcm|see|www.example.com/a.b|."),
    ],
)
def test_noisy_text_is_split_as_a_reader_would(text, expected):
    assert forms(text) == expected


def test_french_elisions_are_two_words():
    assert forms("n' est d' une", "fr") == "n'|est|d'|une"
    assert forms("l’analyse qu'il mène aujourd'hui", "fr") == "l'|analyse|qu'|il|mène|aujourd'hui"


def test_offsets_point_into_the_untouched_text():
    text = "🏡 <b>caf&eacute;</b> &amp; bar"
    assert [text[t.start : t.end] for t in tokenize(text)[0]] == ["caf&eacute;", "&amp;", "bar"]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("two", 2, None),
        ("Twenty-one", 21, None),
        ("1,200", 1200, None),
        (".25 acre", 0.25, "acre"),
        ("2.5", 2.5, None),
        ("1 1/2", 1.5, None),
        ('1/16"', 0.0625, "in"),
        ('2-1/2"', 2.5, "in"),
        ("850sqft", 850, "sqft"),
        ("42 mm", 42, "mm"),
        ("76 µm", 76, "µm"),
        ("76 microns", 76, "µm"),
        ("2,5 m", 2.5, "m"),
        ("120x60x75cm", (120, 60, 75), "cm"),
        ("1.2m x 80cm", (120, 80), "cm"),
        ("14'6\" x 11'3\"", (14.5, 11.25), "ft"),
        ('76"L x 39"W', (76, 39), "in"),
        ('80 3/4"', 80.75, "in"),
        ("10-15 mins", (10, 15), "min"),
        ("five-minute", 5, "min"),
        ("256GB", 256, "GB"),
        ("5g", 5, "g"),
        ("5G", None, None),
    ],
)
def test_numbers_and_measures_are_data(text, value, unit):
    [[token]] = tokenize(text)
    quantity = read_quantity(token.form, token.tag)
    assert ((quantity.value, quantity.unit) if quantity else (None, None)) == (value, unit)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(noisy_text, st.sampled_from(["en", "fr"]))
def test_any_text_gives_ordered_tokens_that_are_safe_in_count_keys(text, lang):
    tokens = [token for sentence in tokenize(text, lang) for token in sentence]
    assert all(0 <= token.start < token.end <= len(text) for token in tokens)
    assert all(left.start <= right.start and left.end <= right.end for left, right in pairwise(tokens))
    for token in tokens:
        assert token.form and not set(token.form) & set("\t\n|\0")
        read_quantity(token.form, token.tag)


@pytest.mark.parametrize(
    "unit", ["a", "a-", "1", "1x", "1,", "<", "<a ", "&", "a.", "a@", "big ", "'", "<script>"]
)
def test_repetition_meets_the_limits(unit):
    sentences = tokenize(unit * (100_000 // len(unit)))
    assert all(len(sentence) <= MAX_SENTENCE_TOKENS for sentence in sentences)
    assert all(len(token.form) <= MAX_WORD_CHARS for sentence in sentences for token in sentence)
