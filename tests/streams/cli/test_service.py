import pytest

from aspectmodels.core.errors import AspectError
from aspectstream.cli.service import parse_time


@pytest.mark.parametrize(
    ("text", "moment"),
    [("2h", 2800), ("1970-01-02T00:00Z", 86_400), ("1970-01-01T02:00+01:00", 3600), ("9w", 0)],
)
def test_times(text, moment):
    assert parse_time(text, now=10_000) == moment


@pytest.mark.parametrize("text", ["2030", "20300131", "yesterday", ""])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(AspectError, match="2h or 7d"):
        parse_time(text, now=10_000)
