"""Text carried inside a JSON string, as in logs and tool results. The rules read it once it is unescaped."""

import json
from bisect import bisect_left
from collections.abc import Iterator

from sessionmcp.secrets.rules.rule import Finding, compiled

# A string value, up to its first escape.
TRIGGER = r'": ?"[^"\\\n\x00]*\\["nu/]'

_REST = r'(?>(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*)'
_ESCAPE = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\."


def spans(text: str, ends: list[int]) -> list[tuple[int, int]]:
    """The insides of the strings in which TRIGGER ended."""
    found: list[tuple[int, int]] = []
    for at in ends:
        if not found or at > found[-1][1]:
            literal = compiled(_REST).match(text, text.rfind('"', 0, at - 2) + 1)
            found += [literal.span()] if literal else []
    return found


def unescaped(raw: str) -> str:
    return str(json.loads(f'"{raw}"'))


def moved(findings: list[Finding], raw: str, start: int) -> Iterator[Finding]:
    """Findings in `unescaped(raw)`, at their offsets in the text where `raw` stands at `start`."""
    # Each escape stands for one character, so everything after it is further on in the raw text.
    positions: list[int] = []
    shifts = [start]
    for escape in compiled(_ESCAPE).finditer(raw):
        positions.append(escape.start() + start - shifts[-1])
        shifts.append(shifts[-1] + len(escape[0]) - 1)
    for finding in findings:
        first, last = (edge + shifts[bisect_left(positions, edge)] for edge in finding[:2])
        yield finding._replace(start=first, end=last)
