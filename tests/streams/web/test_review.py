import pytest

from aspectstream.web.review import PASSAGE_CHARS, passage

WORDS = [f"w{number}x" for number in range(1000)]


def test_a_short_listing_is_its_own_passage():
    assert passage("A flat by the park.", 14) == "A flat by the park."


@pytest.mark.parametrize("word", ["w0x", "w500x", "w999x"])
def test_a_passage_is_whole_words_around_the_mention(word):
    text = " ".join(WORDS)
    cut = passage(text, text.index(word))
    assert PASSAGE_CHARS - 20 < len(cut) <= PASSAGE_CHARS
    assert word in cut.split() and set(cut.split()) <= set(WORDS)
