from aspectstream.web.recent import Recent


def test_the_entry_that_was_stored_longest_ago_makes_way():
    recent = Recent(2)
    assert [recent.keep(key, value) for value, key in enumerate("abac")] == [0, 1, 2, 3]
    assert recent == {"a": 2, "c": 3}
