"""The candidates that a cue reaches."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sessionmcp.model import MARKER_OPEN
from sessionmcp.secrets.guessing.candidates import Kind, Span, candidates_in
from sessionmcp.secrets.guessing.cues import Reach

_AROUND, _LINES_BELOW, _HEADING_ENDS_WITHIN, _CLOSED_WITHIN = 160, 3, 16, 4
# A blank line, a code fence or the rule under a table's head may come between.
_BETWEEN_LINES = re.compile(r"\r?\n(?:\r?\n)?(?:(?:```\w{0,9}|[|: -]{3,99})\r?\n)?")
_REST_OF_LINE = re.compile(rf"[^\r\n\0]{{0,{_AROUND}}}[^\s\0]{{0,600}}")
_REST_OF_WORD = re.compile(r"""[^\s\0]{0,600}(?:[^\r\n\0"'`]{0,60}["'`])?""")
_IN_LONG_RUN = re.compile(r"(?<=[A-Za-z\d+/]{24})|(?<=[A-Za-z\d+/]{4})(?=[A-Za-z\d+/]{36})")


class Candidate(NamedTuple):
    start: int
    end: int
    kind: Kind


def candidates_at(text: str, hits: Iterable[tuple[int, Reach]]) -> list[Candidate]:
    """`hits` are where cues ended, in order."""
    found: dict[Span, Kind] = {}
    passage_end = line_end = value_end = -1
    for at, reach in hits:
        if at <= passage_end or (at <= line_end and reach != "passage"):
            continue
        if text.endswith(MARKER_OPEN[:-1], 0, at) or _is_amid_base64(text, at):
            continue
        if reach == "passage":
            start, passage_end = _start_of_line(text, at - 1), _end_of(_REST_OF_LINE, text, at - 1)
            found.update(_between(text, start, passage_end, cue_at=at - start))
            is_heading = passage_end - at < _HEADING_ENDS_WITHIN or text.endswith('">', 0, passage_end)
            found.update(_below(text, passage_end, is_heading))
        elif reach == "line":
            line_end = _end_of(_REST_OF_LINE, text, at - 1)
            found.update(_between(text, _start_of_line(text, at - 1), line_end))
        elif at > value_end:
            start = _start_of_line(text, at - 1)
            start = max(start, text.rfind(" ", start, at - 1))
            for (left, right), kind in _between(text, start, _end_of(_REST_OF_WORD, text, at - 1)):
                if left < at <= right + _CLOSED_WITHIN:
                    found[left, right], value_end = kind, max(value_end, right)
    return [Candidate(*span, kind) for span, kind in sorted(found.items())]


def _is_amid_base64(text: str, at: int) -> bool:
    """A long name, such as `integrationAccountPassword`, has only letters."""
    return _IN_LONG_RUN.match(text, at - 1) is not None and not text[max(0, at - 25) : at - 1].isalpha()


def _below(text: str, end: int, is_heading: bool) -> Iterator[tuple[Span, Kind]]:
    """A cue at the end of its line may head a list, and its value may be the whole of the next line."""
    for _ in range(_LINES_BELOW if is_heading else 1):
        if gap := _BETWEEN_LINES.match(text, end):
            end = _end_of(_REST_OF_LINE, text, gap.end())
            yield from _between(text, gap.end(), end, cue_at=0 if is_heading else None)
            is_heading = is_heading and text.endswith((":", ">-", "|", "|-", ">"), 0, end)


def _between(text: str, start: int, end: int, cue_at: int | None = None) -> Iterator[tuple[Span, Kind]]:
    """Without what is only the end of a word, where a long line is entered in the middle."""
    is_mid_word = text[start - 1 : start].isalnum()
    for (left, right), kind in candidates_in(text[start:end], cue_at).items():
        if left or not is_mid_word:
            yield (start + left, start + right), kind


def _start_of_line(text: str, at: int) -> int:
    floor = max(0, at - _AROUND)
    return max(text.rfind("\n", floor, at), text.rfind("\0", floor, at)) + 1 or floor


def _end_of(rest: re.Pattern[str], text: str, at: int) -> int:
    found = rest.match(text, at)
    return found.end() if found else at
