import pytest
from aiokafka import errors

from aspectstream.kafka.problems import TopicRefusal, explain
from aspectstream.settings import Settings


@pytest.mark.parametrize(
    ("code", "remedy", "final"),
    [
        (3, "does not exist", True),
        (6, "no leader", False),
        (7, "check that it is running", False),
        (10, "max.message.bytes", True),
        (19, "min.insync.replicas", False),
        (29, "grant", True),
        (76, "--compression", True),
        (87, "cleanup.policy", True),
        (-1, "the broker's log", False),
    ],
)
def test_a_brokers_error_names_its_topic_and_its_remedy(code, remedy, final):
    problem = explain(Settings(), errors.for_code(code)(), "shop.aspects")
    assert "'shop.aspects'" in str(problem) and remedy in str(problem)
    assert isinstance(problem, TopicRefusal) == final
