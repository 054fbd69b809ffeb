"""Finding a query's words in readable text, to judge a match and to cut an excerpt around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from operator import itemgetter

from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Excerpt
from sessionmcp.text.clip import outside_marker
from sessionmcp.text.query import Word
from sessionmcp.text.terms import fold, is_unspaced

_MOST_OCCURRENCES = 60
_SUFFIXES = ("ations", "ation", "ments", "ment", "ings", "ing", "ions", "ion", "ies", "ied", "ed", "es", "ly")
_SHORTEST_STEM = 3


class Mark(NamedTuple):
    """Where a word stands in folded text."""

    start: int
    end: int
    word: int
    is_exact: bool


class Marked:
    """A text, and where the words are in it."""

    def __init__(self, text: str, words: Sequence[Word]) -> None:
        self.text, self.folded = text, fold(text)
        self._is_aligned = len(self.folded) == len(text)
        self._line_starts: list[int] = []
        self.marks = sorted(chain.from_iterable(map(self._marks, range(len(words)), words)))

    def exact_words(self) -> set[int]:
        return {mark.word for mark in self.marks if mark.is_exact}

    def densest(self, width: int) -> list[Mark]:
        """The stretch of at most `width` characters with the most different words, exact and close first."""
        marks = self.marks
        ends, words = [mark.end for mark in marks], [mark.word for mark in marks]
        windows = [
            slice(first, bisect_right(ends, mark.start + width, first + 1))
            for first, mark in enumerate(marks)
        ]
        varieties = [len(set(words[window])) for window in windows]
        most = max(varieties, default=0)
        richest = (marks[window] for window, count in zip(windows, varieties, strict=True) if count == most)
        return max(map(_stretch, richest), key=itemgetter(0), default=(None, []))[1]

    def excerpt(self, width: int) -> Excerpt:
        """About `width` characters on one line, around the densest stretch."""
        stretch = self.densest(width * 3 // 4)
        first, last = (self.unfolded(stretch[0].start), self.unfolded(stretch[-1].end)) if stretch else (0, 0)
        start, end = self._window(first, min(last, first + width), width)
        text, highlights = "…" * bool(start), []
        for mark in self.marks[bisect_left(self.marks, start, key=lambda mark: self.unfolded(mark.start)) :]:
            left, right = max(self.unfolded(mark.start), start), min(self.unfolded(mark.end), end)
            if left < right:
                text += _collapsed(self.text[start:left])
                begin = len(text)
                text += _collapsed(self.text[left:right])
                highlights.append((begin, len(text)))
                start = right
            elif left >= end:
                break
        text += _collapsed(self.text[start:end]).rstrip() + "…" * bool(self.text[end : end + 99].strip())
        return Excerpt(text, tuple(highlights))

    def _window(self, first: int, last: int, width: int) -> tuple[int, int]:
        """Starts at a line, a sentence or at least a word."""
        text = self.text
        start = max(0, min(first - (width - (last - first)) // 3, len(text) - width))
        for boundary in ("\n", ". ", "。", " ") if start else ():
            if (found := text.find(boundary, start - 1, first)) >= 0:
                start = found + len(boundary)
                break
        while start < first and text[start].isspace():
            start += 1
        end = start + width
        if end < len(text):
            end = max(text.rfind(" ", max(last, end - 30), end), 0) or end
        return outside_marker(text, start), outside_marker(text, min(end, len(text)))

    def unfolded(self, offset: int) -> int:
        """Where an offset of the folded text is in the text itself."""
        if self._is_aligned:
            return offset
        # Folding never adds or removes a line, so only one line has to be measured.
        line_start = self.folded.rfind("\n", 0, offset) + 1
        if not self._line_starts:
            self._line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        start = self._line_starts[self.folded.count("\n", 0, offset)]
        wanted = offset - line_start
        line = self.text[start : start + 4 * wanted + 4]
        if line[:wanted].isascii():
            return start + wanted
        return start + bisect_left(range(len(line)), wanted, key=lambda size: len(fold(line[:size])))

    def _marks(self, index: int, word: Word) -> list[Mark]:
        """The word as typed and, where it is one token, its other forms. Failing that, its pieces."""
        if len(word.tokens) == 1 and word.typed == word.tokens[0] and not word.parts:
            return self._forms(index, word)
        marks = [
            Mark(start, end, index, True)
            for start, end in self._occurrences(word.typed)
            if word.is_prefix or end - start == len(word.typed)
        ]
        if marks and (word.parts or len(word.tokens) > 1):
            return marks
        exact = {mark.start for mark in marks}
        for token in (word.parts or word.tokens)[:8]:
            forms = self._occurrences(_stem(token))
            marks += [Mark(start, end, index, False) for start, end in forms if start not in exact]
        return marks

    def _forms(self, index: int, word: Word) -> list[Mark]:
        """An ordinary word starts with its stem, so one pass over the text usually finds every form."""
        typed, folded = word.typed, self.folded
        found = list(self._occurrences(_stem(typed)))
        if len(found) == _MOST_OCCURRENCES:
            found = list(dict.fromkeys([*found, *self._occurrences(typed)]))
        return [
            Mark(
                start,
                end,
                index,
                folded.startswith(typed, start) and (word.is_prefix or end - start == len(typed)),
            )
            for start, end in found
        ]

    def _occurrences(self, needle: str) -> Iterator[tuple[int, int]]:
        """Where a word or a part of an identifier starts with `needle`, and where it ends."""
        folded, start = self.folded, -1
        is_open = _is_letter(needle[0]), _is_letter(needle[-1])
        found = 0
        while found < _MOST_OCCURRENCES and (start := folded.find(needle, start + 1)) >= 0:
            if is_open[0] and start and _is_letter(folded[start - 1]) and not self._is_hump(start):
                continue
            end = start + len(needle)
            while is_open[1] and end < len(folded) and _is_letter(folded[end]) and not self._is_hump(end):
                end += 1
            found += 1
            # `id` would otherwise mark every `identity`.
            if len(needle) >= _SHORTEST_STEM or end - start == len(needle):
                yield start, end

    def _is_hump(self, offset: int) -> bool:
        return (
            self._is_aligned
            and self.text[offset].isupper()
            and not self.text[offset - 1 : offset + 2].isupper()
        )


def excerpt_of(text: str, words: Sequence[Word], width: int) -> Excerpt:
    return Marked(text, words).excerpt(width)


def _stretch(window: list[Mark]) -> tuple[tuple[int, int], list[Mark]]:
    """Its worth, and the first mark of each word, an exact one where there is one."""
    firsts = {mark.word: mark for mark in reversed(window)}
    exact = {mark.word: mark for mark in reversed(window) if mark.is_exact}
    stretch = sorted((firsts | exact).values())
    return (len(exact), window[0].start - stretch[-1].end), stretch


@lru_cache(maxsize=4096)
def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)


@lru_cache(maxsize=256)
def _stem(token: str) -> str:
    """Rough, and only for finding in a text what the index has already matched."""
    for suffix in (*_SUFFIXES, "s", "e", "y"):
        if token.endswith(suffix) and len(stem := token.removesuffix(suffix)) >= _SHORTEST_STEM:
            return stem[:-1] if len(stem) > _SHORTEST_STEM and stem[-1] == stem[-2] else stem
    return token


def _collapsed(text: str) -> str:
    """White space as single spaces, at the edges too."""
    return " ".join(f"|{text}|".split())[1:-1]
