"""What the reading pane shows. Old text only ever becomes `Text`, which is not parsed for markup."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rich.text import Text

from sessionmcp.browser.finding import Place
from sessionmcp.config import Settings
from sessionmcp.ops.sessions.digests import digest
from sessionmcp.ops.sessions.reading import Page, PageRequest, Turn, read_session
from sessionmcp.render.labels import speaker
from sessionmcp.render.sessions.digests import facts, render_digest
from sessionmcp.render.style import Style, counted
from sessionmcp.text.excerpts import Marked
from sessionmcp.text.query import Word, parse_query

View = Literal["preview", "digest", "full"]
MATCH = "bold underline yellow"
PAGE = 40
_PREVIEW_CONTEXT, _PREVIEW_LINES, _PREVIEW_LINE_CHARACTERS = 6, 8, 400
_COLOURS = {
    "user_instruction": "cyan",
    "assistant_text": "green",
    "tool_call": "magenta",
    "tool_error": "red",
}


class Line(NamedTuple):
    text: Text
    gutter: str | None = None
    """The style of the bar that marks each row of a quoted line."""
    focus: int | None = None
    """On the line that should be in sight: the offset that matters."""


class Passage(NamedTuple):
    lines: Sequence[Line] = ()
    before: int = 0
    """How many earlier messages can be read by scrolling up."""
    after: int | None = None
    """The offset from which to read on."""
    messages: int = 0


def open_passage(settings: Settings, view: View, place: Place, query: str) -> Passage:
    if view == "digest":
        rendered = render_digest(digest(settings, place.address), Style(colour=True))
        return Passage([_digest_line(line) for line in Text.from_ansi(rendered).split(allow_blank=True)])
    context = _PREVIEW_CONTEXT if view == "preview" else PAGE // 2
    request = PageRequest(limit=2 * context, around=place.position or None, context=context, full=True)
    page = read_session(settings, place.address, request)
    if view == "full":
        return _continuous(page, query)
    shown = f"{len(page.messages)} of {counted(page.session.messages, 'message')}. Enter opens them all."
    is_whole = len(page.messages) >= page.session.messages
    return Passage([*_lines(page, query, is_brief=True), *[Line(Text(shown, "dim"))] * (not is_whole)])


def read_on(settings: Settings, address: str, query: str, offset: int, limit: int = PAGE) -> Passage:
    return _continuous(read_session(settings, address, PageRequest(offset, limit, full=True)), query)


def _continuous(page: Page, query: str) -> Passage:
    before = max(0, page.messages[0].position - 1) if page.messages else 0
    return Passage(list(_lines(page, query)), before, page.next_offset, page.session.messages)


def _digest_line(line: Text) -> Line:
    if line.plain.startswith(">"):
        return Line(line[2:], gutter="dim")
    if heading := re.match("#+ ", line.plain):
        return Line(Text(line.plain[heading.end() :], "bold blue" if heading.end() > 2 else "bold"))
    return Line(line)


def _lines(page: Page, query: str, is_brief: bool = False) -> Iterator[Line]:
    words = parse_query(query).words
    if is_brief or not page.messages or page.messages[0].position <= 1:
        yield Line(_highlighted(page.session.title or "Untitled session", words, "bold"))
        yield from (Line(Text(fact, "dim")) for fact in facts(page.session))
        yield Line(Text())
    for turn in page.messages:
        if turn.text or not is_brief:
            yield from _turn(turn, page, words, is_brief and turn.position != page.around)


def _turn(turn: Turn, page: Page, words: Sequence[Word], is_brief: bool) -> Iterator[Line]:
    colour = _COLOURS.get(turn.kind, "dim")
    is_hit = turn.position == page.around
    notes = [f"#{turn.position}", *[turn.at.minute()] * bool(turn.at and turn.kind == "user_instruction")]
    notes += ["abandoned"] * turn.abandoned + ["done"] * (not turn.text)
    heading = Text.assemble(
        (speaker(turn.kind, turn.tool, page.session.session_id), f"bold {colour}"),
        (f"  {' · '.join(notes)}", "dim"),
        ("  ◀" * is_hit, "bold yellow"),
    )
    text = turn.text.expandtabs(4)
    lines = text.split("\n") if text else []
    focus = _best_match(text, words) if is_hit else None
    yield Line(heading, focus=0 if is_hit and focus is None else None)
    start = 0
    for line in lines[: _PREVIEW_LINES if is_brief else None]:
        is_focus = focus is not None and start <= focus <= start + len(line)
        if is_brief and len(line) > _PREVIEW_LINE_CHARACTERS:
            line = line[:_PREVIEW_LINE_CHARACTERS] + "…"
        yield Line(
            _highlighted(line, words), colour, focus - start if focus is not None and is_focus else None
        )
        start += len(line) + 1
    if is_brief and len(lines) > _PREVIEW_LINES:
        yield Line(Text(f"… {counted(len(lines) - _PREVIEW_LINES, 'more line')}", "dim"), colour)
    yield Line(Text())


def _best_match(text: str, words: Sequence[Word]) -> int | None:
    marked = Marked(text, words)
    return next((marked.span(mark)[0] for mark in marked.densest(200)), None)


def _highlighted(line: str, words: Sequence[Word], style: str = "") -> Text:
    text = Text(line, style)
    if words:
        marked = Marked(line, words)
        for mark in marked.marks:
            text.stylize(MATCH, *marked.span(mark))
    return text
