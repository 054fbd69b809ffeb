"""Searching for the vault's values in the clear, by other means than the gate uses."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import hyperscan

from sessionmcp.secrets.known import KnownValues, spellings
from sessionmcp.secrets.values import looks_random

_LONGEST_LITERAL, _SHORTEST_WORD, _SHORTEST_FRAGMENT = 200, 12, 9
_WORD = re.compile(r"[A-Za-z0-9]+")
_NOT_A_SECRET = re.compile(r"sha\d|integrity|base64|public|ssh-(?:rsa|ed)|toolu_|msg_|req_|call_", re.I)
_LONG_RUN = re.compile(r"(?<![A-Za-z0-9/+])[A-Za-z0-9]{24,200}+(?![A-Za-z0-9/+])")
# Letters and digits become `a`, so that a plain search finds where a long run may start.
_RUNS, _RUN = bytes(b"a"[0] if bytes([byte]).isalnum() else 0 for byte in range(256)), b"a" * 24
_CONTEXT = 40


class Sign(NamedTuple):
    fingerprint: str
    extent: Literal["whole", "fragment", "weak"]
    start: int
    end: int


def telling_word(value: str) -> str:
    """The longest word of a value, if no ordinary text would hold it. It is what a search index keeps."""
    word = max(_WORD.findall(value), key=len, default="")
    return word.lower() if len(word) >= _SHORTEST_WORD and looks_random(word) else ""


class LeakSearch:
    def __init__(self, strong: Mapping[str, str], weak: Mapping[str, str], known: KnownValues) -> None:
        """`strong` and `weak` give values by fingerprint. `known` finds those that cannot be read."""
        self._known = known
        self._needles: list[tuple[str, Literal["whole", "fragment", "weak"], bytes]] = []
        for name, value in strong.items():
            self._needles += [(name, "whole", spelling.encode()) for spelling in spellings(value)]
            # On disk a term has lost its case, the start that it shares with the one before, and its suffix.
            if len(core := telling_word(value)[4:-3][:_LONGEST_LITERAL]) >= _SHORTEST_FRAGMENT:
                self._needles.append((name, "fragment", core.encode()))
        self._needles += [(name, "weak", value.encode()) for name, value in weak.items()]
        self.longest = max(known.longest, *(len(needle) for _, _, needle in self._needles), 1)
        self._database = hyperscan.Database()
        if self._needles:
            self._database.compile(
                [needle[-_LONGEST_LITERAL:] for _, _, needle in self._needles],
                ids=list(range(len(self._needles))),
                flags=[hyperscan.HS_FLAG_CASELESS * (extent == "fragment") for _, extent, _ in self._needles],
                literal=True,
            )

    def find(self, data: bytes) -> set[Sign]:
        signs = {Sign(name, "whole", start, end) for start, end, name in self._known.find_in_bytes(data)}

        def note(index: int, _start: int, end: int, _flags: int, _context: object) -> None:
            name, extent, needle = self._needles[index]
            start = end - len(needle)
            is_glued = data[start - 1 : start].isalnum() or data[end : end + 1].isalnum()
            if extent == "fragment" or (
                data.endswith(needle, 0, end) and not (extent == "weak" and is_glued)
            ):
                signs.add(Sign(name, extent, start, end))

        if self._needles:
            self._database.scan(data, note)
        return signs


def suspicious_strings(text: str) -> Iterator[str]:
    """Strings with the look of a key: random, in both cases, and neither a hash nor a well-known id."""
    for run in _long_runs(text):
        word = run[0]
        is_mixed = word.lower() != word != word.upper() and any(map(str.isdigit, word))
        is_explained = _NOT_A_SECRET.search(text, max(0, run.start() - _CONTEXT), run.start())
        if is_mixed and not is_explained and looks_random(word):
            yield word


def _long_runs(text: str) -> Iterator[re.Match[str]]:
    runs, end = text.encode("ascii", "replace").translate(_RUNS) + b"\0", 0
    while (start := runs.find(_RUN, end)) >= 0:
        end = runs.index(0, start)
        if run := _LONG_RUN.match(text, start):
            yield run
