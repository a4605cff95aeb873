import pytest

from aspectstream.web.topic_reader import SAMPLE_ROUNDS, sample_windows


@pytest.mark.parametrize("count", [0, 1, 31, 32, 33, 200])
def test_a_short_partition_is_read_whole_newest_first(count):
    offsets = range(70, 70 + count)
    assert [offset for window in sample_windows(offsets, 32) for offset in reversed(window)] == [*offsets][
        ::-1
    ]


@pytest.mark.parametrize("count", [1_000, 5_000, 10**9])
def test_a_long_partition_is_sampled_from_end_to_start_at_a_fixed_cost(count):
    sampled = [offset for window in sample_windows(range(5, count), 32) for offset in reversed(window)]
    assert len(sampled) <= 32 * SAMPLE_ROUNDS
    assert sampled == sorted(set(sampled), reverse=True)
    assert (sampled[0], sampled[-1]) == (count - 1, 5)
