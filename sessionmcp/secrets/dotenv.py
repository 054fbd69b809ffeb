"""Reading `.env` files the way the common loaders do, without expanding variables."""

import re
from typing import NamedTuple

_ASSIGNMENT = re.compile(r"[ \t]*+(?:export[ \t]++)?([A-Za-z_][\w.-]*+)[ \t]*+(?:=|:(?=[ \t]))([ \t]*+)")
# Each stops at the first quote that is not escaped, so a missing one costs a single pass.
_QUOTED = re.compile(r"""(?:"((?>(?:[^"\\]|\\.)*))"|'([^']*+)'|`([^`]*+)`)[ \t]*+(?:\#.*?)?$""", re.M | re.S)
_COMMENT = re.compile(r"[ \t]#")
_ESCAPE = re.compile(r'\\([nrt"\\$])')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class Entry(NamedTuple):
    name: str
    value: str
    line: int

    def __repr__(self) -> str:
        return f"Entry(name={self.name!r}, line={self.line})"


def parse_dotenv(text: str) -> list[Entry]:
    """Every assignment in order, empty and repeated ones included. Other lines are skipped."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") + "\n"
    entries = []
    position, line = 0, 1
    while position < len(text):
        end = text.index("\n", position)
        if assignment := _ASSIGNMENT.match(text, position, end):
            if quoted := _QUOTED.match(text, assignment.end()):
                value, end = _unquoted(quoted), quoted.end()
            else:
                value = _COMMENT.split(text[assignment.start(2) : end], maxsplit=1)[0].strip()
            entries.append(Entry(assignment[1], value, line))
        line += text.count("\n", position, end + 1)
        position = end + 1
    return entries


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted[1] is None:
        return quoted[2] or quoted[3] or ""
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), quoted[1])
