"""The demo's running commentary."""

import time

import msgspec
from rich.console import Console

from aspectmodels.core.events import AspectEvent, TermEvent
from aspectstream.cli.output import trees
from aspectstream.cli.output.terminal import counted, printable, say

SECONDS_BETWEEN_TREES = 4.0
SHOWN_VALIDATIONS = 2


class Commentary:
    """Announces each model, and shows an aspect event and a term event in turn, slowly enough to read."""

    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._versions: dict[str, int] = {}
        self._due: dict[type, float] = {AspectEvent: 0.0, TermEvent: 0.0}

    def published(self, listings: int) -> None:
        say(f"Published {counted(listings, 'listing')}.")

    def worker_logged(self, line: str) -> None:
        say(line)

    def hear(self, event: AspectEvent | TermEvent) -> None:
        if event.model.version > self._versions.get(event.domain, 0):
            self._versions[event.domain] = event.model.version
            line = f"New model: {printable(event.domain)}, version {event.model.version}\n"
            self._console.print(line, style="bold yellow")
        if (overdue := time.monotonic() - self._due[type(event)]) < 0:
            return
        if isinstance(event, AspectEvent):
            telling = any(modifier.aspect for aspect in event.aspects for modifier in aspect.modifiers)
            tree = trees.aspect_tree(event)
        else:
            explained = [validation for validation in event.validations if validation.hypotheses]
            labelled = [validation for validation in explained if validation.basis == "labels"]
            telling = bool(labelled)
            shown = tuple(labelled or explained)[:SHOWN_VALIDATIONS]
            tree = trees.term_tree(msgspec.structs.replace(event, validations=shown))
        # A nested aspect, or a verdict from labels, is worth a short wait.
        if tree.children and (telling or overdue > SECONDS_BETWEEN_TREES):
            self._due[type(event)] = time.monotonic() + SECONDS_BETWEEN_TREES
            self._console.print(tree, "")
