"""Reads the notation of `labels/README.md`. As a program, it checks files."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_FACET = re.compile(r"\{([a-z ]+):([^{}]+)\}")
_PART = re.compile(
    r"<([^<>\[\]*]+)>|\*([^*\[\]<>]+)\*|#([^#\[\]<>*]+)#"
    r"|\[|\](?:!(absent|needed|possible|faulty|nearby))?"
)


def with_facets(line: str) -> Row:
    text, facets, end = "", [], 0
    for mark in _FACET.finditer(line):
        text += line[end : mark.start()]
        facets.append({"name": mark[1], "spans": [[len(text), len(text) + len(mark[2])]]})
        text, end = text + mark[2], mark.end()
    text += line[end:]
    if "{" in text or "}" in text:
        raise ValueError("a brace belongs to no facet")
    return {"text": text, "facets": facets}


def with_aspects(line: str) -> Row:
    text, end, aspects = "", 0, []
    unclosed: list[Row] = []
    for mark in _PART.finditer(line):
        text, end = text + line[end : mark.start()], mark.end()
        if mark[0] == "[":
            unclosed.append({"start": len(text), "modifiers": []})
        elif not unclosed:
            raise ValueError(f"{mark[0]} stands outside an aspect")
        elif mark[0][0] == "]":
            aspect = {**unclosed.pop(), "end": len(text), "status": mark[4] or "present"}
            if "head" not in aspect:
                raise ValueError("an aspect has no head")
            if unclosed:
                span = {"start": aspect["start"], "end": aspect["end"]}
                unclosed[-1]["modifiers"].append({"type": "qualifier", **span, "aspect": aspect})
            else:
                aspects.append(aspect)
        else:
            words = mark[1] or mark[2] or mark[3]
            span, text = {"start": len(text), "end": len(text) + len(words)}, text + words
            if not mark[2]:
                unclosed[-1]["modifiers"].append({"type": "qualifier" if mark[1] else "quantifier", **span})
            elif unclosed[-1].setdefault("head", span) is not span:
                raise ValueError("an aspect has two heads")
    if unclosed:
        raise ValueError("an aspect is not closed")
    return {"text": text + line[end:], "aspects": aspects}


def read_written(path: Path) -> Iterator[Row]:
    parse, domain = with_facets if path.parent.name == "facets" else with_aspects, path.stem
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("## "):
            domain = line[3:].strip()
        elif line.strip():
            try:
                yield {"domain": domain, **parse(line.replace("¶", "\n"))}
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}") from None


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, len(list(read_written(Path(name)))), "texts")
