import pytest

from aspectmodels.core.events import Validation
from aspectstream.web.review import PASSAGE_CHARS, Item, most_doubtful_first, passage

WORDS = [f"w{number}x" for number in range(1000)]


def test_a_short_listing_is_its_own_passage():
    assert passage("A flat by the park.", 14) == "A flat by the park."


@pytest.mark.parametrize("word", ["w0x", "w500x", "w999x"])
def test_a_passage_is_whole_words_around_the_mention(word):
    text = " ".join(WORDS)
    cut = passage(text, text.index(word))
    assert PASSAGE_CHARS - 20 < len(cut) <= PASSAGE_CHARS
    assert word in cut.split() and set(cut.split()) <= set(WORDS)


def test_doubt_leads_but_a_word_with_no_evidence_is_asked_once():
    cases = [
        ("park", 0.99, "weak"),
        ("double", 0.5, "none"),
        ("double", 0.5, "none"),
        ("view", 0.4, "labels"),
    ]
    items = [
        Item(str(number), "en", term, Validation(term, term, 0, 4, "undetermined", score, basis, ()), False)
        for number, (term, score, basis) in enumerate(cases)
    ]
    assert [item.id for item in most_doubtful_first(items)] == ["1", "3", "0", "2"]
