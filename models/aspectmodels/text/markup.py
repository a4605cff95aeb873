"""Text as a reader sees it: tags gone, entities decoded, typographic marks plain."""

import html
import re
from bisect import bisect_right
from dataclasses import dataclass, field

_INLINE = frozenset(
    {"a", "b", "big", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "u"}
)
_TAG = re.compile(
    r"<(script|style)\b[^<>]{0,500}>[^<]*</\1>|</?([a-z][a-z0-9:]{0,15})(?:\s[^<>]{0,1000})?/?>|<!--[^<>]*-->",
    re.IGNORECASE,
)
# Feeds often escape twice, and write line breaks as the two characters "\n".
_ESCAPE = re.compile(
    r"&(?:amp;){0,2}(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});|\\[rn](?![a-z])"
)
_PLAIN = (
    dict.fromkeys("‘’´`′ʼ", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\t\xa0\u2007\u2009\u202f\u200b\ufeff", " ")
    | dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n")
)
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")


@dataclass(slots=True)
class VisibleText:
    """`shifts[i]` is how far the source is ahead of `text` from offset `marks[i]` on."""

    text: str
    marks: list[int] = field(default_factory=list)
    shifts: list[int] = field(default_factory=list)

    def source_offset(self, offset: int) -> int:
        index = bisect_right(self.marks, offset)
        return offset + self.shifts[index - 1] if index else offset


def visible_text(source: str) -> VisibleText:
    visible = VisibleText(source)

    def decode(match: re.Match[str]) -> str:
        decoded = "\n" if match[0][0] == "\\" else html.unescape(html.unescape(html.unescape(match[0])))
        shift = (visible.shifts[-1] if visible.shifts else 0) + len(match[0]) - len(decoded)
        visible.marks.append(match.end() - shift)
        visible.shifts.append(shift)
        return decoded

    text = _ESCAPE.sub(decode, source) if "&" in source or "\\" in source else source
    if "<" in text:
        text = _TAG.sub(_blank, text)
    # Few characters need it, and `translate` would look up every one.
    visible.text = _TYPOGRAPHIC.sub(lambda mark: _PLAIN[mark[0]], text)
    return visible


def _blank(tag: re.Match[str]) -> str:
    return (" " if (tag[2] or "").lower() in _INLINE else "\n") * len(tag[0])
