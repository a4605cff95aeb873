"""Notices when one of the topics that a worker writes to is deleted under it."""

from collections.abc import Mapping

from aspectstream import topics
from aspectstream.kafka.metadata import TopicShape
from aspectstream.kafka.problems import TopicRefusal
from aspectstream.runtime.notices import RECENT_SECONDS, Notices
from aspectstream.settings import Settings

_OUTPUTS = (topics.ASPECTS, topics.VALIDATIONS, topics.DOCUMENTS, topics.DEAD_LETTERS)
_REMEDY = "`aspectstream replay` makes good what it held"


class TopicWatch:
    def __init__(self, settings: Settings, shapes: Mapping[str, TopicShape], notices: Notices) -> None:
        self._settings, self._notices = settings, notices
        self._known = {name: shape for name, shape in shapes.items() if name not in topics.INPUTS}
        self._suspects: set[str] = set()

    def check(self, shapes: Mapping[str, TopicShape]) -> None:
        """Raise if the worker cannot go on. One broker's view may lag, so it takes two in a row."""
        lost = {name for name in self._known if not self._is_usable(name, shapes.get(name))}
        if name := min(lost & self._suspects, default=None):
            first = "Start the worker again" + ("" if name in shapes else ", which creates it")
            then = "" if name == topics.DEAD_LETTERS else f"; then {_REMEDY}"
            raise TopicRefusal(f"The topic '{self._settings.topic(name)}' was deleted. {first}{then}.")
        self._suspects = lost
        for name in self._known.keys() - lost:
            if shapes[name].id != self._known[name].id and name != topics.DEAD_LETTERS:
                sentence = f"The topic '{self._settings.topic(name)}' was made again: {_REMEDY}."
                self._notices.add(sentence, RECENT_SECONDS)
            self._known[name] = shapes[name]

    def _is_usable(self, name: str, shape: TopicShape | None) -> bool:
        """A new output topic will do, unless events are on their way to a partition that it lacks."""
        known = self._known[name]
        return (
            shape is not None
            and shape.partitions >= known.partitions
            and (name in _OUTPUTS or shape.id == known.id)
        )
