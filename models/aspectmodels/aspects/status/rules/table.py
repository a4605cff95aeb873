"""Applies each cue's rule, in the order of the sentence."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from aspectmodels.aspects.status.clause import NOTHING, Clause
from aspectmodels.aspects.status.cues import Cue
from aspectmodels.aspects.status.rules import absent, faulty, nearby, needed, possible
from aspectmodels.core.events import Status

Scope = tuple[Status, range]

_RULES: Mapping[str, tuple[Status, Callable[[Clause, Cue], range]]] = {
    "idiom": ("present", lambda clause, cue: NOTHING),
    "no": ("absent", absent.no),
    "zero": ("absent", absent.zero),
    "without": ("absent", absent.without),
    "missing": ("absent", absent.missing),
    "not": ("absent", absent.negation),
    "except": ("absent", absent.exception),
    "free": ("absent", absent.free),
    "absent": ("absent", absent.not_included),
    "needs": ("needed", needed.needs),
    "requires": ("needed", needed.needs),
    "needed": ("needed", needed.is_needed),
    "required": ("needed", needed.is_needed),
    "possible": ("possible", possible.potential_for),
    "room": ("possible", possible.room_for),
    "to-add": ("possible", possible.to_add),
    "could": ("possible", possible.to_add),
    "potential": ("possible", possible.potential),
    "addable": ("possible", possible.can_be_added),
    "fault": ("faulty", faulty.adjective),
    "faulty": ("faulty", faulty.predicate),
    "fault-in": ("faulty", faulty.fault_in),
    "near": ("nearby", nearby.place_after),
    "beside": ("nearby", nearby.beside),
    "away": ("nearby", nearby.away),
    "nearby": ("nearby", nearby.nearby),
    "way": ("nearby", nearby.way),
}


def scopes(clause: Clause, cues: Iterable[Cue]) -> Iterator[Scope]:
    denied = NOTHING
    for cue in cues:
        status, rule = _RULES[cue.kind]
        if cue.kind == "except" and faulty.is_exception(clause, cue):
            status, rule = "faulty", faulty.fault_in
        if cue.first not in denied:
            span = rule(clause, cue)
            denied = span if status == "absent" else denied
            yield status, span
        elif status in ("possible", "nearby"):
            # "No room for a desk" denies the desk, but "no cracks in the screen" leaves the screen whole.
            span = rule(clause, cue)
            yield "absent", span if span.start >= cue.end else NOTHING
