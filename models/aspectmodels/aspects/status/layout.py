"""Status that the layout gives: a cross beside a line, a "No" for a key, a heading over a list."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence

from aspectmodels.aspects.status.cues import kind_of
from aspectmodels.core.events import Status
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.en import english
from aspectmodels.text.pairs import Pair

_CROSSES = "❌✗✘✖✕❎🚫⛔☒"
_CROSS = re.compile(f"[{_CROSSES}]|&#(?:1006[02]|1000[5-8]|x274[cCeE]|x271[5-8]);|&cross;")
_MARK = re.compile(f"[{_CROSSES}✅✔✓☑]")
_LINE_BREAK = re.compile(r"[\n\r]|\\n|</?(?:br|li|p|div|tr|dt|h\d)\b", re.IGNORECASE)
_CELL_BREAK = re.compile(r"</t[dh]>\s*<td\b", re.IGNORECASE)
_LIST_END = re.compile(r"\n\s*\n|</[uo]l|<br[ /]*>\s*<br|<h\d|<b>|<strong", re.IGNORECASE)
_MAX_LINE_TOKENS = 8

NO = english.groups("pairs")["no"] | {"0"}
_OF_VALUES: Mapping[str | None, Status] = {
    "absent": "absent",
    "missing": "absent",
    "needed": "needed",
    "potential": "possible",
    "fault": "faulty",
    "faulty": "faulty",
    "nearby": "nearby",
}
_OF_HEADINGS: Mapping[str | None, Status] = {
    **_OF_VALUES,
    "without": "absent",
    "needs": "needed",
    "near": "nearby",
}


def answer(pair: Pair) -> Status | None:
    """The status that a value gives its key. "Parking: no permit needed" gives none."""
    words = [token.word for token in pair.value]
    if words[0] in NO and (len(words) == 1 or not words[1][0].isalnum()):
        return "absent"
    return _OF_VALUES.get(kind_of(words))


def has_marks(text: str) -> bool:
    return (not text.isascii() or "&" in text) and bool(_CROSS.search(text))


def crossed(document: Document) -> Iterator[tuple[int, bool]]:
    """Each sentence that has a cross, and whether that follows it. A line's marks are all on one side."""
    if not has_marks(document.text):
        return
    gaps = [_LINE_BREAK.split(html.unescape(_CELL_BREAK.sub("", gap))) for gap in _gaps(document)]
    first = 0
    for end in range(1, len(gaps)):
        if len(gaps[end]) == 1 and end < len(gaps) - 1:
            continue
        follows = bool(_MARK.search(gaps[end][0])) and not _MARK.search(gaps[first][-1])
        for at in range(first, end):
            marks = _MARK.findall(gaps[at + 1][0])[:1] if follows else _MARK.findall(gaps[at][-1])[-1:]
            if marks and marks[0] in _CROSSES:
                yield at, follows
        first = end


def _gaps(document: Document) -> list[str]:
    """What lies before each sentence, and after the last."""
    ends = [0, *(sentence[-1].end for sentence in document.sentences)]
    starts = [*(sentence[0].start for sentence in document.sentences), len(document.text)]
    return [document.text[end:start] for end, start in zip(ends, starts, strict=True)]


def under_heading(text: str, sentences: Sequence[Sentence], heading: int) -> Iterator[tuple[int, Status]]:
    """The short lines after one such as "Not included:", up to the end of their list."""
    words = [token.word for token in sentences[heading]]
    is_title = (
        text[max(0, sentences[heading][0].start - 4) : sentences[heading][0].start].lower().startswith("<h")
    )
    if words[-1] != ":" and not is_title:
        return
    words = [word for word in words if word not in (":", "what", "'s", "is")]
    status = _OF_HEADINGS.get(kind_of(words)) or ("nearby" if words[:1] == ["nearby"] else None)
    if status is None:
        return
    for at in range(heading + 1, len(sentences)):
        line, gap = sentences[at], text[sentences[at - 1][-1].end : sentences[at][0].start]
        is_over = at > heading + 1 and (_LIST_END.search(gap) or not gap.strip(" "))
        if is_over or len(line) > _MAX_LINE_TOKENS or any(token.word == ":" for token in line):
            return
        yield at, status
