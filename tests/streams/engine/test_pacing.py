from aspectstream.engine.pacing import AT_ONCE, GATHERING, Pacer


def test_only_a_busy_stream_gathers_and_not_while_it_catches_up():
    pacer = Pacer()

    def fetch(asked_ms, answered_ms, records):
        pacer.asked(asked_ms / 1000)
        return pacer.answered(answered_ms / 1000, records)

    assert fetch(0, 100, 0) == fetch(101, 150, 1) == AT_ONCE
    assert fetch(151, 160, 5) == fetch(161, 181, 8) == GATHERING
    # A slice held the event loop from 181 to 230.
    assert fetch(230, 231, 8) == fetch(232, 236, 12) == AT_ONCE
    assert fetch(237, 245, 4) == GATHERING
