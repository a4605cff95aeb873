"""Facets that a domain's serving version has lost, as the leader found them."""

import shlex

from msgspec import Struct

from aspectmodels.evaluation.comparison import FacetLoss
from aspectstream.state.board import Board, post
from aspectstream.state.catalogue import Catalogue
from aspectstream.state.control import FacetCheck
from aspectstream.topics import Outgoing

LOSSES_NAMED = 5
# Before a domain's name, it makes the id by which its regression is dismissed.
DISMISSAL = "facets of "


class Regression(Struct, frozen=True):
    """On a `sample` of so many listings, `version` has lost `facets` that the version to `pin` has."""

    version: int
    pin: int
    sample: int
    facets: list[FacetLoss]

    def problem(self, domain: str) -> str:
        named = ", ".join(f"'{own.name}' from {own.old} to {own.new}" for own in self.facets[:LOSSES_NAMED])
        if more := len(self.facets[LOSSES_NAMED:]):
            named += f", and {more} more"
        arguments = f"{self.pin} --domain {shlex.quote(domain)}"
        return (
            f"Version {self.version} of '{domain}' has lost half or more of a common facet, and no "
            f"correction asked for it. Of {self.sample} listings: {named}. Go back with "
            f"`aspectstream model pin {arguments}`; `aspectstream model diff {arguments}` shows more. "
            "If you meant it, dismiss this in the dashboard."
        )


def regression(board: Board, catalogue: Catalogue, domain: str) -> Regression | None:
    """It stands until a later version is checked, or one is pinned."""
    note = board.all(FacetCheck).get(domain)
    if note is None or not note.losses or domain in catalogue.pins:
        return None
    return Regression(note.version, note.sound, note.sample, note.losses)


def acceptance(domain: str, version: int) -> Outgoing:
    """Has later versions compared with this one."""
    return post(domain, FacetCheck(version, version, version))


def versions_to_pin(board: Board, catalogue: Catalogue) -> dict[str, int]:
    """Of each domain, and 0 where it has lost nothing."""
    found = {domain: regression(board, catalogue, domain) for domain in catalogue.domains()}
    return {domain: own.pin if own else 0 for domain, own in found.items()}
